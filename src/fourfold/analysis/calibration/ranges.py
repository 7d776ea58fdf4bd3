"""Claims and outcomes summed over ranges of scores, and how much evidence each range holds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fourfold.analysis.measured import in_order
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, ledger
from fourfold.formulas.metric import ratio
from fourfold.tally.counts import Values
from fourfold.tally.ranking import Ranking, in_precision
from fourfold.tally.rows import Array, column
from fourfold.tally.table import all_ones
from fourfold.uncertainty.jackknife import Jackknife, inflation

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
            ranking.scores if all_ones(weight) else ranking.scores * weight, starts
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

    study: Study
    ranges: Ranges
    ledgers: tuple[Array, ...]
    """For each way in which the rows depend on each other: weight by unit, class and bin."""

    @classmethod
    def of(cls, study: Study) -> "Bins":
        ranking = study.ranking
        edges = np.append(_EDGES, ranking.from_the_top(_QUANTILES * study.sample.rows))
        ranges = Ranges.of(ranking, ranking.first_flagged(edges))
        score, inner = study.scores.values, ranges.low[1:]
        keys = {
            "truth": Key(column("truth"), 2),
            "bin": Key(lambda rows: rows.bin(score(rows), inner), len(inner) + 1),
        }
        ledgers = (ledger(study.source, units, None, **keys) for units in study.dependence)
        return cls(study, ranges, tuple(sums["weight"] for sums in ledgers))

    def bucket_of(self, scores: Array) -> Array:
        edges = in_precision(np.arange(1, BUCKETS) / BUCKETS, self.study.model.single)
        return np.searchsorted(edges, scores, side="right")

    def inflation(self, parts: Array, wholes: Array, level: float) -> Array:
        """For ratios of two sums, how many of these rows are worth one independent row.

        Each argument says, for each ratio, what a row adds by class and bin.
        """
        if not self.ledgers:
            return np.ones(len(parts))
        parts, wholes = (
            each.reshape(len(each), -1).T for each in np.broadcast_arrays(parts, wholes)
        )
        rows, weight, squares = (sums.ravel() for sums in self.ranges.sums.values())
        value = ratio(weight @ parts, weight @ wholes)
        independent = ratio(squares @ (parts - value * wholes) ** 2, (weight @ wholes) ** 2)
        jackknives = []
        for each in self.ledgers:
            flat = each.reshape(len(each), -1)
            sums = {"part": flat @ parts, "whole": flat @ wholes}
            jackknives.append(
                Jackknife.of(lambda rest: ratio(rest["part"], rest["whole"]), sums, sums["whole"])
            )
        found = inflation(in_order(self.study, jackknives), independent, level)
        # Where dependence cannot be measured, each cluster counts as one row.
        most = ratio(rows @ (wholes != 0), np.asarray(jackknives[0].units))
        return np.where(
            np.isnan(found), np.fmax(most, 1) if self.study.sample.clustered else 1, found
        )

    def share_inflation(self, members: Array, level: float) -> Array:
        """For the share of positives among each row of `members`, which marks bins."""
        wholes = members[:, None, :].astype(float)
        return self.inflation(wholes * np.array([[0.0], [1.0]]), wholes, level)
