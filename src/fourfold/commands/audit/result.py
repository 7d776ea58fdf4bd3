"""What a claim about a model does and does not establish."""

from collections.abc import Mapping
from dataclasses import field
from typing import ClassVar, Literal

from fourfold.checks.result import Finding, Status
from fourfold.measures.result import Estimate, FourCounts
from fourfold.records import record
from fourfold.report.result import About
from fourfold.tasks.registry import TaskName

MeasuredOn = Literal["train", "test"]
QuestionKey = Literal["metric", "balance", "data", "threshold", "baseline"]
BaselineRule = Literal["flagging nothing", "flagging everyone"]


@record
class Claim:
    """A figure as it was quoted, and every value that would be rounded to it."""

    text: str
    value: float
    low: float
    high: float


@record
class Range:
    """The least and the most that the claims allow. Sampling error comes on top."""

    low: float
    high: float

    @property
    def fixed(self) -> bool:
        """Whether only one value is possible."""
        return self.low == self.high


@record
class Question:
    """One of the five things to know before believing a figure."""

    key: QuestionKey
    question: str
    open: bool
    answer: str
    """What the claim says; for an open question, what to ask."""


@record
class AuditResult:
    """What some quoted figures establish: whether they agree, what follows, and what to ask."""

    kind: ClassVar[str] = "audit"

    task: TaskName
    about: About
    claims: Mapping[str, Claim]
    """By the name of the metric or the count."""
    rows: int | None = None
    positives: int | None = None
    prevalence: float | None = None
    """Each of these three is None unless it was stated or follows from what was."""
    threshold: float | None = None
    measured_on: MeasuredOn | None = None
    contradiction: str | None = None
    """Why the claims cannot all be true."""
    counts: FourCounts | None = None
    """Where only one table fits."""
    metrics: Mapping[str, Estimate] = field(default_factory=dict)
    """Those that were claimed, the base of any that is rescaled, and those that the claims fix."""
    ranges: Mapping[str, Range] = field(default_factory=dict)
    """Of each count that is bounded, of the count metrics, `prevalence` and `cost`."""
    priced_rows: int | None = None
    """How many rows the cost is for."""
    cost_without_model: float | None = None
    """Of flagging nothing or everyone, whichever is cheaper."""
    questions: tuple[Question, ...] = ()
    findings: tuple[Finding, ...] = ()
    checks: Mapping[str, Status] = field(default_factory=dict)
    not_checked: Mapping[str, str] = field(default_factory=dict)
    rule_without_model: BaselineRule | None = None
    """The rule that `cost_without_model` is the cost of."""
    test_prevalence: float | None = None
    """The test's own share of positives, where `counts`, `metrics` and `ranges` were restated for
    another `prevalence`. `positives` is still the test's."""
