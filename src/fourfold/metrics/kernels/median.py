"""A ranking that is exact about its median and nowhere else, which needs no full sort."""

import numpy as np

from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, blocks, sample_of
from fourfold.engine.tally import Tally, ones


def middle(values: Array, weight: Array | None) -> Ranking:
    """The values are finite floats, and may be reordered."""
    if weight is None:
        half = len(values) // 2
        values.partition(half)
        lower = values[half] if len(values) % 2 else values[:half].max()
        return _ranking(np.array([lower, values[half]]), ones(2))
    if len(values) > 20_000 and (narrowed := _narrowed(values, weight)) is not None:
        values, weight = narrowed
    order = values.argsort()
    return _ranking(values[order], weight[order])


def _ranking(values: Array, weight: Array) -> Ranking:
    return Ranking(Tally({"score": values}, {"rows": ones(len(values)), "weight": weight}))


def _narrowed(values: Array, weight: Array) -> tuple[Array, Array] | None:
    """The rows near a sample's median, and one entry for each tail; None if the sample misled."""
    count = int(len(values) ** (2 / 3))
    sample = sample_of(values, count)
    order = sample.argsort()
    running = sample_of(weight, count)[order].cumsum()
    margin = 3 / count**0.5
    low, high = sample[
        order[running.searchsorted(running[-1] * (0.5 + np.array([-margin, margin])))]
    ]
    tails, near = np.zeros(2), []
    for block in blocks(len(values)):
        below, above = values[block] < low, values[block] > high
        tails += [np.einsum("i,i->", side.astype(float), weight[block]) for side in (below, above)]
        near.append(np.flatnonzero(below == above) + block.start)
    rows = np.concatenate(near)
    weight = np.append(weight[rows], tails)
    if tails.max() > 0.4999 * weight.sum():
        return None
    return np.append(values[rows], [-np.inf, np.inf]), weight
