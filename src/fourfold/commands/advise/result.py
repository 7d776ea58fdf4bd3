"""How to judge a model that does not exist yet."""

from collections.abc import Mapping
from dataclasses import field
from typing import ClassVar, Literal

from fourfold.records import record
from fourfold.report.result import About
from fourfold.tasks.registry import TaskName

Direction = Literal["up", "down", "stay"]


@record
class Caution:
    """A metric not to report alone."""

    metric: str
    why: str


@record
class NoSkillScore:
    """A metric's baseline: what it scores with no skill at all."""

    value: float
    how: str
    """The rule that scores it, such as flagging nothing."""


@record
class SampleSize:
    """The test set that measures a metric to within plus or minus `margin`."""

    metric: str
    margin: float
    relative: bool
    """The margin is a share of the metric's own value, not a number of points."""
    count: int
    of: str
    """What is counted: `positives`, `flagged rows`, `rows` and so on."""
    rows: int | None
    """All the rows that takes; None where the class balance is not known."""


@record
class AdviceResult:
    """The metric to judge a future model by, where to put its threshold, and how to test it."""

    kind: ClassVar[str] = "advice"

    task: TaskName
    about: About
    headline: str
    """The metric to lead with."""
    why: str
    beside: tuple[str, ...] = ()
    """The metrics to report with the headline."""
    prevalence: float | None = None
    direction: Direction | None = None
    """Which way to move the threshold from 0.5, or for regression the predictions."""
    break_even: float | None = None
    """The probability from which a flag pays for itself."""
    cost_ratio: float | None = None
    """How many false alarms cost as much as one miss; for regression, under to over."""
    quantile: float | None = None
    """Regression with prices: the quantile of the outcome that is cheapest to predict."""
    tolerance: str | None = None
    not_alone: tuple[Caution, ...] = ()
    floors: Mapping[str, NoSkillScore] = field(default_factory=dict)
    """By metric. The cost is for 1,000 rows."""
    test_sizes: tuple[SampleSize, ...] = ()
