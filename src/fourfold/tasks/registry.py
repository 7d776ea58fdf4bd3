"""Each task's metrics. A task's module provides the functions of `TaskModule`."""

from typing import Any, Protocol, cast

from fourfold.engine.rows import Expr
from fourfold.engine.units import Key, Units
from fourfold.measures.context import Context
from fourfold.measures.estimates import GroupMetrics
from fourfold.stats.jackknife import Jackknife


class TaskModule(Protocol):
    def measure(self, context: Context, groups: Key | None = None) -> list[GroupMetrics]:
        """The metrics of each group, or of all rows as one group."""

    def jackknives(
        self, context: Context, units: Units, groups: Key | None = None
    ) -> dict[str, Jackknife]:
        """How each metric moves with each unit, for pairing with another model's."""

    def describe(self, context: Context) -> dict[str, Any]:
        """The report's `headline`, `metrics`, and the fields particular to the task."""

    def weaknesses(self, context: Context) -> dict[str, tuple[Expr, Expr | None]]:
        """By metric: each row's loss, and which rows it counts among, for the slice search."""


def task_of(context: Context) -> TaskModule:
    from fourfold.tasks.binary import metrics as binary
    from fourfold.tasks.graded import metrics as graded
    from fourfold.tasks.multiclass import metrics as multiclass
    from fourfold.tasks.regression import metrics as regression

    tasks = {"binary": binary, "multiclass": multiclass, "regression": regression, "graded": graded}
    return cast(TaskModule, tasks[context.sample.task])
