"""Weighted quantiles."""

import numpy as np

from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array
from fourfold.engine.tally import all_ones


def quantiles(ranking: Ranking, shares: Array | list[float]) -> Array:
    """Weighted quantiles of the scores; halfway between two where a share falls exactly there."""
    weight = ranking.tally.sums["weight"]
    last = len(weight) - 1
    if all_ones(weight):
        wanted = np.asarray(shares) * len(weight)
        below, above = np.ceil(wanted).astype(np.intp) - 1, np.floor(wanted).astype(np.intp)
    else:
        running = np.cumsum(weight)
        wanted = np.asarray(shares) * running[-1]
        slack = 1e-13 * running[-1]
        below = np.searchsorted(running, wanted - slack)
        above = np.searchsorted(running, wanted + slack, side="right")
    lower, upper = ranking.scores[below.clip(0, last)], ranking.scores[above.clip(0, last)]
    middle: Array = np.where(lower == upper, lower, lower / 2 + upper / 2)
    return middle
