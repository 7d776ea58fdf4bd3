"""The chance of a positive on each bin, and what flagging the bin saves, smoothed.

The log-odds follow a broken line in the normal scores of the ranks, with a penalty on each bend.
Few positives leave it nearly straight, which gives a logistic fit's steadiness; many let it
follow any shape, where a logistic fit would stay wrong. Only ranks enter, so any rising
transform of the scores gives the same rule.
"""

from dataclasses import dataclass

import numpy as np

from fourfold.analyses.decision.grid import ThresholdGrid
from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio
from fourfold.stats.logistic import LogisticModel, from_log_odds

TOLERANCE = 0.05
"""Of a fit's Newton decrement: its last step is under a quarter of a standard error."""

_KNOT_STEP = 0.3
# The prior standard deviation of the slope.
_SLOPE = 10.0
# The curves to choose from. Each has the prior standard deviations of the slope's drift over one
# unit of the axis and of a jump, then how much likelier the data must find it, as a logarithm.
_CURVES = np.array([(0.5, 1e-3, 0), (1.5, 1e-3, 1), (5, 1e-3, 2), (25, 1e-3, 3), (1, 10, 9)])
# The prior standard deviation of one bin's own log-odds, which only a great many rows can show.
# One value that many rows share is likelier to stand apart than a range of values is.
_ROUGHNESS, _TIED_ROUGHNESS = 0.02, 0.1
_PRICE_BANDWIDTH = 0.6


def rows_per_weight(grid: ThresholdGrid) -> Array:
    """For each class, how many independent rows one unit of weight is worth, as a column."""
    sums = grid.cells.sums
    worth: Array = np.nan_to_num(ratio(sums["weight"].sum(-1), sums["squares"].sum(-1)), nan=1)
    return worth[:, None]


def _separated(classes: Array) -> Array:
    """Whether every positive is above every negative, which no curve can improve on."""
    positives_so_far = np.cumsum(classes[:, 1], -1)
    apart: Array = ~(positives_so_far * classes[:, 0]).any(-1, keepdims=True)
    return apart


@dataclass(frozen=True, eq=False)
class Smoother:
    """A penalised logistic spline over a grid's bins, ready to be refitted to parts of the rows."""

    grid: ThresholdGrid
    model: LogisticModel
    coefficients: Array

    @classmethod
    def of(cls, grid: ThresholdGrid, jump: float | None = None) -> "Smoother":
        """The curve under which the data are likeliest; one of them may jump at this threshold."""
        axis, classes = grid.axis, grid.cells.sums["weight"] * rows_per_weight(grid)
        knots = np.arange(axis[0] + _KNOT_STEP / 2, axis[-1], _KNOT_STEP)
        centre = np.average(axis, weights=classes[classes.sum(-1).argmin()] + 1e-9)
        # Each bend opens away from the rarer class, so the slope's prior is about the slope there.
        bends = np.maximum((axis[:, None] - knots) * np.where(knots > centre, 1, -1), 0)
        above = grid.flags(grid.cut_at(jump))
        basis = np.column_stack([np.ones(len(axis)), axis - centre, above, bends])
        precision = np.array(
            [
                [1e-3, _SLOPE**-2, step**-2, *[drift**-2 / _KNOT_STEP] * len(knots)]
                for drift, step, _ in _CURVES
            ]
        )
        start = np.zeros(precision.shape)
        start[:, 0] = np.log((classes[1].sum() + 0.5) / (classes[0].sum() + 0.5))
        model = LogisticModel(basis, precision)
        solution = model.fit(classes, start, TOLERANCE)
        fitted, curvature = solution.coefficients, solution.curvature
        volume = np.log(precision).sum(-1) - np.linalg.slogdet(curvature)[1]
        likelihood = model.log_posterior(fitted, classes) + volume / 2
        best = int(np.argmax(likelihood - _CURVES[:, -1]))
        return cls(grid, LogisticModel(basis, precision[best]), fitted[best])

    def weights(self, weight: Array) -> Array:
        """From each replicate's weight by class and bin, what the smooth curve expects there."""
        cells, worth = self.grid.cells, rows_per_weight(self.grid)
        classes = weight * worth
        start = np.broadcast_to(self.coefficients, (len(weight), len(self.coefficients)))
        fitted = self.model.fit(classes, start, TOLERANCE).coefficients
        chances = from_log_odds(self.model.log_odds(fitted))
        rows = classes.sum(-2)
        roughness = np.where(cells.low == cells.high, _TIED_ROUGHNESS, _ROUGHNESS)
        firmness = rows * chances * (1 - chances) * roughness**2
        trust = np.where(_separated(classes) & (rows > 0), 1, firmness / (1 + firmness))
        chances += trust * (classes[:, 1] / np.maximum(rows, 1e-300) - chances)
        # A bin keeps the weight that all the rows give it, which no label decides.
        whole = (cells.sums["weight"] * worth).sum(0)
        expected: Array = np.stack([1 - chances, chances], -2) * whole / worth
        return expected

    def mean_price(self, total: Array, weight: Array) -> Array:
        """A price per unit of weight on each bin, averaged over its neighbours of the class."""
        axis = self.grid.axis
        kernel = np.exp(-(((axis[:, None] - axis) / _PRICE_BANDWIDTH) ** 2) / 2)
        usual = np.nan_to_num(ratio(total.sum(-1, keepdims=True), weight.sum(-1, keepdims=True)))
        # Where a class has few rows nearby, its overall mean counts as much as ten of them.
        prior = 10 / rows_per_weight(self.grid)
        mean: Array = (total @ kernel + prior * usual) / (weight @ kernel + prior)
        return mean
