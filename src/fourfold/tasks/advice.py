"""What `advise` asks of a task, and the sample sizes that every task's advice ends with."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from fourfold.commands.advise.result import AdviceResult, SampleSize
from fourfold.errors import InputError, option
from fourfold.measures.section import spoken
from fourfold.render.blocks import Block
from fourfold.report.result import About
from fourfold.spec.costs import UNIT_PRICES
from fourfold.spec.options import Options
from fourfold.stats.distributions import z_for
from fourfold.tasks.registry import TASKS, TaskName

# The standard deviation of a proportion on one row is largest at one half.
_LARGEST_SD_OF_A_SHARE = 0.5


@dataclass(frozen=True)
class Problem:
    """What is known of a prediction problem before any model exists, checked."""

    task: TaskName
    options: Options
    ruinous: bool
    """Large misses cost far more than their size."""
    margins: tuple[float, ...]
    """The margins of error to size a test set for."""


class Adviser(ABC):
    """How one task chooses a metric, and the parts of the memo that are particular to it."""

    subject: ClassVar[str]
    """The kind of problem, in a few words."""
    meanings: ClassVar[Mapping[str, str]]
    """What each metric that it may lead with measures."""
    takes_ruinous: ClassVar[bool] = False
    size_assumption: ClassVar[str] = "That is enough whatever the model scores."
    """What the sizes of the test set rest on."""

    def check(self, task: TaskName, options: Options, ruinous: bool | None) -> None:
        """Refuse a problem on which there is no advice."""
        if options.costs and options.costs.matrix is not None:
            raise no_advice()
        if ruinous is not None and not self.takes_ruinous:
            raise InputError(f"{option('ruinous')} applies to regression, but this task is {task}.")
        options.check_task(task)

    @abstractmethod
    def advise(self, problem: Problem, about: About) -> AdviceResult:
        """The metric to lead with, those to distrust, and how large a test set must be."""

    def spoken(self, advice: AdviceResult, metric: str) -> str:
        """A metric's name in the middle of a sentence."""
        return spoken(metric)

    def action(self, advice: AdviceResult) -> list[Block]:
        """What to do with the model's outputs, given the prices."""
        return []

    def baseline_notes(self, advice: AdviceResult) -> list[Block]:
        """Small print under the table of what no skill scores."""
        return []


def adviser_of(task: TaskName) -> Adviser:
    """The object in that task's `advice.py`."""
    return TASKS[task].part("advice", Adviser)  # type: ignore[type-abstract]


def task_of_problem(options: Options, ruinous: bool | None) -> TaskName:
    """The task that was named, or else the one that the options imply."""
    priced = options.costs.given if options.costs else []
    numbers = ruinous is not None or options.tolerance or set(priced) & set(UNIT_PRICES)
    return options.task or ("regression" if numbers else "binary")


def no_advice() -> InputError:
    """The error for a problem that has neither a class balance nor two prices to reason from."""
    return InputError(
        "There is no advice for graded items or for a matrix of prices.",
        fix="ask about one class against the rest, with its prevalence and two prices.",
    )


def sample_sizes(
    problem: Problem,
    metric: str,
    of: str = "rows",
    part: float | None = 1.0,
    relative_sd: float | None = None,
) -> tuple[SampleSize, ...]:
    """The sample size for each margin of error, by the normal approximation.

    The metric is a mean over the rows that are `of`, which make up `part` of all rows. It is taken
    to be a proportion, unless its standard deviation on one row is given, as a share of itself.
    """
    sd, sizes = relative_sd or _LARGEST_SD_OF_A_SHARE, []
    for margin in problem.margins:
        count = math.ceil((z_for(problem.options.level) * sd / margin) ** 2)
        rows = math.ceil(round(count / part, 6)) if part else None
        sizes.append(SampleSize(metric, margin, relative_sd is not None, count, of, rows))
    return tuple(sizes)
