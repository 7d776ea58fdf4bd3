"""Several models, measured on the same rows."""

from collections.abc import Mapping
from dataclasses import field
from typing import ClassVar, Literal

from fourfold.checks.result import Finding, Requirement, Status
from fourfold.measures.result import Label
from fourfold.records import record
from fourfold.report.result import About, ReportResult
from fourfold.tasks.registry import TaskName

Verdict = Literal["better", "worse", "not proven"]


@record
class Difference:
    """One metric's paired difference between two models.

    Attributes
    ----------
    model, against, metric
        The two models, and the metric.
    value, low, high
        `model` less `against`, with its interval.
    p_value
        With Holm's correction across the models.
    verdict
        `better`, `worse` or `not proven`.
    better
        Which way the metric improves.
    method
        The paired test.
    rows_needed
        If not proven: about how many more rows would settle a true difference of this size.

    Examples
    --------
    >>> import fourfold as ff
    >>> grades = {"old": [1, 0, 0, 0] * 25, "new": [1, 1, 1, 0] * 25}
    >>> [difference] = ff.compare(grade=grades).differences
    >>> difference.value, difference.verdict
    (0.5, 'better')
    """

    model: str
    against: str
    metric: str
    value: float
    low: float
    high: float
    p_value: float
    verdict: Verdict
    better: Literal["higher", "lower"] = "higher"
    method: str = ""
    rows_needed: int | None = None


@record
class Budget:
    """What each model catches when all may flag the same number of rows."""

    rows: int
    caught: Mapping[str, float]


@record
class Reversal:
    """A slice where the leading model does worse than another."""

    column: str
    value: Label
    rows: int
    difference: Difference


@record
class ComparisonResult:
    kind: ClassVar[str] = "comparison"

    task: TaskName
    rows: int
    about: About
    models: Mapping[str, ReportResult]
    verdict: Verdict
    """Of `challenger` against the first model, on `decided_by`."""
    challenger: str
    """Of the models after the first, the one that does best."""
    decided_by: str
    winner: str | None
    differences: tuple[Difference, ...]
    values: Mapping[str, float]
    """Each model's value of `decided_by`."""
    footing: str | None = None
    """How the models were put on an equal footing for their cost."""
    budget: Budget | None = None
    reversals: tuple[Reversal, ...] = ()
    findings: tuple[Finding, ...] = ()
    checks: Mapping[str, Status] = field(default_factory=dict)
    not_checked: Mapping[str, str] = field(default_factory=dict)
    requirements: tuple[Requirement, ...] = ()
    priced_at: float | None = None
    """The threshold at which every model was priced, where the user gave one."""
