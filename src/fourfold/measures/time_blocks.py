"""Blocks of time as jackknife units, stratified where an incident lies at another level."""

from dataclasses import dataclass

import numpy as np

from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Column, Rows
from fourfold.engine.units import ROWS, Key, Units, even_edges
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import TIME_BLOCKS

_FEWEST_BLOCKS = 8
_SHORT_BLOCKS = 4 * TIME_BLOCKS


@dataclass(frozen=True)
class Incident:
    """It begins between `onset` and `start`, and ends between `end` and `recovery`.

    A time is infinite where the incident reaches past the first or the last row. A brief
    one has no middle: its `start` is its `end`.
    """

    onset: float
    start: float
    end: float
    recovery: float


def time_blocks(times: Ranking) -> Units | None:
    """Consecutive blocks of time; None where there are too few distinct times to compare."""
    edges = even_edges(times, TIME_BLOCKS)
    if len(edges) + 1 < _FEWEST_BLOCKS:
        return None
    return Units(lambda rows: rows.bin(rows["time"], edges), len(edges) + 1, "stretches of time")


def time_units(times: Ranking, incident: Incident | None) -> Units | None:
    """Consecutive blocks of time; None where there are too few distinct times.

    With an incident the jackknife is stratified: each unit is one block of the steady time and
    an equal part of the incident, so that leaving it out keeps their mix.
    """
    if (plain := time_blocks(times)) is None:
        return None
    if incident and (stratified := _stratified(times, incident)):
        return Units(stratified.code, stratified.size, plain.name)
    edges = _block_edges(times)
    return Units(lambda rows: rows.bin(rows["time"], edges), len(edges) + 1, plain.name)


def _block_edges(times: Ranking) -> Array:
    """Short blocks where the times allow, which a jackknife merges into long ones."""
    short = even_edges(times, _SHORT_BLOCKS)
    return short if len(short) + 1 >= _SHORT_BLOCKS / 2 else even_edges(times, TIME_BLOCKS)


def _stratified(times: Ranking, incident: Incident) -> Key | None:
    """Each range of time is dealt, by the rows' hash, over a run of units.

    A steady block has one unit to itself. The incident's parts follow each other through all the
    units, which keeps their autocorrelation. The rows around its ends go to every unit.
    """
    phases = np.array([incident.onset, incident.start, incident.end, incident.recovery])
    phase = phases.searchsorted(times.scores, side="right")
    steady, inside = (
        Ranking(times.tally.take(np.flatnonzero(kept))) for kept in (phase % 4 == 0, phase == 2)
    )
    if not len(steady.tally) or len(steady.tally) == len(times.tally):
        return None  # these are other rows than those that it was found in
    outer = _block_edges(steady)
    inner = even_edges(inside, TIME_BLOCKS) if len(inside.tally) else np.empty(0)
    edges = np.unique(np.concatenate([phases[np.isfinite(phases)], outer, inner]))
    starts, count = np.append(-np.inf, edges), len(outer) + 1
    phase = phases.searchsorted(starts, side="right")
    weight = np.bincount(
        edges.searchsorted(inside.scores, side="right"), inside.tally["weight"], len(starts)
    )
    share = count * np.nan_to_num(ratio(weight, weight.sum()))
    cases = [phase % 4 == 0, phase == 2]
    first = np.select(cases, [outer.searchsorted(starts, side="right"), share.cumsum() - share], 0)
    run = np.select(cases, [1, share], count)

    def code(rows: Rows) -> Column:
        part, along = rows.bin(rows["time"], edges), (rows.number(rows["unit"]) + 0.5) / ROWS.size
        return rows.floor(rows.lookup(part, first) + rows.lookup(part, run) * along)

    return Key(code, count)
