"""The sums of a regression's errors, and the constants that it has to beat."""

from dataclasses import dataclass
from numbers import Real

from fourfold.analysis.study import Study
from fourfold.analysis.units import distribution
from fourfold.formulas import means
from fourfold.formulas.ranking import quantiles
from fourfold.tally import losses
from fourfold.tally.ranking import Ranking
from fourfold.tally.rows import Column, Expr, Rows, column

MEAN_METRICS = (means.mae, means.mse, means.rmse, means.r2, means.bias, means.mape, means.wape)


@dataclass(frozen=True, eq=False)
class Truth:
    values: Ranking
    mean: float
    median: float
    cheapest: float
    """The constant that costs least at flat prices for over and under; else the median."""


def truth_of(study: Study) -> Truth:
    low, high = study.sample.truth_range
    centre = min(max(0.0, low), high)
    values = distribution(study.source, column("truth"), centre)
    # Summed as a distance from the median, so that it is exact near 1e9 and for a constant.
    median = float(quantiles(values, [0.5])[0])
    sums = study.source.reduce({}, {"offset": lambda rows: rows["truth"] - median})
    share, costs = 0.5, study.options.costs
    if costs and isinstance(costs.over, Real) and isinstance(costs.under, Real):
        over, under = max(float(costs.over), 0.0), max(float(costs.under), 0.0)
        share = under / (over + under) if over + under else 0.5
    mean = median + sums.total("offset") / sums.total("weight")
    return Truth(values, mean, median, float(quantiles(values, [share])[0]))


def predicted(study: Study) -> Expr:
    return column(str(study.model.prediction))


def miss_size(prediction: Expr) -> Expr:
    return lambda rows: losses.absolute_error(rows, rows["truth"], prediction(rows))


def error_sums(study: Study, prediction: Expr, centre: float) -> dict[str, Expr]:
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
    if tolerance := study.options.tolerance:

        def beyond(rows: Rows) -> Column:
            size = rows.abs(rows["truth"])
            allowed = size * tolerance.size if tolerance.share else tolerance.size
            # A miss of exactly the tolerance is within it, though 1.1 - 1.0 > 0.1 in floats.
            return rows.number(miss_size(prediction)(rows) > size * 1e-15 + allowed * (1 + 1e-15))

        sums["beyond"] = beyond
    return sums
