"""One model on one sample, with the scans that several analyses share."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fourfold.analyses.labels.result import LabelChecks
from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.plan import ScanPlan, planned
from fourfold.engine.ranking import Cells, Ranking, in_precision
from fourfold.engine.rows import Expr, column
from fourfold.engine.source import Source
from fourfold.engine.units import CLUSTERS, ROWS, Units
from fourfold.measures import pricing
from fourfold.measures.registry import metrics_of
from fourfold.measures.spec import BinaryLoss, ScoringRule
from fourfold.measures.time_blocks import Incident, time_units
from fourfold.prepare.sample import Model, Sample
from fourfold.spec.options import Options
from fourfold.spec.times import DAY

if TYPE_CHECKING:
    from fourfold.measures.evaluator import Evaluator

ROUND_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

# A probability below this, the smallest float32, counts as a claim of certainty.
CERTAIN = 1.5e-45

# Values are exact, but their spread is found on at most about this many ranges of scores.
FINE_CELLS = 20_000
# At least 16,384 steps to the span.
_TIME_ZOOM = 5


@dataclass(frozen=True, eq=False)
class Context:
    """What every measure and analysis is given: the sample, one model in it, and the options."""

    sample: Sample
    model: Model
    options: Options
    labels: LabelChecks | None = None
    """For a classifier, once they have been made."""
    incident: Incident | None = None
    """A span of time at another level, which the units in time are stratified by."""
    cautions: Mapping[str, str] = field(default_factory=dict)
    """By metric, why its interval cannot allow for the dependence in time."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "sample", with_plan(self.sample))

    @property
    def source(self) -> ScanPlan:
        return planned(self.sample.source)

    @property
    def biased(self) -> bool:
        """The model's output decided which rows have a label, so most figures are withheld."""
        return bool(self.labels and self.labels.biased)

    @property
    def evaluator(self) -> "Evaluator":
        return self.sample.task.evaluator

    @property
    def level(self) -> float:
        return self.options.level

    def on(self, source: Source) -> "Context":
        """The same model on other rows."""
        return replace(self, sample=replace(self.sample, source=source))

    @property
    def predicted(self) -> Expr:
        """The model's label, number or grade."""
        return column(str(self.model.prediction))

    @cached_property
    def weight(self) -> float:
        """Of all the rows."""
        return self.source.reduce({}).total("weight") if self.source.weighted else self.sample.rows

    @property
    def review_weight(self) -> float:
        """The weight that one review stands for: 1, or the mean of weights that are relative."""
        return self.weight / self.sample.rows if self.weights_are_relative else 1.0

    @property
    def weights_are_relative(self) -> bool:
        """Weights that average under 1 cannot be the numbers of rows that each row stands for."""
        return self.weight < self.sample.rows * (1 - 1e-6)

    @property
    def times(self) -> Ranking:
        return self.source.once("times", lambda: time_distribution(self.sample))

    @cached_property
    def dependence(self) -> tuple[Units, ...]:
        """The ways in which rows depend on each other; none, for independent rows."""
        in_time = time_units(self.times, self.incident) if self.sample.timed else None
        return (*([CLUSTERS] if self.sample.clustered else []), *([in_time] if in_time else []))

    @property
    def units(self) -> tuple[Units, ...]:
        return self.dependence or (ROWS,)

    def method(self, name: str) -> str:
        """An interval method's name, with the dependence that it allows for."""
        over = " and ".join(units.name for units in self.dependence)
        return f"{name}; allowing for {over}" if over else name

    # The rest is for a truth that is positive or negative.

    @property
    def threshold(self) -> float | None:
        """The user's threshold, else 0.5 for probabilities."""
        if self.options.threshold is None and self.sample.boolean_truth:
            return 0.5 if self.model.probabilities else None
        return self.options.threshold

    @property
    def flagged(self) -> Expr | None:
        """Given labels win over a cut of the scores."""
        if self.model.prediction:
            return column(self.model.prediction)
        return None if self.threshold is None else self.flagged_at(self.threshold)

    def flagged_at(self, threshold: float) -> Expr:
        cut = float(in_precision([threshold], self.model.is_float32)[0])
        return lambda rows: rows[self.model.scores[0]] >= cut

    @property
    def scores(self) -> Scores:
        model, own = self.model, [] if self.threshold is None else [self.threshold]
        kept = [*ROUND_THRESHOLDS, CERTAIN, 1.0] if model.probabilities else []
        grid = Grid.spanning(model.low, model.high, model.probabilities)
        return Scores(
            column(model.scores[0]), grid, model.is_float32, [*kept, *own, *self.options.sweep]
        )

    @property
    def losses(self) -> Mapping[str, Expr]:
        """What each row adds to each scoring rule."""

        def of_row(loss: BinaryLoss) -> Expr:
            return lambda rows: loss.of_row(rows, rows["truth"], rows[self.model.scores[0]])

        rules = metrics_of(ScoringRule)
        return {rule.sum: of_row(rule.two_classes) for rule in rules if rule.two_classes}

    @property
    def ranking(self) -> Ranking:
        """It also holds the sums that a score and a class alone do not determine."""

        def ranked() -> Ranking:
            sums = dict(pricing.row_prices(self.options.costs))
            if self.model.probabilities and not self.source.exact:
                sums |= self.losses
            return rank(self.source, self.scores, column("truth"), sums)

        return self.source.once(("ranking", self._ranked_by), ranked)

    @property
    def cells(self) -> Cells:
        """The ranking, merged into ranges of scores."""
        return self.source.once(("cells", self._ranked_by), lambda: self.ranking.coarse(FINE_CELLS))

    @property
    def _ranked_by(self) -> Hashable:
        return self.model, self.threshold, self.options.sweep, self.options.costs


def with_plan(sample: Sample) -> Sample:
    """The sample with a scan plan, which every context made from it then shares."""
    source = planned(sample.source)
    return sample if source is sample.source else replace(sample, source=source)


def time_distribution(sample: Sample) -> Ranking:
    """On a grid, the steps follow the span of the times and the last keeps a cell of its own.

    So days stay apart, and the periods are those of the exact times.
    """
    source, time = sample.source, Scores(column("time"))
    if source.exact:
        return rank(source, time, None)
    ends = source.reduce({}, maxima=time.ends)
    first, last = -float(ends["minus_low"][0]), float(ends["high"][0])
    grid = Grid(centre=2 * first - last, zoom=_TIME_ZOOM)
    return rank(source, Scores(time.values, grid, exact_at=[last]), None)


def within_period(context: Context) -> Context:
    """The context without its order in time, as one period spans too few blocks for that."""
    return replace(context, sample=replace(context.sample, timed=False))


def moment(context: Context, time: float) -> str:
    """A time in words: to the day, unless the rows span only a few."""
    if not context.sample.dated:
        return f"{time:.10g}"
    text = str(np.datetime64(math.floor(time), "s"))
    short = np.ptp(context.times.scores) < 10 * DAY and time % DAY
    return text[:-3].replace("T", " ") if short else text[:-9]
