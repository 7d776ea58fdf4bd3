"""What to do with the model, in money. Every cost is a total for as many rows as were evaluated."""

from collections.abc import Mapping
from dataclasses import field
from math import nan
from typing import Literal

from fourfold.measures.result import Estimate, FourCounts, Label
from fourfold.records import record

RuleName = Literal[
    "score",
    "expected_saving",
    "flag_nothing",
    "flag_everyone",
    "largest_first",
    "random",
    "predictions",
    "cheapest_class",
    "shifted",
    "constant",
]
"""`predictions` follows the model's own labels or numbers. `cheapest_class` picks the class with
the lowest expected cost, `shifted` adds the same amount to every predicted number, and
`constant` gives the same class or number for every row. `largest_first` is `expected_saving` with
one chance for every row."""

BaselineName = Literal["flag_nothing", "flag_everyone", "random", "largest_first", "constant"]
"""The rules that need no model. `largest_first` goes by each row's prices alone."""

SIMILAR = 0.05
"""Thresholds whose smoothed cost is within this share of the least cost about the same."""


@record
class Hindsight:
    """The cut of the scores, within the limits, that was cheapest on these very rows."""

    threshold: float | None
    """An observed score; None where flagging nothing was cheapest."""
    short_threshold: float | None
    """A short decimal that flags the same rows."""
    cost: float
    counts: FourCounts


@record
class Alternative:
    """A rule to set beside the recommended one.

    Attributes
    ----------
    name
        `today`, `break_even`, `best_f1`, `score`, `expected_saving`, `flag_nothing`,
        `flag_everyone`, `predictions`, `cheapest_class` or `shifted`.
    cost
        On these rows; NaN without prices.
    threshold
        A score; for `expected_saving` alone, an expected saving.
    counts, reviews
        Its four counts, and the rows that it flags, weighted.
    within_limits
        Whether it keeps to the capacity, and to any least precision or recall.
    extra_cost
        For `today`: what it costs beyond the recommended rule, free of hindsight.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, costs=ff.Costs(miss=10, flag=1))
    >>> report.decision.alternative("flag_nothing").cost
    600.0
    """

    name: str
    cost: float
    threshold: float | None = None
    counts: FourCounts | None = None
    reviews: float = nan
    within_limits: bool = True
    extra_cost: Estimate | None = None


@record
class CostCurve:
    """Cost against threshold and reviews, from the fewest reviews to the most."""

    scale: Literal["score", "expected_saving"]
    thresholds: tuple[float, ...]
    """The first is infinite: it flags nothing."""
    reviews: tuple[float, ...]
    cost: tuple[float, ...]
    """On these rows."""
    smoothed: tuple[float, ...]
    within_limits: tuple[bool, ...]


@record
class Probability:
    """The chance of a positive: 1 / (1 + exp(-(intercept + slope * axis(score))))."""

    axis: Literal["as_given", "logit", "log", "linear"] = "as_given"
    """With `as_given`, the score itself is the chance."""
    intercept: float = 0.0
    slope: float = 1.0
    low: float = 0.0
    high: float = 1.0
    """Scores are first held within these."""


@record
class Constraint:
    """A least precision or recall, and how the rule stands to it."""

    metric: Literal["precision", "recall"]
    least: float
    observed: float
    chance: float
    """That the rule meets it on as many new rows."""


@record
class Capacity:
    """The most rows that may be flagged, and how the rule stands to that."""

    given: str
    """As it was written: 500, 2% or 500/day."""
    rows: float
    """What that comes to for these rows."""
    binds: bool = False
    """More reviews would pay or, without prices, catch more."""
    more_rows: float = nan
    more_caught: float = nan
    more_saving: float = nan
    """What so many more reviews would catch and save, by the smoothed curve."""
    tied_at_top: float = nan
    """How many rows share the highest score, where that is more than the capacity."""
    period: str | None = None
    periods: float = nan
    busiest: float = nan
    """The most rows flagged in one period. The limit is met on average."""


@record
class DecisionResult:
    """The recommended rule, what it will cost on new rows, and what it saves.

    Which fields a rule uses depends on its kind: `rules.rule_of` gathers them.
    """

    rule: RuleName
    threshold: float | None
    """On the rule's scale, as a short decimal; None for a rule that has none."""
    counts: FourCounts | None
    """Of the rule on these rows; None unless the task is binary."""
    cost: Estimate
    saving: Estimate
    """Both are free of hindsight, and the saving is `without_model` less the cost."""
    without_model: float
    """The cost of the baseline: the cheapest rule within the limits that needs no model."""
    without_model_rule: BaselineName | None = None
    without_model_within_limits: bool = True
    """False where no such rule has the precision and recall asked for, so those were waived."""
    without_model_counts: FourCounts | None = None
    """Of that rule on these rows; for `random`, the expected counts."""
    hindsight: Hindsight | None = None
    reviews: float = nan
    """The rows that the rule flags, weighted."""
    flag_nothing: float = nan
    flag_everyone: float = nan
    """What each of those costs on these rows."""
    similar: tuple[float, float] | None = None
    """The lowest and highest thresholds that cost about the same as the recommended one."""
    alternatives: tuple[Alternative, ...] = ()
    curve: CostCurve | None = None
    capacity: Capacity | None = None
    floors: tuple[Constraint, ...] = ()
    prices: Mapping[str, float] = field(default_factory=dict)
    """The flat prices by name, zeros included."""
    row_prices: Mapping[str, str | None] = field(default_factory=dict)
    """The prices that differ by row, each with its column's name if it has one."""
    probability: Probability | None = None
    """How `expected_saving` reads a score."""
    single: bool = False
    """The scores came as float32, and are compared in that precision."""
    shift: float = 0.0
    """What `shifted` adds."""
    constant: Label | None = None
    """The cheapest class or number to give for every row."""
    matrix: tuple[tuple[float, ...], ...] = ()
    """The price by true class, then predicted class."""
    notes: tuple[str, ...] = ()
    """For the reader alone."""

    @property
    def is_baseline(self) -> bool:
        """Whether the recommended rule is the one that the saving is measured against."""
        return self.rule == self.without_model_rule

    def alternative(self, name: str) -> Alternative | None:
        """The alternative of this name, if it was priced."""
        return next((one for one in self.alternatives if one.name == name), None)
