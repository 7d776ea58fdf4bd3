"""What a controlled test shows, or how large it must be."""

from collections.abc import Mapping
from dataclasses import field
from typing import ClassVar, Literal

from fourfold.checks.result import Finding, Status
from fourfold.measures.result import Estimate, Label
from fourfold.records import record
from fourfold.report.result import About


@record
class Arm:
    """One group of a controlled test: its size and its mean outcome."""

    arm: Label
    rows: int
    total: float
    """The events, or the sum of a numeric outcome."""
    mean: Estimate
    """Its baseline is the control's mean."""
    clusters: int | None = None
    planned_share: float | None = None


@record
class Effect:
    """The average treatment effect of one arm: its mean outcome less the control's.

    Attributes
    ----------
    arm
        The treated arm.
    value, low, high, method
        The effect, its interval, and how that was found.
    p_value, uncorrected_p_value
        With Holm's correction where several arms are tested, and without.
    verdict
        `higher`, `lower` or `not proven`.
    relative
        As a share of the control's mean.
    prevented
        The outcomes that this arm's rows were spared; negative where it added some.
    net
        What those outcomes are worth, less the cost of treating this arm's rows.

    Examples
    --------
    >>> import fourfold as ff
    >>> arms, lost = ["holdout"] * 100 + ["offer"] * 100, [1] * 30 + [0] * 160 + [1] * 10
    >>> [effect] = ff.impact(arm=arms, outcome=lost, control="holdout").effects
    >>> round(effect.prevented.value)
    20
    """

    arm: Label
    value: float
    low: float
    high: float
    p_value: float
    uncorrected_p_value: float
    verdict: Literal["higher", "lower", "not proven"]
    method: str
    relative: Estimate
    prevented: Estimate
    net: Estimate | None = None


@record
class Allocation:
    """The test for sample ratio mismatch: the arms' sizes against the planned shares."""

    unit: Literal["row", "cluster"]
    """What was assigned."""
    arm: Label
    """The one furthest from its plan."""
    count: int
    total: int
    planned_share: float
    p_value: float


@record
class Holdout:
    """The rows that one split of a test needs."""

    share: float
    control_rows: int
    treated_rows: int
    rows: int


@record
class SampleSizePlan:
    """The power analysis of a test that is still to be run."""

    effect: float
    power: float
    base_rate: float | None
    sd: float | None
    holdout: Holdout
    alternatives: tuple[Holdout, ...] = ()


@record
class ImpactResult:
    """A controlled test's `effects` if there was data, and otherwise the `plan` for one."""

    kind: ClassVar[str] = "impact"

    about: About
    """`truth` is the outcome's name."""
    yes_no: bool
    rows: int = 0
    event: Label | None = None
    """The value of a yes/no outcome that is counted."""
    control: Label | None = None
    arms: tuple[Arm, ...] = ()
    """The control first."""
    effects: tuple[Effect, ...] = ()
    outcome_value: float | None = None
    """What one outcome earns; negative where it costs."""
    treatment_cost: float = 0.0
    allocation: Allocation | None = None
    plan: SampleSizePlan | None = None
    findings: tuple[Finding, ...] = ()
    checks: Mapping[str, Status] = field(default_factory=dict)
    not_checked: Mapping[str, str] = field(default_factory=dict)
