"""The tasks by name. Other packages reach a task only through here, and never test its name."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, TypeVar, cast, get_args

if TYPE_CHECKING:
    from fourfold.measures.evaluator import Evaluator
    from fourfold.prepare.columns import ColumnPlan
    from fourfold.prepare.profile import Profile
    from fourfold.prepare.reader import Reader
    from fourfold.spec.options import Options
    from fourfold.tasks.presenter import Presenter

Part = TypeVar("Part")

TaskName = Literal["binary", "multiclass", "regression", "graded"]
"""A name here registers the folder of that name."""


@dataclass(frozen=True)
class Task:
    """A kind of prediction. Each part is one file of its folder, loaded when first needed."""

    name: TaskName

    @cached_property
    def reader(self) -> "Reader":
        return cast("Reader", self._load("columns:READER"))

    @cached_property
    def evaluator(self) -> "Evaluator":
        return cast("Evaluator", self._load("metrics:EVALUATOR"))

    @cached_property
    def presenter(self) -> "Presenter":
        return cast("Presenter", self._load("section:PRESENTER"))

    def part(self, file: str, kind: type[Part]) -> Part:
        """What one command asks of every task: the object of that kind in that file."""
        module = import_module(f"fourfold.tasks.{self.name}.{file}")
        return next(one for one in vars(module).values() if isinstance(one, kind))

    def _load(self, place: str) -> object:
        return resolve_name(f"fourfold.tasks.{self.name}.{place}")


TASKS: dict[str, Task] = {name: Task(name) for name in get_args(TaskName)}


def task_of_columns(
    profile: "Profile", plan: "ColumnPlan", options: "Options"
) -> tuple[Task, str | None]:
    """The task that the columns describe, and why, where the user might doubt it."""
    from fourfold.tasks.inference import infer_task

    name, why = infer_task(profile, plan, options)
    return TASKS[name], why


def task_of_estimator(classes: int | None, regressor: bool) -> TaskName | None:
    """The task that an estimator implies, given the number of its classes if it has any."""
    if classes is not None:
        return "binary" if classes <= 2 else "multiclass"
    return "regression" if regressor else None
