"""The threshold grid: a ranking cut into a few hundred bins, and their sums by unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from fourfold.analyses.decision.crossfit import CostSamples, unit_sums
from fourfold.analyses.decision.limits import Limits
from fourfold.engine.counts import Counts, Values
from fourfold.engine.ranking import Cells, Ranking
from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Units
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.counts import TRUTH, CountTable
from fourfold.spec.costs import Costs

_NORMAL = NormalDist()
# Even steps in the normal scores of the ranks resolve both tails, whatever the scores' scale.
SHARES = np.array([_NORMAL.cdf(z) for z in np.arange(-4.2, 6, 0.05)])
_EVERY_SCORE_UP_TO = 200
_RANDOM_UNITS = 50


@dataclass(frozen=True, eq=False)
class ThresholdGrid:
    """The thresholds that a rule may take. Cut k flags bin k and up, so the last flags nothing."""

    values: Expr
    ranking: Ranking
    cells: Cells
    limits: Limits

    def __len__(self) -> int:
        return len(self.cells.low)

    @cached_property
    def counts(self) -> Counts:
        """The four counts at each cut."""
        return self.cells.counts()

    @cached_property
    def reviews(self) -> Array:
        reviews: Array = self.counts.flagged
        return reviews

    @cached_property
    def floors_met(self) -> Array:
        counts = self.counts
        met: Array = self.limits.floors_met(counts.caught, counts.false_alarms, counts.caught[0])
        return met

    @cached_property
    def allowed(self) -> Array:
        """Whether each cut keeps every limit."""
        allowed: Array = self.floors_met & self.limits.has_room(self.reviews)
        return allowed

    @cached_property
    def axis(self) -> Array:
        """The normal score of each bin's middle rank."""
        rows = self.cells.sums["rows"].sum(0)
        middles = (np.cumsum(rows) - rows / 2) / rows.sum()
        return np.array([_NORMAL.inv_cdf(share) for share in middles.tolist()])

    @cached_property
    def thresholds(self) -> Array:
        """A short decimal for each cut.

        New scores will fall in the gap between two bins, so it lies halfway, unless the scores
        mostly repeat a few values.
        """
        ranking, near = self.ranking, self.cells.low
        if ranking.exact and 2 * len(ranking.tally) > self.limits.rows:
            with np.errstate(invalid="ignore"):
                middles = near / 2 + np.append(near[:1], self.cells.high[:-1]) / 2
            same = ranking.first_flagged(middles) == ranking.first_flagged(near)
            near = np.where(same & np.isfinite(middles), middles, near)
        return np.append(ranking.short_thresholds(near), np.inf)

    def cut_at(self, threshold: float | None) -> int:
        """The cut of a threshold that the grid was built to keep; None flags nothing."""
        if threshold is None:
            return len(self)
        first = int(self.ranking.first_flagged([threshold])[0])
        if first == len(self.ranking.scores):
            return len(self)
        return int(np.searchsorted(self.cells.low, self.ranking.scores[first]))

    def table(self, cut: int) -> CountTable:
        """The four counts at one cut, with their squared weights."""
        counts, squares = (
            self.cells.counts(name).map(lambda count: count[cut]) for name in ("weight", "squares")
        )
        return CountTable(counts, squares)

    def flags(self, cuts: int | Array) -> Array:
        """For each cut, whether it flags each bin."""
        flagged: Array = np.arange(len(self)) >= np.asarray(cuts)[..., None]
        return flagged


def grid_of(
    values: Expr, ranking: Ranking, limits: Limits, keep: Sequence[float] = ()
) -> ThresholdGrid:
    """The grid of a ranking. Each threshold to keep, and the capacity, falls between two bins."""
    entries = len(ranking.tally)
    if entries <= _EVERY_SCORE_UP_TO:
        marks = ranking.scores
    elif entries > 0.99 * limits.rows:  # with so few ties, the rows need not be counted
        marks = ranking.scores[(SHARES * entries).astype(np.intp)]
    else:
        marks = ranking.from_the_top((1 - SHARES) * limits.rows)
    starts = [np.searchsorted(ranking.scores, marks), ranking.first_flagged(keep)]
    # A mark inside a large tie would otherwise merge that score with the next ones up.
    beyond = np.searchsorted(ranking.scores, marks[1:][marks[1:] == marks[:-1]], side="right")
    every = np.unique(np.concatenate([*starts, beyond, [0, limits.first_with_room(ranking)]]))
    return ThresholdGrid(values, ranking, ranking.cells(every[every < entries]), limits)


@dataclass(frozen=True, eq=False)
class BinnedSums:
    """The sums that price any cut of a grid, for all the rows and for each unit."""

    grid: ThresholdGrid
    costs: Costs
    by_unit: Sequence[Mapping[str, Array]]
    """For each kind of unit, by unit, class and bin: `rows`, `weight`, and the cost `if_flagged`
    and `if_passed`."""
    scanned: bool
    """The units are the data's own, and were not dealt at random."""

    @classmethod
    def of(cls, context: Context, costs: Costs, grid: ThresholdGrid) -> "BinnedSums":
        if scanned := needs_scan(context):
            by_unit = [_scanned(context, grid, units) for units in context.units]
        else:
            by_unit = [_dealt(grid.cells.sums, context.options.seed)]
        if not costs.per_row:
            if_flagged, if_passed = pricing.class_prices(costs)[..., None]
            for sums in by_unit:
                sums["if_flagged"] = sums["weight"] * if_flagged
                sums["if_passed"] = sums["weight"] * if_passed
        return cls(grid, costs, by_unit, scanned)

    @cached_property
    def by_bin(self) -> list[Array]:
        """What each bin costs on these rows if flagged, then if passed."""
        if self.costs.per_row:
            return [self.by_unit[0][name].sum((0, 1)) for name in ("if_flagged", "if_passed")]
        return list(pricing.class_prices(self.costs) @ self.grid.cells.sums["weight"])

    def fixed(self, flagged: Values) -> CostSamples:
        """The cost samples of flagging this share of each bin, in every unit alike."""
        return self.samples([flagged] * len(self.by_unit))

    def samples(self, flagged: Sequence[Values]) -> CostSamples:
        """The cost samples of a rule, given for each kind of unit the share that it flags, by
        unit, class and bin."""
        pairs = [
            (sums, np.broadcast_to(share, sums["rows"].shape))
            for sums, share in zip(self.by_unit, flagged, strict=True)
        ]
        if self.scanned:
            costs = [
                (sums["if_flagged"] * share + sums["if_passed"] * (1 - share)).sum(-1)
                for sums, share in pairs
            ]
            return CostSamples(costs, [sums["weight"].sum(-1) for sums in self.by_unit])
        [(dealt, shares)], whole = pairs, self.grid.cells.sums
        share = np.average(shares, axis=0, weights=dealt["rows"] + (whole["rows"] == 0)).T
        if_flagged, if_passed = pricing.class_prices(self.costs)
        price = if_flagged * share + if_passed * (1 - share)
        return CostSamples([price], [whole["weight"].T], whole["squares"].T)


def needs_scan(context: Context) -> bool:
    """Whether the rows of a class within a bin differ in a way that only a scan can tell."""
    costs, model = context.options.costs, context.model
    return bool(
        context.dependence or (costs and costs.per_row) or (model.scores and model.prediction)
    )


def _dealt(sums: Mapping[str, Array], seed: int) -> dict[str, Array]:
    """Sums by random unit. Rows that are alike can be dealt to units with no scan."""
    generator = np.random.default_rng(seed)
    even = np.full(_RANDOM_UNITS, 1 / _RANDOM_UNITS)
    rows = np.moveaxis(generator.multinomial(sums["rows"].astype(np.int64), even), -1, 0)
    shares = rows / np.maximum(sums["rows"], 1)
    return {name: shares * total for name, total in sums.items()}


def _scanned(context: Context, grid: ThresholdGrid, units: Units) -> dict[str, Array]:
    edges = grid.cells.low[1:]
    bins = Key(lambda rows: rows.bin(grid.values(rows), edges), len(grid))
    sums = pricing.row_prices(context.options.costs)
    return unit_sums(context, units, sums, truth=TRUTH, bin=bins)
