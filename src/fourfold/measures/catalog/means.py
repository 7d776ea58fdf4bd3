"""Metrics that are means of a loss for each row, or ratios of two such sums.

Each reads sums by name; `weight` is the total weight of the rows.
"""

from collections.abc import Mapping

import numpy as np

from fourfold.engine.counts import Values
from fourfold.measures.spec import metric
from fourfold.stats.arithmetic import ratio

Sums = Mapping[str, Values]

_NO_ROWS = "there are no rows"
_NO_PROBABILITIES = "the scores are not probabilities"


@metric("Brier score", better="lower", undefined_when=_NO_PROBABILITIES, unit="number")
def brier(sums: Sums) -> Values:
    """The mean squared difference between the probability and what happened."""
    return ratio(sums["squared"], sums["weight"])


@metric("Log loss", better="lower", undefined_when=_NO_PROBABILITIES, unit="number")
def log_loss(sums: Sums) -> Values:
    """The mean surprise at what happened."""
    return ratio(sums["surprise"], sums["weight"])


@metric("MAE", better="lower", undefined_when=_NO_ROWS, unit="target")
def mae(sums: Sums) -> Values:
    """The mean size of a miss."""
    return ratio(sums["absolute"], sums["weight"])


mse = brier.named("mse", "MSE", undefined_when=_NO_ROWS, unit="target")


@metric("RMSE", better="lower", undefined_when=_NO_ROWS, unit="target")
def rmse(sums: Sums) -> Values:
    """The root of the mean squared miss, which large misses dominate."""
    return np.sqrt(mse(sums))


@metric("R²", better="higher", undefined_when="the truth is constant", unit="number")
def r2(sums: Sums) -> Values:
    """The share of the truth's variance that the predictions remove.

    `centred` is the truth less any value near its mean, which keeps this exact near 1e9.
    """
    spread = sums["centred_squared"] - ratio(sums["centred"] ** 2, sums["weight"])
    constant = spread <= 1e-12 * sums["centred_squared"]
    return 1 - ratio(sums["squared"], np.where(constant, 0.0, spread))


@metric("Bias", better="neither", undefined_when=_NO_ROWS, unit="target")
def bias(sums: Sums) -> Values:
    """The mean of prediction - truth: above zero, the model runs high."""
    return ratio(sums["error"], sums["weight"])


@metric("MAPE", better="lower", undefined_when="a true value is zero", unit="number")
def mape(sums: Sums) -> Values:
    """The mean miss as a fraction of its own truth."""
    return ratio(sums["relative"], np.where(sums["zeros"] > 0, 0.0, sums["weight"]))


@metric("WAPE", better="lower", undefined_when="every true value is zero", unit="number")
def wape(sums: Sums) -> Values:
    """All misses as a fraction of all truth."""
    return ratio(sums["absolute"], sums["size"])


@metric("Mean grade", better="higher", undefined_when=_NO_ROWS, unit="number")
def mean_grade(sums: Sums) -> Values:
    """The mean of the grades; for pass and fail, the pass rate."""
    return ratio(sums["grade"], sums["weight"])


@metric("Beyond tolerance", better="lower", undefined_when="no tolerance was given")
def beyond_tolerance(sums: Sums) -> Values:
    """The share of rows that miss by more than the tolerance."""
    return ratio(sums["beyond"], sums["weight"])


@metric("Cost", better="lower", undefined_when="no prices were given", unit="money")
def cost(sums: Sums) -> Values:
    """The mean price of a row, times `scale`: the weight of the rows that the bill is for."""
    return ratio(sums["cost"], sums["weight"]) * sums["scale"]


TOP_K = {
    k: mean_grade.named(
        f"top_{k}_accuracy",
        f"Top-{k} accuracy",
        formula=lambda sums, k=k: ratio(sums[f"top_{k}"], sums["weight"]),
        unit="share",
    )
    for k in (2, 3, 5)
}
