"""The family of count metrics, with intervals that hold with few positives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Expr, column
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit, totals
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import Context
from fourfold.measures.estimates import estimates, over_time_blocks
from fourfold.measures.evaluator import Family
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import CountMetric, MetricSpec
from fourfold.stats.arithmetic import Share, ratio
from fourfold.stats.constants import COUNT_DRAWS, PRIOR_TILT
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Bounds, Jackknife, design_effect
from fourfold.stats.proportions import WILSON, wilson

# Resampling is too slow, and its metrics too much to read, for more groups than this.
_MOST_RESAMPLED_GROUPS = 200

TRUTH = Key(column("truth"), 2)


@dataclass(frozen=True, eq=False)
class CountTable:
    """One table of four counts, or an array of them, with what their intervals need."""

    counts: Counts
    squares: Counts
    """The sums of the squared weights; without weights, the counts again."""
    per_unit: Sequence[Counts] = ()
    """The counts by unit, for each way in which the rows depend on each other."""
    timed: bool = False
    """The last of those kinds of unit is consecutive blocks of time."""
    _draws: dict[tuple[int, bytes], Counts] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def grain(self) -> Counts:
        """The weight that one row brings to each count. An empty one borrows from its class."""
        counts, squares = self.counts, self.squares
        overall = ratio(squares.total, counts.total)
        positive, negative = (
            np.where(weight > 0, ratio(square, weight), overall)
            for square, weight in [
                (squares.positives, counts.positives),
                (squares.negatives, counts.negatives),
            ]
        )
        usual = Counts(positive, negative, positive, negative)
        return Counts(*counts.cells).map(
            lambda n, square, one: (square + one * one) / (n + one), squares, usual
        )

    def by_row(self, formula: Callable[[Counts], Values], extra: float = 0.0) -> Jackknife:
        """Leave out one row of each outcome in turn; `extra` imagines that many more of each."""
        cells = np.array(np.broadcast_arrays(*self.counts.cells), dtype=float)
        grains = np.array(np.broadcast_arrays(*self.grain.cells))
        times = cells / grains + extra
        cells += extra * grains
        step = np.minimum(grains, cells)
        left = np.eye(5, 4, -1).reshape(5, 4, *[1] * (cells.ndim - 1))
        values = formula(Counts(*np.swapaxes(cells - left * step, 0, 1)))
        return Jackknife(values[0] - values[1:], times.sum(0), times)

    def _by_unit(self, metric: MetricSpec) -> list[Jackknife]:
        *others, last = (
            Jackknife.of(metric, unit_sums, unit_sums.total) for unit_sums in self.per_unit
        )
        return [*(each.of_blocks(False) for each in others), last.of_blocks(self.timed)]

    def _independent(self, metric: MetricSpec, level: float) -> Values:
        """The variance for independent rows, with its own t factor.

        So a small count is not paid for again as few units.
        """
        return (self.by_row(metric).spread().margin(level) / z_for(level)) ** 2

    def design_effects(self, metrics: Sequence[MetricSpec], level: float) -> Mapping[str, Values]:
        """For each metric, how many of these rows are worth one independent row."""
        if not self.per_unit:
            return dict.fromkeys((metric.name for metric in metrics), 1.0)
        deffs = {
            metric.name: design_effect(
                self._by_unit(metric), self._independent(metric, level), level
            )
            for metric in [*metrics, formulas.flag_rate]
        }
        # A share of exactly 0 or 1 says nothing of dependence, so it takes the worst seen. With
        # nothing seen at all, each unit counts as one row.
        worst = np.fmax.reduce(np.broadcast_arrays(*deffs.values()))
        fewest = np.min(
            [np.count_nonzero(unit_sums.total, axis=0) for unit_sums in self.per_unit], axis=0
        )
        rows = ratio(self.counts.total**2, self.squares.total)
        worst = np.where(np.isnan(worst), np.maximum(ratio(rows, fewest), 1), worst)
        return {name: np.where(np.isnan(value), worst, value) for name, value in deffs.items()}

    def bounds(
        self, metrics: Sequence[MetricSpec], level: float, seed: int
    ) -> dict[str, tuple[Bounds, str]]:
        """Each metric's interval, and the name of its method."""
        deff = self.design_effects(metrics, level)
        return {
            metric.name: self._bounds(metric, deff[metric.name], level, seed) for metric in metrics
        }

    def resamples(self, metric: CountMetric) -> bool:
        return not (metric.interval or isinstance(metric.formula(self.grain), Share))

    def effective_rows(self, share: Callable[[Counts], Share]) -> Values:
        """How many unweighted rows would measure this share as well."""
        padded = self.counts.map(np.add, self.grain)
        weight, square = share(padded), share(padded.map(np.multiply, self.grain))
        within = ratio(square.part, weight.part)
        beyond = ratio(square.whole - square.part, weight.whole - weight.part)
        own = share(self.counts)
        rows = ratio(own.whole, (1 - weight.value) * within + weight.value * beyond)
        return np.where(self._uneven, rows * rows / (rows + 1), rows)

    @cached_property
    def _uneven(self) -> Values:
        """Whether weights vary within a class. Their spread is then a guess, which costs a row."""
        grain = self.grain
        apart = abs(grain.caught / grain.missed - 1) + abs(
            grain.false_alarms / grain.correct_passes - 1
        )
        return apart > 1e-9

    def wilson(self, share: Callable[[Counts], Share], deff: Values, level: float) -> Bounds:
        return wilson(share(self.counts).value, self.effective_rows(share) / deff, level)

    def _bounds(
        self, metric: MetricSpec, deff: Values, level: float, seed: int
    ) -> tuple[Bounds, str]:
        if isinstance(metric, CountMetric) and metric.interval:
            return metric.interval(self, deff, level)
        if isinstance(metric.formula(self.grain), Share):
            return self.wilson(metric.formula, deff, level), WILSON
        return self.drawn(metric, deff, level, seed), "resampled counts (Jeffreys)"

    def drawn(
        self, formula: Callable[[Counts], Values], deff: Values, level: float, seed: int
    ) -> Bounds:
        """Percentiles over tables drawn around this one.

        Half a row in each count lets an empty one vary, where a plain bootstrap would call it
        certain. Each end then moves as if a part of that half had gone to the other side.
        """
        grain = Counts(*self.grain.cells).map(lambda one: one * deff)
        centre = grain.map(lambda one, count: count + one / 2, self.counts)
        key = seed, np.asarray(deff).tobytes()
        if key not in self._draws:
            gamma = np.random.default_rng(seed).standard_gamma
            self._draws[key] = centre.map(
                lambda count, one: (
                    one * gamma(np.nan_to_num(count / one), (COUNT_DRAWS, *np.shape(count)))
                ),
                grain,
            )
        values, tail = (
            np.sort(formula(self._draws[key]), axis=0),
            int((1 - level) / 2 * COUNT_DRAWS),
        )
        ways = np.reshape([0, -PRIOR_TILT, PRIOR_TILT], (3, *[1] * np.ndim(centre.caught)))
        tilted = formula(
            centre.map(
                lambda count, one, way: count + one * way, grain, Counts(ways, -ways, -ways, ways)
            )
        )
        low, high = (
            values[tail] + tilted.min(0) - tilted[0],
            values[-1 - tail] + tilted.max(0) - tilted[0],
        )
        return np.maximum(low, values[0]), np.minimum(high, values[-1])


class FourCountMetrics(Family):
    """The count metrics of the rows that a binary model flags."""

    def __init__(self, context: Context, flagged: Expr) -> None:
        super().__init__(context)
        self.flagged = Key(flagged, 2)
        self.table = lru_cache(maxsize=1)(partial(_count_table, context, self.flagged))

    @property
    def metrics(self) -> Sequence[CountMetric]:
        return metrics_of(CountMetric)

    def needs(self, groups: Key | None) -> Iterable[Query]:
        if not _from_ranking(self.context, groups):
            yield Query([groups, TRUTH, self.flagged])
        for units in self.context.dependence:
            yield from self.unit_needs(units, groups)

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        return [by_unit_query(units, {}, groups, TRUTH, self.flagged)]

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        table, few = self.table(groups), not groups or groups.size <= _MOST_RESAMPLED_GROUPS
        metrics = [metric for metric in self.metrics if few or not table.resamples(metric)]
        return count_estimates(self.context, table, metrics, majority_counts(table.counts))

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        counts = counts_by_unit(self.context, self.flagged.code, units, groups)
        return {metric.name: Jackknife.of(metric, counts, counts.total) for metric in self.metrics}

    def four_counts(self, groups: Key | None) -> Sequence[FourCounts]:
        counts = self.table(groups).counts
        return [counts.at(group) for group in range(len(counts.caught))]


def _from_ranking(context: Context, groups: Key | None) -> bool:
    return groups is None and not context.model.prediction


def _count_table(context: Context, flagged: Key, groups: Key | None) -> CountTable:
    """The four counts of each group."""
    names = ("weight", "squares")
    if _from_ranking(context, groups) and context.threshold is not None:
        counts, squares = (context.ranking.counts([context.threshold], name) for name in names)
    else:
        sums = totals(context.source, group=groups, truth=TRUTH, flagged=flagged)
        counts, squares = (Counts.from_table(sums[name]) for name in names)
    per_unit = [
        counts_by_unit(context, flagged.code, units, groups) for units in context.dependence
    ]
    return CountTable(counts, squares, per_unit, over_time_blocks(context))


def counts_by_unit(context: Context, flagged: Expr, units: Units, groups: Key | None) -> Counts:
    sums = sums_by_unit(context.source, units, group=groups, truth=TRUTH, flagged=Key(flagged, 2))
    return Counts.from_table(sums["weight"])


def majority_counts(counts: Counts) -> Counts:
    """The counts of always answering with the commoner class."""
    common = counts.positives > counts.negatives
    sizes = counts.positives, counts.negatives
    return Counts(*(size * flags for flags in (common, ~common) for size in sizes))


def count_estimates(
    context: Context,
    table: CountTable,
    metrics: Sequence[MetricSpec],
    baseline: Counts,
    undefined: Mapping[str, str] | None = None,
) -> dict[str, list[Estimate]]:
    """`baseline` holds the counts of always naming the commonest class."""
    result = {}
    bounds = table.bounds(metrics, context.level, context.options.seed)
    for metric in metrics:
        ends, method = bounds[metric.name]
        why = undefined[metric.name] if undefined else None
        result[metric.name] = estimates(
            metric,
            metric(table.counts),
            ends,
            context.method(method),
            metric(baseline),
            undefined=why,
        )
    return result
