"""Each task's metrics. A task's module provides the functions of `TaskModule`."""

from typing import Any, Protocol, cast

from fourfold.analysis.measured import Measured
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, Units
from fourfold.tally.rows import Expr
from fourfold.uncertainty.jackknife import Jackknife


class TaskModule(Protocol):
    def measure(self, study: Study, groups: Key | None = None) -> list[Measured]:
        """The metrics of each group, or of all rows as one group."""

    def jackknives(
        self, study: Study, units: Units, groups: Key | None = None
    ) -> dict[str, Jackknife]:
        """How each metric moves with each unit, for pairing with another model's."""

    def describe(self, study: Study) -> dict[str, Any]:
        """The report's `headline`, `metrics`, and the fields particular to the task."""

    def weaknesses(self, study: Study) -> dict[str, tuple[Expr, Expr | None]]:
        """By metric: each row's loss, and which rows it counts among, for the slice search."""


def task_of(study: Study) -> TaskModule:
    from fourfold.analysis.tasks import binary, graded, multiclass, regression

    tasks = {"binary": binary, "multiclass": multiclass, "regression": regression, "graded": graded}
    return cast(TaskModule, tasks[study.sample.task])
