"""Rank rows by a value: exactly where they are few, on a fine grid where they are not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.engine.ranking import Ranking, in_precision
from fourfold.engine.rows import Array, Column, Expr, Rows
from fourfold.engine.source import Source
from fourfold.engine.tally import Tally

STEPS_PER_UNIT = 1024

# A narrow range of values is spread over about this many cells.
_CELLS = 1 << 14
# Finer steps than this would only resolve the rounding of the logarithm.
_FINEST = 36
# With more groups than this, the grid gets coarser, so that the tally stays small.
_GROUPS_AT_FULL_SIZE = 64
_COARSEST = 8
_FEWEST_CROWDED_ROWS = 20

_TINY, _HUGE = 1e-30, 1e270
_LEAST_CHANCE, _MOST_CHANCE = 1e-300, 1 - 2.0**-53


@dataclass(frozen=True)
class Grid:
    """Even steps in the log-odds of a probability, or in the signed logarithm of anything else."""

    probabilities: bool = False
    centre: float = 0.0
    """For other values: a step is a fixed share of the distance from here."""
    zoom: int = 0
    """Each level halves the steps, so that a cell's number halves on the way back out."""

    @classmethod
    def spanning(cls, low: float, high: float, probabilities: bool = False) -> "Grid":
        """A grid that resolves values between these ends, however narrow their band."""

        def position(value: float) -> float:
            if probabilities:
                inside = min(max(value, _LEAST_CHANCE), _MOST_CHANCE)
                return math.log(inside / (1 - inside))
            return math.copysign(math.log1p(min(abs(value), _HUGE) / _TINY), value)

        cells = (position(high) - position(low)) * STEPS_PER_UNIT
        zoom = math.floor(math.log2(_CELLS / cells)) if cells > 0 else _FINEST
        return cls(probabilities, zoom=min(max(zoom, 0), _FINEST))

    def coarser(self, levels: int) -> "Grid":
        return replace(self, zoom=self.zoom - levels)

    def cell(self, rows: Rows, values: Column) -> Column:
        steps = STEPS_PER_UNIT * 2.0**self.zoom
        if self.probabilities:
            inside = rows.clip(values, _LEAST_CHANCE, _MOST_CHANCE)
            return rows.floor(rows.log(inside / (1 - inside)) * steps)
        distance = rows.clip(rows.abs(values - self.centre), 0, _HUGE)
        signed = rows.where(values < self.centre, -steps, steps)
        return rows.floor(rows.log(distance / _TINY + 1) * signed)


@dataclass(frozen=True)
class Scores:
    """A value to rank rows by."""

    values: Expr
    grid: Grid = Grid()
    is_float32: bool = False
    exact_at: Sequence[float] = ()
    """Thresholds whose counts stay exact on the grid."""

    def side(self, rows: Rows) -> Column:
        """How many of the exact thresholds each row reaches."""
        return rows.bin(self.values(rows), np.unique(in_precision(self.exact_at, self.is_float32)))

    def cell(self, rows: Rows) -> Column:
        """Both terms rise with the score, so their sum changes wherever either does."""
        cell = self.grid.cell(rows, self.values(rows))
        return cell + self.side(rows) if len(self.exact_at) else cell

    @property
    def ends(self) -> Mapping[str, Expr]:
        """The maxima that give each cell's highest score, and its lowest with the sign changed."""
        return {"high": self.values, "minus_low": lambda rows: self.values(rows) * -1}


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
    """A ranking for each value of an integer key. On a grid, all have the same cells."""
    keys = {} if group is None else {"group": group}
    label = positive or (lambda rows: scores.values(rows) < -np.inf)
    if source.exact:
        tally = source.reduce({**keys, "score": scores.values, "positive": label}, sums)
        whole = Ranking(tally, scores.is_float32)
    else:
        whole = _from_cells(_on_grid(source, keys, scores, label, sums), scores.is_float32)
    if group is None:
        return {0: whole}
    parts = whole.tally.split("group")
    return {key: replace(whole, tally=part, _classed={}) for key, part in parts}


@dataclass(frozen=True, eq=False, kw_only=True)
class _CellRanking(Ranking):
    ends: Array
    """The lowest and highest score of every cell, in order."""

    def short_thresholds(self, scores: Sequence[float] | Array) -> Array:
        """No row lies between two cells, so any decimal there will do."""
        ends = Tally.of_rows(len(self.ends), {"score": self.ends})
        return Ranking(ends, self.is_float32).short_thresholds(scores)


def _from_cells(tally: Tally, is_float32: bool) -> Ranking:
    """Each cell takes the lowest score in it, so that any of them works as a threshold.

    Where no cell holds two different scores, nothing has been lost.
    """
    cells = tally.by("cell")
    low, high = -cells["minus_low"] + 0.0, cells["high"]
    keys = {name: tally[name] for name in ("group",) if name in tally.keys}
    keys["score"] = low[np.searchsorted(cells["cell"], tally["cell"])]
    keys["positive"] = tally["positive"]
    ranked = Tally(keys, tally.sums).by(*keys)
    return _CellRanking(ranked, is_float32, bool((low == high).all()), ends=np.union1d(low, high))


def _on_grid(
    source: Source,
    keys: Mapping[str, Expr],
    scores: Scores,
    positive: Expr,
    sums: Mapping[str, Expr] | None,
) -> Tally:
    """One scan, and a second only where the first finds that many rows share a few cells."""
    groups = len(source.reduce(keys)) if keys else 1
    levels = min((max(groups - 1, 0) // _GROUPS_AT_FULL_SIZE).bit_length(), _COARSEST)
    scores = replace(scores, grid=scores.grid.coarser(levels))
    tally = source.reduce({**keys, "cell": scores.cell, "positive": positive}, sums, scores.ends)
    part = _parts_of_crowded(tally, scores.values, _CELLS >> levels)
    if part is None:
        return tally
    finer = {**keys, "cell": lambda rows: scores.cell(rows) + part(rows), "positive": positive}
    return source.reduce(finer, sums, scores.ends)


def _parts_of_crowded(tally: Tally, values: Expr, budget: int) -> Expr | None:
    """A key that cuts each crowded cell into even parts, as many as its share of a class earns."""
    cells, classed = tally.by("cell"), tally.by("cell", "positive")
    side = classed["positive"].astype(np.intp)
    shares = np.zeros(len(cells))
    own = classed["weight"] / np.bincount(side, classed["weight"])[side]
    own *= classed["rows"] >= _FEWEST_CROWDED_ROWS
    np.maximum.at(shares, np.searchsorted(cells["cell"], classed["cell"]), own)
    low, parts = -cells["minus_low"], np.ceil(shares * budget)
    with np.errstate(invalid="ignore", over="ignore"):
        width = cells["high"] - low
    crowded = (parts > 32) & (width > 0) & (width < _HUGE)
    if not crowded.any():
        return None
    low, width, parts = low[crowded], width[crowded], parts[crowded]

    def part(rows: Rows) -> Column:
        at = rows.bin(values(rows), low[1:])
        within = (values(rows) - rows.lookup(at, low)) / rows.lookup(at, width)
        return at * (budget + 2) + rows.floor(rows.clip(within, 0, 1) * rows.lookup(at, parts))

    return part
