"""Intervals for ROC-AUC and average precision, which hold with few positives.

Each is the union of two. One is a t interval on the log-odds scale, with the variance that the
rows show. With few positives that variance is often far too small, so the other is a score
interval on the variance of a typical curve, which gives way to the rows' own as they grow.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Cells, from_top
from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import ROWS_TO_TRUST, THIN_BIAS_HIGH, THIN_BIAS_LOW
from fourfold.stats.distributions import t_for, z_for
from fourfold.stats.jackknife import Bounds


@dataclass(frozen=True)
class RankingVariance:
    """The variance of a ranking metric over independent rows, and how many rows that rests on."""

    variance: Values
    negatives: Values
    positives: Values
    excess: Values = 0.0
    """How far the metric runs high in samples of this size."""
    skipped: Values = 0.0
    """How far it runs high besides, as each negative stands for more rows than a positive does."""


def auc_placements(weights: Array) -> Array:
    """For each class and cell: the share of the other class that its rows beat, less the AUC."""
    negatives, positives = shares = ratio(weights, weights.sum(-1, keepdims=True))
    placements = np.array([from_top(positives) - positives / 2, negatives.cumsum() - negatives / 2])
    centred: Array = placements - (placements[1] * shares[1]).sum()
    return centred


def auc_variance(cells: Cells) -> RankingVariance:
    """DeLong's variance, with weights."""
    weights, squares, rows = cells.sums["weight"], cells.sums["squares"], cells.effective_rows
    parts = ratio((squares * auc_placements(weights) ** 2).sum(-1), cells.totals[:, 0] ** 2)
    return RankingVariance(float((parts * ratio(rows, rows - 1)).sum()), *rows.tolist())


def precision_variance(cells: Cells) -> RankingVariance:
    """The variance of average precision, from how much one more row in each cell would move it."""
    positives = cells.sums["weight"][1]
    false_alarms, caught = cells.flagged
    flagged, total = caught + false_alarms, cells.totals[1, 0]
    precision, reach = caught / flagged, positives / flagged**2
    value = ratio(positives @ precision, total)
    pulls = [-(reach * caught).cumsum(), precision - value + (reach * false_alarms).cumsum()]
    rows = cells.effective_rows
    variance = ratio((cells.sums["squares"] * np.square(pulls)).sum(), total**2)
    variance *= ratio(rows[1], rows[1] - 1)
    return RankingVariance(
        float(variance), rows[0], rows[1], *_optimism(cells, false_alarms, caught)
    )


def _optimism(cells: Cells, false_alarms: Array, caught: Array) -> tuple[float, float]:
    """The two upward biases of average precision in a finite sample, to second order.

    Each positive counts itself among the caught; and where negatives are sampled thinly, the few
    that outrank the best positives are usually not in the sample.
    """
    totals = cells.totals[:, 0]
    negative, positive = np.fmax(ratio(cells.sums["squares"].sum(-1), totals), 0)
    shares, heavier = ratio(cells.sums["weight"][1], totals[1]), max(negative - positive, 0.0)
    own = positive * false_alarms / (caught + false_alarms) ** 2
    alarms = false_alarms + heavier / 2
    thin = heavier * caught * alarms / (caught + alarms) ** 3
    return float(shares @ own), float(shares @ thin)


def auc_bounds(value: Values, sampling: RankingVariance, deff: Values, level: float) -> Bounds:
    return _bounds(_typical_auc, value, sampling, deff, level)


def precision_bounds(
    value: Values, sampling: RankingVariance, deff: Values, level: float
) -> Bounds:
    return _bounds(_typical_precision, value, sampling, deff, level)


def _bounds(
    typical: Callable[[Values, RankingVariance], Values],
    value: Values,
    sampling: RankingVariance,
    deff: Values,
    level: float,
) -> Bounds:
    """The union of the two intervals; NaN where a class has a single row."""
    fewer = np.minimum(sampling.negatives, sampling.positives)
    with np.errstate(all="ignore"):
        inside = (value > 0) & (value < 1)
        trust = fewer / (fewer + ROWS_TO_TRUST)
        scale = 1 + trust * (ratio(sampling.variance, typical(value, sampling)) - 1)
        allowed = z_for(level) ** 2 * np.where(inside, scale, 1.0) * deff
        low, high = _edges(lambda at: (at - value) ** 2 <= allowed * typical(at, sampling), value)
        error = ratio(np.sqrt(sampling.variance * deff), value * (1 - value))
        odds = np.exp(t_for(level, fewer - 1) * error)
        low = np.fmin(low, value / (value + (1 - value) * odds))
        high = np.fmax(high, value / (value + (1 - value) / odds))
    low = np.maximum(low - THIN_BIAS_LOW * sampling.skipped, 0)
    high = high - THIN_BIAS_HIGH * sampling.skipped
    known = (fewer > 1 + 1e-9) & np.isfinite(value + sampling.variance + deff)
    return np.where(known, low, np.nan), np.where(known, high, np.nan)


def _typical_auc(auc: Values, sampling: RankingVariance) -> Values:
    """Hanley and McNeil's variance, in Newcombe's symmetric form."""
    negatives, positives = sampling.negatives, sampling.positives
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    pairs = negatives * positives
    return ratio(auc * (1 - auc) * (1 + ((negatives + positives) / 2 - 1) * shape), pairs)


def _typical_precision(precision: Values, sampling: RankingVariance) -> Values:
    return ratio(precision * (1 - precision), sampling.positives)


def _edges(plausible: Callable[[Array], Array], value: Values) -> Array:
    """The lowest and the highest plausible value between 0 and 1, by halving."""
    ends = np.array([value, value], dtype=float)
    step = np.array([-value, 1 - value])
    for _ in range(26):
        step = step / 2
        ends += step * plausible(ends + step)
    return ends
