"""The sums of a regression's errors, and the constants that it has to beat."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.engine.rows import Column, Expr, Rows, column
from fourfold.engine.units import distribution
from fourfold.measures import losses
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.spec import MetricSpec
from fourfold.stats.arithmetic import ratio

MEAN_METRICS = (means.mae, means.mse, means.rmse, means.r2, means.bias, means.mape, means.wape)

# For normal errors: MAE over RMSE, and its standard error times the root of the rows (Geary 1935).
_GEARY, _GEARY_ERROR = 0.7979, 0.2123
# Normal errors fall so many standard errors below that in about one sample of twenty-five.
_HEAVY = 1.75
_SMALL_COUNT = 5


@dataclass(frozen=True, eq=False)
class Truth:
    values: Ranking
    mean: float
    median: float
    cheapest: float
    """The constant that costs least at flat prices for over and under; else the median."""


def truth_of(context: Context) -> Truth:
    values = ranked_between(context, column("truth"), *context.sample.truth_range)
    # Summed as a distance from the median, so that it is exact near 1e9 and for a constant.
    median = float(quantiles(values, [0.5])[0])
    sums = context.source.reduce({}, {"offset": lambda rows: rows["truth"] - median})
    share, costs = 0.5, context.options.costs
    if costs and isinstance(costs.over, Real) and isinstance(costs.under, Real):
        over, under = max(float(costs.over), 0.0), max(float(costs.under), 0.0)
        share = under / (over + under) if over + under else 0.5
    mean = median + sums.total("offset") / sums.total("weight")
    return Truth(values, mean, median, float(quantiles(values, [share])[0]))


def ranked_between(context: Context, values: Expr, low: float, high: float) -> Ranking:
    """The distribution of numbers in a known range; on a grid, finest at the end nearest zero."""
    return distribution(context.source, values, min(max(0.0, low), high))


def deciding_metric(truth: Truth) -> MetricSpec:
    """MAE, or RMSE for a non-negative truth that is half zeros or holds small counts.

    MAE is least at the median, which there is zero or a whole number far from the mean, so it
    ranks a model that predicts zero above the true mean.
    """
    values, weight = truth.values.scores, truth.values.tally["weight"]
    if values[0] < 0:
        return means.mae
    half_zeros = values[0] == 0 and weight[values == 0].sum() >= (0.5 - 1e-12) * weight.sum()
    counts = truth.median < _SMALL_COUNT and np.array_equal(values, np.floor(values))
    return means.rmse if half_zeros or counts else means.mae


def heavy_tailed(mae: Values, rmse: Values, rows: Values) -> Values:
    """Whether large misses are clearly commoner than among normal errors."""
    return (_GEARY - ratio(mae, rmse)) * np.sqrt(rows) > _HEAVY * _GEARY_ERROR


def steady_dof(metric: MetricSpec, heavy: Values) -> Values:
    """The freedom below which an interval is unreliable. Squares feel a heavy tail the most."""
    return np.where(heavy, 50.0 if metric in (means.mse, means.rmse, means.r2) else 15.0, 0.0)


def unseen_miss(metric: MetricSpec, value: Values, rows: Values) -> tuple[Values, Values]:
    """How far down and up one large miss would move a metric made of squares.

    It is a miss of three RMSEs, and of four in up to 50 rows, which often hide a heavy tail.
    """
    move = ratio(np.clip(ratio(800.0, rows), 8, 16), rows)
    if metric is means.r2:
        return move * (1 - value), 0.0
    return 0.0, move * value if metric is means.mse else 0.0


def predicted(context: Context) -> Expr:
    return column(str(context.model.prediction))


def miss_size(prediction: Expr) -> Expr:
    return lambda rows: losses.absolute_error(rows, rows["truth"], prediction(rows))


def error_sums(context: Context, prediction: Expr, centre: float) -> dict[str, Expr]:
    """Everything that the mean metrics of these predictions are made of."""
    sums: dict[str, Expr] = {
        "error": lambda rows: prediction(rows) - rows["truth"],
        "absolute": miss_size(prediction),
        "squared": lambda rows: losses.squared_error(rows, rows["truth"], prediction(rows)),
        "relative": lambda rows: losses.relative_error(rows, rows["truth"], prediction(rows)),
        "zeros": lambda rows: rows.number(rows["truth"] == 0),
        "size": lambda rows: rows.abs(rows["truth"]),
        "centred": lambda rows: rows["truth"] - centre,
        "centred_squared": lambda rows: losses.squared_error(rows, rows["truth"], centre),
    }
    if tolerance := context.options.tolerance:

        def beyond(rows: Rows) -> Column:
            size = rows.abs(rows["truth"])
            allowed = size * tolerance.size if tolerance.share else tolerance.size
            # A miss of exactly the tolerance is within it, though 1.1 - 1.0 > 0.1 in floats.
            return rows.number(miss_size(prediction)(rows) > size * 1e-15 + allowed * (1 + 1e-15))

        sums["beyond"] = beyond
    return sums
