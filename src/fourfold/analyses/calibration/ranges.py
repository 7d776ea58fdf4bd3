"""Claims and outcomes summed over ranges of scores, and how much evidence each range holds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Ranking, in_precision
from fourfold.engine.rows import Array, column
from fourfold.engine.units import Key, sums_by_unit
from fourfold.measures.context import Context
from fourfold.measures.estimates import in_order
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife, design_effect

BUCKETS = 10

# A rare event has nearly all its rows in the first bucket, so the tails are cut finer.
_TAIL = np.array([0.001, 0.003, 0.01, 0.03])
_EDGES = np.concatenate([_TAIL, np.arange(1, BUCKETS) / BUCKETS, 1 - _TAIL])
_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


@dataclass(frozen=True, eq=False)
class Ranges:
    """Ranges of scores. Each of the sums has two rows: the negatives', then the positives'."""

    low: Array
    high: Array
    sums: Mapping[str, Array]
    claims: Array
    """The weighted sum of the scores: how many positives they promise."""
    grain: Array
    """What a row of each class weighs, over all the scores."""

    @classmethod
    def of(cls, ranking: Ranking, starts: Array) -> "Ranges":
        """From the entries at which they begin. Ranges that weigh nothing are left out."""
        starts = np.unique(np.append(starts[starts < len(ranking.tally)], 0))
        cells, weight = ranking.cells(starts), ranking.tally["weight"]
        claims = np.add.reduceat(
            ranking.scores if "weight" in ranking.tally.ones else ranking.scores * weight, starts
        )
        used = cells.sums["weight"].any(0)
        sums = {name: cells.sums[name][:, used] for name in ("rows", "weight", "squares")}
        grain = ratio(sums["squares"].sum(1), sums["weight"].sum(1))
        grain = np.where(np.isnan(grain), np.nanmax(grain), grain)[:, None]
        return cls(cells.low[used], cells.high[used], sums, claims[used], grain)

    def merged(self, members: Array) -> "Ranges":
        """One range for each row of `members`, which marks the ranges that it is made of."""
        return Ranges(
            np.where(members, self.low, np.inf).min(1),
            np.where(members, self.high, -np.inf).max(1),
            {name: sums @ members.T for name, sums in self.sums.items()},
            members @ self.claims,
            self.grain,
        )

    @property
    def weight(self) -> Array:
        total: Array = self.sums["weight"].sum(0)
        return total

    @property
    def claimed(self) -> Array:
        return np.clip(self.claims / self.weight, self.low, self.high)

    @property
    def observed(self) -> Array:
        share: Array = self.sums["weight"][1] / self.weight
        return share

    def effective(self, share: Values) -> Array:
        """How many unweighted rows would measure such a share of positives as well."""
        return effective_rows(self.sums["weight"], self.sums["squares"], self.grain, share)


def effective_rows(weight: Array, squares: Array, usual: Array, share: Values) -> Array:
    """The first axis holds the rows outside the share, then those inside it.

    The two may be weighted very differently. One usual row is added to each, since a handful of
    rows tends to lack the heavy ones.
    """
    outside, inside = (squares + usual * usual) / (weight + usual)
    rows: Array = weight.sum(0) / (inside * (1 - share) + outside * share)
    return rows


@dataclass(frozen=True, eq=False)
class Bins:
    """About twenty ranges that no bucket's edge cuts, set by the scores alone."""

    context: Context
    ranges: Ranges
    per_unit: tuple[Array, ...]
    """For each way in which the rows depend on each other: weight by unit, class and bin."""

    @classmethod
    def of(cls, context: Context) -> "Bins":
        ranking = context.ranking
        edges = np.append(_EDGES, ranking.from_the_top(_QUANTILES * context.sample.rows))
        ranges = Ranges.of(ranking, ranking.first_flagged(edges))
        score, inner = context.scores.values, ranges.low[1:]
        keys = {
            "truth": Key(column("truth"), 2),
            "bin": Key(lambda rows: rows.bin(score(rows), inner), len(inner) + 1),
        }
        per_unit = (
            sums_by_unit(context.source, units, None, **keys) for units in context.dependence
        )
        return cls(context, ranges, tuple(sums["weight"] for sums in per_unit))

    def bucket_of(self, scores: Array) -> Array:
        edges = in_precision(np.arange(1, BUCKETS) / BUCKETS, self.context.model.is_float32)
        return np.searchsorted(edges, scores, side="right")

    def design_effect(self, parts: Array, wholes: Array, level: float) -> Array:
        """For ratios of two sums, how many of these rows are worth one independent row.

        Each argument says, for each ratio, what a row adds by class and bin.
        """
        if not self.per_unit:
            return np.ones(len(parts))
        parts, wholes = (
            each.reshape(len(each), -1).T for each in np.broadcast_arrays(parts, wholes)
        )
        rows, weight, squares = (sums.ravel() for sums in self.ranges.sums.values())
        value = ratio(weight @ parts, weight @ wholes)
        independent = ratio(squares @ (parts - value * wholes) ** 2, (weight @ wholes) ** 2)
        jackknives = []
        for each in self.per_unit:
            flat = each.reshape(len(each), -1)
            sums = {"part": flat @ parts, "whole": flat @ wholes}
            jackknives.append(
                Jackknife.of(lambda rest: ratio(rest["part"], rest["whole"]), sums, sums["whole"])
            )
        deff = design_effect(in_order(self.context, jackknives), independent, level)
        # Where dependence cannot be measured, each cluster counts as one row.
        most = ratio(rows @ (wholes != 0), np.asarray(jackknives[0].units))
        return np.where(
            np.isnan(deff), np.fmax(most, 1) if self.context.sample.clustered else 1, deff
        )

    def share_design_effect(self, members: Array, level: float) -> Array:
        """For the share of positives among each row of `members`, which marks bins."""
        wholes = members[:, None, :].astype(float)
        return self.design_effect(wholes * np.array([[0.0], [1.0]]), wholes, level)
