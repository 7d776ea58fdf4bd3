"""Rank a source's rows by a value: exactly where they are few, on a fine grid where they are not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.tally.ranking import Ranking, in_precision
from fourfold.tally.rows import Column, Expr, Rows
from fourfold.tally.source import Source
from fourfold.tally.table import Tally

STEPS_PER_UNIT = 1024
_FAR = 1e300


@dataclass(frozen=True)
class Grid:
    """Even steps in the log-odds of a probability, or in the signed logarithm of anything else."""

    probabilities: bool = False
    centre: float = 0.0
    scale: float = 1e-6
    """Nearer than this to the centre the steps are even; beyond, they grow with the distance."""

    def cell(self, rows: Rows, values: Column) -> Column:
        if self.probabilities:
            inside = rows.clip(values, 1e-300, 1 - 2.0**-53)
            return rows.floor(rows.log(inside / (1 - inside)) * STEPS_PER_UNIT)
        offset = rows.clip((values - self.centre) / self.scale, -_FAR, _FAR)
        distance = rows.log(rows.abs(offset) + 1) * STEPS_PER_UNIT
        return rows.floor(rows.where(offset < 0, distance * -1, distance))


@dataclass(frozen=True)
class Scores:
    """A value to rank rows by."""

    values: Expr
    grid: Grid = Grid()
    single: bool = False
    exact_at: Sequence[float] = ()
    """Thresholds whose counts stay exact on the grid."""


def rank(
    source: Source, scores: Scores, positive: Expr | None, sums: Mapping[str, Expr] | None = None
) -> Ranking:
    """Without `positive`, every row counts as a negative: the plain distribution of a value."""
    return rank_groups(source, scores, positive, None, sums)[0]


def rank_groups(
    source: Source,
    scores: Scores,
    positive: Expr | None,
    group: Expr | None,
    sums: Mapping[str, Expr] | None = None,
) -> dict[int, Ranking]:
    """A ranking for each value of an integer key, from one scan."""
    keys = {} if group is None else {"group": group}
    label = positive or (lambda rows: scores.values(rows) < -np.inf)
    if source.exact:
        tally = source.reduce({**keys, "score": scores.values, "positive": label}, sums)
    else:
        tally = _on_grid(source, keys, scores, label, sums)
    parts = [(0, tally)] if group is None else tally.split("group")
    return {key: Ranking(part, scores.single, source.exact) for key, part in parts}


def _on_grid(
    source: Source,
    keys: Mapping[str, Expr],
    scores: Scores,
    positive: Expr,
    sums: Mapping[str, Expr] | None,
) -> Tally:
    """Each cell takes the lowest score in it, so that any of them works as a threshold."""
    edges = np.unique(in_precision(scores.exact_at, scores.single))

    def cell(rows: Rows) -> Column:
        values = scores.values(rows)
        return scores.grid.cell(rows, values) + rows.bin(values, edges)

    lowest = {"score": lambda rows: scores.values(rows) * -1}
    tally = source.reduce({**keys, "cell": cell, "positive": positive}, sums, lowest)
    cells = tally.by("cell")
    score = -cells["score"][np.searchsorted(cells["cell"], tally["cell"])] + 0.0
    ranked = {**{name: tally[name] for name in keys}, "score": score, "positive": tally["positive"]}
    return Tally(ranked, tally.sums).by(*ranked)
