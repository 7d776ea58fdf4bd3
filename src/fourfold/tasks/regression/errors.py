"""The sums of a regression's errors, and the constants that it has to beat."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.partial import NOT_SAVED, has_sums
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key, Query, distribution, totals
from fourfold.measures import losses
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.estimates import estimates, mean_estimates, over_units, share_estimates
from fourfold.measures.evaluator import MeanFamily
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ErrorMetric, ErrorSum, MetricSpec, Predicted
from fourfold.spec.options import Amount
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife, widest

# For normal errors: MAE over RMSE, and its standard error times the root of the rows (Geary 1935).
_GEARY, _GEARY_ERROR = 0.7979, 0.2123
# Normal errors fall so many standard errors below that in about one sample of twenty-five.
_HEAVY = 1.75
_SMALL_COUNT = 5
# These only subtract the truth from the prediction, so a plain number will do for a constant one.
_OF_THE_ERROR = (means.ABSOLUTE, means.RELATIVE, means.BEYOND)


@dataclass(frozen=True, eq=False)
class Truth:
    """The distribution of the true values, and the constants that a model has to beat."""

    values: Ranking
    mean: float
    median: float
    cheapest: float
    """The constant that costs least at flat prices for over and under; else the median."""


def truth_of(context: Context) -> Truth:
    return context.source.once(("truth", context.options.costs), lambda: _truth_of(context))


def _truth_of(context: Context) -> Truth:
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


def miss_size(prediction: Expr) -> Expr:
    """Each row's absolute error."""
    return lambda rows: losses.absolute_error(rows, rows["truth"], prediction(rows))


def error_term(one: ErrorSum, prediction: Expr, centre: float, tolerance: Amount | None) -> Expr:
    """What each row adds to one sum."""
    return lambda rows: one.of_row(
        rows, Predicted(rows["truth"], prediction(rows), centre, tolerance)
    )


def error_sums(
    context: Context, prediction: Expr, centre: float, sums: Iterable[ErrorSum]
) -> dict[str, Expr]:
    """The terms of these sums, for these predictions."""
    tolerance = context.options.tolerance
    return {one.name: error_term(one, prediction, centre, tolerance) for one in sums}


def error_metrics(tolerance: Amount | None) -> list[ErrorMetric]:
    """Those that can be measured with this tolerance, or without one."""
    return [one for one in metrics_of(ErrorMetric) if tolerance or not one.needs_tolerance]


def sums_of(metrics: Iterable[ErrorMetric]) -> list[ErrorSum]:
    """Each sum that these metrics read, once."""
    return list(dict.fromkeys(one for metric in metrics for one in metric.sums))


class ErrorMetrics(MeanFamily):
    """Functions of sums of a regression's errors. The baseline is one constant for all rows."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._allowed = error_metrics(context.options.tolerance)
        self._known = [
            one
            for one in self._allowed
            if has_sums(
                context.source, error_sums(context, context.predicted, 0.0, one.sums).values()
            )
        ]

    @property
    def metrics(self) -> Sequence[ErrorMetric]:
        return self._known

    @property
    def sums(self) -> Mapping[str, Expr]:
        context = self.context
        return error_sums(context, context.predicted, truth_of(context).mean, sums_of(self.metrics))

    def needs(self, groups: Key | None) -> Iterable[Query]:
        return [*super().needs(groups), Query([groups], self._baseline_sums())]

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context = self.context
        per_unit = [self.unit_sums(units, groups) for units in context.units]
        sums = over_units(per_unit[0])
        constant, heavy = self._baselines(groups, sums), _heavy_tailed(context, per_unit)
        result: dict[str, list[Estimate]] = {}
        for metric in metrics_of(ErrorMetric):
            if metric not in self.metrics:
                unknown = np.full(len(sums["rows"]), np.nan)
                why = NOT_SAVED if metric in self._allowed else None
                result[metric.name] = estimates(metric, unknown, undefined=why)
                continue
            if metric.root_of:
                result[metric.name] = list(map(_root, result[metric.root_of.name]))
                continue
            value, baseline = metric(sums), metric(constant)
            jackknives = [Jackknife.of(metric, each, each["rows"]) for each in per_unit]
            if metric.unit == "share":
                each = share_estimates(context, metric, value, jackknives, sums["rows"], baseline)
            else:
                each = mean_estimates(
                    context,
                    metric,
                    value,
                    jackknives,
                    baseline,
                    metric.range,
                    unseen=metric.unseen(value, sums["rows"]),
                    steady=heavy * metric.heavy_tail_dof,
                )
            result[metric.name] = each
        return result

    def heavy_tailed(self, groups: Key | None) -> Values:
        """For each group, whether large misses are clearly commoner than among normal errors."""
        per_unit = [self.unit_sums(units, groups) for units in self.context.units]
        return _heavy_tailed(self.context, per_unit)

    def _baseline_sums(self) -> dict[str, Expr]:
        """The baseline's sums that do not follow from those of the truth."""
        truth = truth_of(self.context)
        sums: dict[str, Expr] = {}
        for one in sums_of(self.metrics):
            if one.baseline and one not in (means.ERROR, means.SQUARED):
                value = truth.mean if one.baseline == "mean" else truth.median
                constant = always(value) if one in _OF_THE_ERROR else _as_column(value)
                sums |= error_sums(self.context, constant, truth.mean, [one])
        return sums

    def _baselines(self, groups: Key | None, sums: Mapping[str, Array]) -> dict[str, Array]:
        own = totals(self.context.source, self._baseline_sums(), group=groups)
        # Exactly zero for all the rows together, whatever rounding the mean has.
        error = -sums["centred"] if groups else 0 * sums["centred"]
        squared = sums["centred_squared"] - (0 if groups else sums["centred"] ** 2 / sums["weight"])
        return {**sums, **own, "error": error, "squared": squared}


def always(value: float) -> Expr:
    """The same prediction for every row."""
    return lambda rows: value


def _as_column(value: float) -> Expr:
    """The same, for a term that may apply a function to the prediction alone."""
    return lambda rows: rows["truth"] * 0 + value


def _heavy_tailed(context: Context, per_unit: Sequence[Mapping[str, Array]]) -> Values:
    """Geary's test, on the number of independent rows that the MAE shows these to be worth."""
    sums = over_units(per_unit[0])
    mae, rows = means.mae(sums), sums["rows"]
    if context.dependence or context.source.weighted:
        jackknives = [Jackknife.of(means.mae, each, each["rows"]) for each in per_unit]
        spread = np.maximum(means.mse(sums) - mae**2, 0)  # rounding, for equal misses
        rows = np.fmin(ratio(spread, widest(jackknives, context.level).variance), rows)
    return (_GEARY - ratio(mae, means.rmse(sums))) * np.sqrt(rows) > _HEAVY * _GEARY_ERROR


def _root(squared: Estimate) -> Estimate:
    roots = {name: getattr(squared, name) ** 0.5 for name in ("value", "low", "high", "baseline")}
    return replace(squared, **roots)
