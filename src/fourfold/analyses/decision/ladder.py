"""A ranking cut into a few hundred rungs, and their sums for each unit of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from fourfold.analyses.decision.limits import Limits
from fourfold.engine.counts import Counts
from fourfold.engine.ranking import Cells, Ranking
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key, Units, sums_by_unit
from fourfold.measures import pricing
from fourfold.measures.context import Context

Book = Mapping[str, Array]
"""Sums by unit, class and rung: `rows`, `weight`, and the cost `if_flagged` and `if_passed`."""

_NORMAL = NormalDist()
# Even steps in the normal scores of the ranks resolve both tails, whatever the scores' scale.
SHARES = np.array([_NORMAL.cdf(z) for z in np.arange(-4.2, 6, 0.05)])
_EVERY_SCORE_UP_TO = 200
_MOST_UNITS = 256
_RANDOM_UNITS = 50


@dataclass(frozen=True, eq=False)
class Ladder:
    """Cut number k flags rung k and all above it, so the last cut flags nothing."""

    values: Expr
    ranking: Ranking
    cells: Cells
    limits: Limits

    def __len__(self) -> int:
        return len(self.cells.low)

    @cached_property
    def counts(self) -> Counts:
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
        allowed: Array = self.floors_met & self.limits.has_room(self.reviews)
        return allowed

    @cached_property
    def axis(self) -> Array:
        """The normal score of each rung's middle rank."""
        rows = self.cells.sums["rows"].sum(0)
        middles = (np.cumsum(rows) - rows / 2) / rows.sum()
        return np.array([_NORMAL.inv_cdf(share) for share in middles.tolist()])

    @cached_property
    def thresholds(self) -> Array:
        """A short decimal for each cut.

        New scores will fall in the gap between two rungs, so it lies halfway, unless the scores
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
        """For one of the thresholds that the ladder was built to keep."""
        if threshold is None:
            return len(self)
        first = int(self.ranking.first_flagged([threshold])[0])
        if first == len(self.ranking.scores):
            return len(self)
        return int(np.searchsorted(self.cells.low, self.ranking.scores[first]))

    def flags(self, cuts: int | Array) -> Array:
        """For each cut, whether it flags each rung."""
        flagged: Array = np.arange(len(self)) >= np.asarray(cuts)[..., None]
        return flagged


def ladder_of(values: Expr, ranking: Ranking, limits: Limits, keep: Sequence[float] = ()) -> Ladder:
    """Each threshold to keep, and the capacity, falls between two rungs."""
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
    return Ladder(values, ranking, ranking.cells(every[every < entries]), limits)


def books(context: Context, ladder: Ladder) -> list[Book]:
    """One for each way in which the rows depend on each other, or a single one."""
    if not by_unit(context):
        return [dealt(context, ladder.cells.sums)]
    return [_scanned(context, ladder, units) for units in context.units]


def by_unit(context: Context) -> bool:
    """Whether the rows of a class within a rung differ in a way that only a scan can tell."""
    costs, model = context.options.costs, context.model
    return bool(
        context.dependence or (costs and costs.per_row) or (model.scores and model.prediction)
    )


def unit_sums(
    context: Context, units: Units, sums: Mapping[str, Expr], **keys: Key | None
) -> dict[str, Array]:
    """A ledger with the same units as every other that a decision is made from."""
    return sums_by_unit(context.source, units.at_most(_MOST_UNITS), sums, **keys)


def dealt(context: Context, sums: Mapping[str, Array]) -> Book:
    """Rows that are alike can be dealt to units at random, with no scan."""
    generator = np.random.default_rng(context.options.seed)
    even = np.full(_RANDOM_UNITS, 1 / _RANDOM_UNITS)
    rows = np.moveaxis(generator.multinomial(sums["rows"].astype(np.int64), even), -1, 0)
    shares = rows / np.maximum(sums["rows"], 1)
    return _priced(context, {name: shares * total for name, total in sums.items()})


def _scanned(context: Context, ladder: Ladder, units: Units) -> Book:
    edges = ladder.cells.low[1:]
    rung = Key(lambda rows: rows.bin(ladder.values(rows), edges), len(ladder))
    sums = pricing.row_prices(context.options.costs)
    return _priced(
        context, unit_sums(context, units, sums, truth=Key(column("truth"), 2), rung=rung)
    )


def _priced(context: Context, sums: dict[str, Array]) -> Book:
    costs = context.options.costs
    if costs is None or costs.per_row:
        return sums
    if_flagged, if_passed = pricing.class_prices(costs)[..., None]
    return sums | {
        "if_flagged": sums["weight"] * if_flagged,
        "if_passed": sums["weight"] * if_passed,
    }
