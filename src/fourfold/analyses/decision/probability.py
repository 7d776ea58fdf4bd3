"""From a score to the chance of a positive, for weighing each row's prices."""

from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.grid import ThresholdGrid
from fourfold.analyses.decision.result import Probability
from fourfold.analyses.decision.rules import on_axis
from fourfold.analyses.decision.smoothing import TOLERANCE, rows_per_weight
from fourfold.engine.rows import NO_COLUMNS, Array
from fourfold.measures.context import Context
from fourfold.stats.logistic import LogisticModel, log_loss_at

# Half the 95% point of a chi-square with the map's two degrees of freedom.
_CONTRADICTED = 3.0
# So that one claim of certainty, right or wrong, does not set the slope.
_NEARLY_CERTAIN = 1e-12


def probability_of(context: Context, grid: ThresholdGrid) -> Probability:
    """The map from score to probability: Platt scaling, on the axis that fits best.

    A probability is taken as it is, unless a likelihood-ratio test rejects it.
    """
    scores = np.concatenate([grid.cells.low, grid.cells.high])
    if context.model.probabilities:
        inside = np.append(scores[(scores > 0) & (scores < 1)], 0.5)
        low = inside.min() / 2 if scores.min() == 0 else 0.0
        high = (1 + inside.max()) / 2 if scores.max() == 1 else 1.0
        ends = max(float(low), _NEARLY_CERTAIN), min(float(high), 1 - _NEARLY_CERTAIN)
        fitted, gain = _fit(grid, Probability("logit", low=ends[0], high=ends[1]))
        return (
            fitted
            if gain - _likelihood(grid, _places(grid, fitted)) > _CONTRADICTED
            else Probability()
        )
    finite = scores[np.isfinite(scores)].tolist() or [0.0]
    maps = [Probability("linear", low=min(finite), high=max(finite))]
    if min(finite) >= 0 < max(finite):
        maps.append(replace(maps[0], axis="log", low=min(filter(None, finite))))
    return max((_fit(grid, one) for one in maps), key=lambda fit: fit[1])[0]


def base_rate_of(grid: ThresholdGrid) -> Probability:
    """The map that gives every row the share of positives."""
    negatives, positives = np.maximum(grid.cells.sums["weight"].sum(-1), 1e-300)
    return Probability("linear", float(np.log(positives) - np.log(negatives)), 0.0, 0.0, 0.0)


def _places(grid: ThresholdGrid, probability: Probability) -> Array:
    """The middle of each bin, on the map's axis."""
    low, high = (on_axis(probability, NO_COLUMNS, end) for end in (grid.cells.low, grid.cells.high))
    places: Array = low / 2 + high / 2
    return places


def _offset(grid: ThresholdGrid) -> float:
    """What counting each class by its effective rows adds to the log-odds."""
    return float(np.diff(np.log(rows_per_weight(grid)[:, 0]))[0])


def _likelihood(grid: ThresholdGrid, odds: Array) -> float:
    """The log-likelihood of these log-odds for the bins."""
    return -log_loss_at(odds + _offset(grid), grid.cells.sums["weight"] * rows_per_weight(grid))


def _fit(grid: ThresholdGrid, probability: Probability) -> tuple[Probability, float]:
    """The map along this axis, and its log-likelihood."""
    places, classes = _places(grid, probability), grid.cells.sums["weight"] * rows_per_weight(grid)
    centre, scale = float(np.median(places)), float(np.ptp(places)) or 1.0
    basis = np.column_stack([np.ones(len(places)), (places - centre) / scale])
    model = LogisticModel(basis, precision=np.array([1e-4, 1e-6]))
    [fitted] = model.fit(classes, np.zeros((1, 2)), TOLERANCE).coefficients
    slope = float(fitted[1]) / scale
    intercept = float(fitted[0]) - slope * centre - _offset(grid)
    line = replace(probability, intercept=intercept, slope=slope)
    return line, _likelihood(grid, intercept + slope * places)
