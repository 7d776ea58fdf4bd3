"""What a metric is. Reports, slices, comparisons, the gate, summaries and audits derive from this.

Each subclass is a family: metrics whose formulas read the same kind of sums. A task reports every
metric of the families that it uses, so a metric's definition is all that adding one takes.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, NamedTuple, ParamSpec, TypeVar

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.rows import Array, Column, Rows
from fourfold.stats.arithmetic import Share
from fourfold.stats.jackknife import Bounds

if TYPE_CHECKING:
    from fourfold.engine.ranking import Cells, Steps
    from fourfold.measures.counts import CountTable
    from fourfold.prepare.sample import TrueClassRank
    from fourfold.spec.options import Amount
    from fourfold.stats.ranking import RankingVariance

Better = Literal["higher", "lower", "neither"]
Unit = Literal["share", "number", "target", "money"]
Format = Literal["share", "number", "percent", "money"]
Formula = Callable[..., Values]

SIGNED, NON_NEGATIVE = (-1.0, 1.0), (0.0, math.inf)


class Span(NamedTuple):
    """The least and the most that a figure can be."""

    low: float
    high: float


class Law(NamedTuple):
    """An inequality that the metrics of any data obey: `smaller` is at most `larger`."""

    figures: Sequence[str]
    """Those that it concerns, whether claimed or not."""
    smaller: float
    """The least that the claims allow for one side."""
    larger: float
    """The most that they allow for the other."""
    why: str


Spans = Callable[[str], Span]
"""By a metric's name, what some claims allow it to be."""


@dataclass(frozen=True, eq=False)
class MetricSpec:
    """A metric: a formula over sums, and what is needed to report it."""

    name: str
    formula: Formula
    """Over any leading axes, so that it gives one value, each group's, or each replicate's."""
    title: str
    better: Better
    undefined_when: str
    unit: Unit = "share"
    """`share` lies within -1 and 1; `target` is in the units of the truth."""
    range: tuple[float, float] = (0.0, 1.0)
    format: Format | None = None
    """How a value is printed, where the unit does not say."""
    linear: bool = False
    """A mean over rows or pairs of rows, so unbiased in a sample of any size."""
    smooth: bool = True
    """False for the maximum of a noisy curve, which runs high and has an erratic jackknife. It is
    not averaged over folds or searched for incidents, and takes ROC-AUC's design effect."""
    directed: bool = True
    """False where a score turned round does as well, so that an inverted one cannot be judged."""
    has_interval: bool = True
    compared: bool = True
    """False where its difference between two models is only another metric's, negated."""
    laws: Callable[[Spans], Iterable[Law]] = lambda span: ()
    """How other metrics of the same rows bound it. An audit tests a claim on it against these."""

    def __call__(self, *sums: Any) -> Values:
        with np.errstate(all="ignore"):
            result = self.formula(*sums)
        return result.value if isinstance(result, Share) else result

    @property
    def sign(self) -> int:
        """1 where higher is better, else -1."""
        return 1 if self.better == "higher" else -1

    @property
    def saved_sums(self) -> Mapping[str, object]:
        """The sums that it adds to its family's, each with what defines it."""
        return {}


CountInterval = Callable[["CountTable", Values, float], tuple[Bounds, str]]
"""From a table, its design effect and the level: the interval, and the name of its method."""


@dataclass(frozen=True, eq=False)
class CountMetric(MetricSpec):
    """A function of the four counts. Its baseline is that of always naming the commonest class."""

    interval: CountInterval | None = None
    """If None: Wilson's where the formula gives a `Share`, and otherwise by resampling counts."""
    many_classes: bool = False
    """The formula also takes each of many classes against the rest."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassAverage(MetricSpec):
    """A count metric of each class against the rest, averaged over the classes."""

    part: CountMetric
    weighted: bool
    same_as: CountMetric | None = None
    """The same number under another name, which must not get another interval."""


Variance = TypeVar("Variance", bound="RankingVariance")


@dataclass(frozen=True)
class RankingInterval(Generic[Variance]):
    """An interval in two steps, so that the second can run over many groups at once."""

    variance: Callable[["Cells"], Variance]
    """What one ranking shows of the metric's sampling variance, for independent rows."""
    bounds: Callable[[Values, Variance, Values, float], Bounds]
    """From the values, those variances stacked, the design effects and the level."""
    method: str


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingMetric(MetricSpec):
    """A function of how the scores order the two classes, whatever the threshold."""

    baseline: Callable[[Values], Values]
    """What a constant score gets, given the share of positives."""
    interval: RankingInterval[Any]
    grid_bound: Callable[["Steps"], Values]
    """How far the value could move if the rows within each cell of a grid took any order."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MacroRanking(MetricSpec):
    """A ranking metric of each class's score against the rest, averaged over the classes."""

    part: RankingMetric


@dataclass(frozen=True, eq=False, kw_only=True)
class Rescaled(MetricSpec):
    """Another metric on another scale, whose formula is increasing and linear in that one's value.

    Its interval, baseline and tests are the other's, so the two can never disagree.
    """

    base: MetricSpec

    @property
    def slope(self) -> float:
        return float(self(1.0) - self(0.0))


@dataclass(frozen=True)
class BinaryLoss:
    """A scoring rule's loss for two classes."""

    of_row: Callable[[Rows, Column, Column], Column]
    """From whether the row is positive, and its probability."""
    worst: float
    bad: float
    """The loss of a bad mistake. The interval allows for a few, even if the sample has none."""


@dataclass(frozen=True)
class ClassLoss:
    """A scoring rule's loss, or credit, for many classes."""

    of_row: Callable[[Rows, "TrueClassRank"], Column]
    baseline: Callable[[Array], Array]
    """The mean loss of giving every row the classes' shares, which lie along the last axis."""
    bad: float = 0.0
    fewest_classes: int = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoringRule(MetricSpec):
    """The mean of a loss that each row's scores earn."""

    sum: str
    """The name under which the formula reads the total loss."""
    two_classes: BinaryLoss | None = None
    many_classes: ClassLoss | None = None
    needs_probabilities: bool = True

    @property
    def saved_sums(self) -> Mapping[str, object]:
        return {self.sum: self}


@dataclass(frozen=True)
class Predicted:
    """What a row of a regression brings to a sum."""

    truth: Column
    prediction: Column
    centre: float
    """Any value near the mean of the truth."""
    tolerance: "Amount | None"


@dataclass(frozen=True)
class ErrorSum:
    """A sum over the rows of a regression."""

    name: str
    of_row: Callable[[Rows, Predicted], Column]
    baseline: Literal["mean", "median"] | None = "mean"
    """The constant that doing nothing predicts; None for a sum of the truth alone."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ErrorMetric(MetricSpec):
    """A function of sums over a regression's rows. A share gets Wilson's interval, else a t."""

    sums: tuple[ErrorSum, ...]
    unseen: Callable[[Values, Values], Bounds] = lambda value, rows: (0.0, 0.0)
    """From the value and the rows: how far down and up one large miss would move it."""
    heavy_tail_dof: float = 15.0
    """With heavy-tailed errors, the degrees of freedom below which its interval is unreliable."""
    root_of: "ErrorMetric | None" = None
    """The interval is then the root of that metric's."""
    needs_tolerance: bool = False

    @property
    def saved_sums(self) -> Mapping[str, object]:
        return {one.name: one for one in self.sums}


@dataclass(frozen=True, eq=False, kw_only=True)
class ErrorQuantile(MetricSpec):
    """A quantile of the absolute errors, with Woodruff's interval.

    Its formula is given the quantile function, and reads one share from it.
    """

    @property
    def share(self) -> float:
        return float(self(lambda share: share))


@dataclass(frozen=True, eq=False)
class CalibrationMetric(MetricSpec):
    """A figure from the calibration analysis, which fits its value and its interval."""


Spec = TypeVar("Spec", bound=MetricSpec)
Fields = ParamSpec("Fields")


def metric(
    family: Callable[Concatenate[str, Formula, Fields], Spec],
    *arguments: Fields.args,
    **fields: Fields.kwargs,
) -> Callable[[Formula], Spec]:
    """Make a formula a metric of this family, named after the function."""
    return lambda formula: family(formula.__name__, formula, *arguments, **fields)
