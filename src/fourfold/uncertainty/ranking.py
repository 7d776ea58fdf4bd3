"""Intervals for ROC-AUC and average precision, which hold with few positives.

Each is the union of two. One is a t interval on the log-odds scale, with the variance that the
rows show. With few positives that variance is often far too small, so the other is a score
interval on the variance of a typical curve, which gives way to the rows' own as they grow in number.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fourfold.formulas.metric import ratio
from fourfold.tally.ranking import Cells, from_top
from fourfold.tally.rows import Array
from fourfold.uncertainty.quantiles import t_for, z_for

# With this many rows in the smaller class, the typical and the observed variance count equally.
_TRUST = 30

METHODS = {
    "roc_auc": "DeLong on the log-odds scale, widened by a score interval",
    "average_precision": "delta method on the log-odds scale, widened by a score interval",
}


@dataclass(frozen=True)
class Scatter:
    """The variance of a ranking metric over independent rows, and how many rows that rests on."""

    variance: float
    negatives: float
    positives: float


def auc_placements(weights: Array) -> Array:
    """For each class and cell: the share of the other class that its rows beat, less the AUC."""
    negatives, positives = shares = ratio(weights, weights.sum(-1, keepdims=True))
    placements = np.array(
        [from_top(positives) - positives / 2, np.cumsum(negatives) - negatives / 2]
    )
    centred: Array = placements - (placements[1] * shares[1]).sum()
    return centred


def auc_scatter(cells: Cells) -> Scatter:
    """DeLong's variance, with weights."""
    weights, squares = cells.sums["weight"], cells.sums["squares"]
    rows = _effective_rows(cells)
    parts = ratio((squares * auc_placements(weights) ** 2).sum(-1), weights.sum(-1) ** 2)
    return Scatter(float((parts * ratio(rows, rows - 1)).sum()), *rows.tolist())


def precision_scatter(cells: Cells) -> Scatter:
    """The variance of average precision, from how much one more row in each cell would move it."""
    positives = cells.sums["weight"][1]
    false_alarms, caught = from_top(cells.sums["weight"])
    flagged, total = caught + false_alarms, positives.sum()
    precision, reach = caught / flagged, positives / flagged**2
    value = ratio(positives @ precision, total)
    pulls = [-np.cumsum(reach * caught), precision - value + np.cumsum(reach * false_alarms)]
    rows = _effective_rows(cells)
    variance = ratio((cells.sums["squares"] * np.square(pulls)).sum(), total**2)
    return Scatter(float(variance * ratio(rows[1], rows[1] - 1)), *rows.tolist())


SCATTERS = {"roc_auc": auc_scatter, "average_precision": precision_scatter}


def ranking_bounds(
    name: str, value: float, scatter: Scatter, inflated: float, level: float
) -> tuple[float, float]:
    """NaN where a class has a single row, which says nothing of its spread."""
    negatives, positives = scatter.negatives, scatter.positives
    fewer = min(negatives, positives)
    if not (fewer > 1 + 1e-9 and math.isfinite(value + scatter.variance + inflated)):
        return math.nan, math.nan

    def typical(metric: float) -> float:
        if name == "average_precision":
            return metric * (1 - metric) / positives
        # Hanley and McNeil's variance, in Newcombe's symmetric form.
        shape = (1 - metric) / (2 - metric) + metric / (1 + metric)
        return (
            metric
            * (1 - metric)
            * (1 + ((negatives + positives) / 2 - 1) * shape)
            / (negatives * positives)
        )

    low = high = value
    scale = 1.0
    if 0 < value < 1:
        trust = fewer / (fewer + _TRUST)
        scale = 1 - trust + trust * scatter.variance / typical(value)
        error = math.sqrt(scatter.variance * inflated) / (value * (1 - value))
        odds = math.exp(min(float(t_for(level, fewer - 1)) * error, 500))
        low, high = value / (value + (1 - value) * odds), value / (value + (1 - value) / odds)
    allowed = z_for(level) ** 2 * scale * inflated

    def plausible(metric: float) -> bool:
        return (metric - value) ** 2 <= allowed * typical(metric)

    return min(low, _edge(plausible, value, 0.0)), max(high, _edge(plausible, value, 1.0))


def _edge(inside: Callable[[float], bool], start: float, end: float) -> float:
    for _ in range(32):
        middle = (start + end) / 2
        start, end = (middle, end) if inside(middle) else (start, middle)
    return start


def _effective_rows(cells: Cells) -> Array:
    """Kish's count, for each class."""
    rows: Array = ratio(cells.sums["weight"].sum(-1) ** 2, cells.sums["squares"].sum(-1))
    return rows
