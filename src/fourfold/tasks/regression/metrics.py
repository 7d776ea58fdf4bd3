"""The metrics of a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.grid import STEPS_PER_UNIT
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Units, codes, distribution, sums_by_unit, totals
from fourfold.measures.catalog import means
from fourfold.measures.catalog.quantiles import max_error, median_absolute_error
from fourfold.measures.context import Context
from fourfold.measures.estimates import (
    ONE_DOMINATES,
    GroupMetrics,
    by_group,
    cost_estimates,
    cost_jackknife,
    estimates,
    in_order,
    mean_estimates,
    share_estimates,
)
from fourfold.measures.pricing import miss_cost
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.spec.costs import Costs
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import t_for, z_for
from fourfold.stats.jackknife import UNBOUNDED, Jackknife, widest
from fourfold.tasks.regression.diagnostics import explain_misses
from fourfold.tasks.regression.errors import (
    MEAN_METRICS,
    Truth,
    deciding_metric,
    error_sums,
    heavy_tailed,
    miss_size,
    predicted,
    steady_dof,
    truth_of,
    unseen_miss,
)

_LIMITS = {"bias": UNBOUNDED, "r2": (-np.inf, 1.0)}


def describe(context: Context) -> dict[str, Any]:
    truth = truth_of(context)
    [measured], heavy = _measure(context, None, truth)
    misses = distribution(context.source, miss_size(predicted(context)))
    metrics = {**measured.metrics, "median_absolute_error": _median(context, truth, misses)}
    explained = explain_misses(context, truth, metrics, heavy)
    return {"headline": deciding_metric(truth).name, "metrics": metrics, **explained}


def measure(context: Context, groups: Key | None = None) -> list[GroupMetrics]:
    return _measure(context, groups, truth_of(context))[0]


def jackknives(context: Context, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    sums = sums_by_unit(
        context.source,
        units,
        error_sums(context, predicted(context), truth_of(context).mean),
        group=groups,
    )
    found = {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in _metrics(context)}
    if context.options.costs:
        found["cost"] = cost_jackknife(
            context, miss_cost(context.options.costs, predicted(context)), units, groups
        )
    if groups is None:
        misses = distribution(context.source, miss_size(predicted(context)))
        # The median moves with the share of rows above it, by the slope of the quantiles there.
        reach = min(z_for(context.level) / 2 / np.sqrt(context.sample.rows), 0.5)
        low, middle, high = quantiles(misses, [0.5 - reach, 0.5, 0.5 + reach])
        found["median_absolute_error"] = _share_above(context, middle, units).scaled(
            (high - low) / (2 * reach)
        )
    return found


def weaknesses(context: Context) -> dict[str, tuple[Expr, Expr | None]]:
    return {"mae": (miss_size(predicted(context)), None)}


def _metrics(context: Context) -> Sequence[MetricSpec]:
    return [*MEAN_METRICS, means.beyond_tolerance] if context.options.tolerance else MEAN_METRICS


def _measure(
    context: Context, groups: Key | None, truth: Truth
) -> tuple[list[GroupMetrics], Values]:
    """Each group's metrics, and whether its errors are heavy-tailed."""
    wanted = error_sums(context, predicted(context), truth.mean)
    per_unit = [
        sums_by_unit(context.source, units, wanted, group=groups) for units in context.units
    ]
    sums = {name: each.sum(0) for name, each in per_unit[0].items()}
    idle = _baselines(context, groups, truth, sums)
    heavy = heavy_tailed(means.mae(sums), means.rmse(sums), _worth(context, per_unit))
    found = {}
    for metric in _metrics(context):
        value, baseline = metric(sums), metric(idle)
        moves = [Jackknife.of(metric, each, each["rows"]) for each in per_unit]
        if metric is means.beyond_tolerance:
            found[metric.name] = share_estimates(
                context, metric, value, moves, sums["rows"], baseline
            )
        else:
            limits = _LIMITS.get(metric.name, (0.0, np.inf))
            found[metric.name] = mean_estimates(
                context,
                metric,
                value,
                moves,
                baseline,
                limits,
                unseen=unseen_miss(metric, value, sums["rows"]),
                steady=steady_dof(metric, heavy),
            )
    found["rmse"] = [_root(estimate) for estimate in found["mse"]]
    if not context.options.tolerance:
        found["beyond_tolerance"] = estimates(
            means.beyond_tolerance, np.full(len(sums["rows"]), np.nan)
        )
    found["max_error"] = _largest(context, groups, truth)
    if costs := context.options.costs:
        found["cost"] = _cost(context, costs, groups, truth, heavy)
    return by_group(sums["rows"], found), heavy


def _worth(context: Context, per_unit: Sequence[Mapping[str, Array]]) -> Values:
    """How many independent, unweighted rows these are worth, judged by the MAE."""
    sums = {name: each.sum(0) for name, each in per_unit[0].items()}
    if not (context.dependence or context.source.weighted):
        return sums["rows"]
    moves = [Jackknife.of(means.mae, each, each["rows"]) for each in per_unit]
    variance = widest(moves, context.level).variance
    spread = np.maximum(means.mse(sums) - means.mae(sums) ** 2, 0)  # rounding, for equal misses
    return np.fmin(ratio(spread, variance), sums["rows"])


def _cost(
    context: Context, costs: Costs, groups: Key | None, truth: Truth, heavy: Values
) -> list[Estimate]:
    constant = miss_cost(costs, lambda rows: truth.cheapest)
    idle = totals(context.source, {"cost": constant}, group=groups)["cost"]
    limits = UNBOUNDED if costs.per_row or min(costs.over, costs.under) < 0 else (0.0, np.inf)
    steady = np.maximum(steady_dof(means.cost, heavy), ONE_DOMINATES if costs.per_row else 0)
    return cost_estimates(
        context, miss_cost(costs, predicted(context)), groups, idle, limits, steady=steady
    )


def _baselines(
    context: Context, groups: Key | None, truth: Truth, sums: Mapping[str, Array]
) -> dict[str, Array]:
    """The sums of predicting the mean of all rows; for the absolute error, their median."""
    wanted = error_sums(context, lambda rows: truth.mean, truth.mean)
    own: dict[str, Expr] = {name: wanted[name] for name in ("relative", "beyond") if name in wanted}
    own["absolute"] = miss_size(lambda rows: truth.median)
    # Exactly zero for all the rows together, whatever rounding the mean has.
    error = -sums["centred"] if groups else 0 * sums["centred"]
    squared = sums["centred_squared"] - (0 if groups else sums["centred"] ** 2 / sums["weight"])
    return {**sums, **totals(context.source, own, group=groups), "error": error, "squared": squared}


def _root(squared: Estimate) -> Estimate:
    roots = {name: getattr(squared, name) ** 0.5 for name in ("value", "low", "high", "baseline")}
    return replace(squared, **roots)


def _largest(context: Context, groups: Key | None, truth: Truth) -> list[Estimate]:
    keys, sizes = codes(group=groups)
    most = {"own": miss_size(predicted(context)), "idle": miss_size(lambda rows: truth.mean)}
    tally = context.source.reduce(keys, maxima=most)
    found = np.full((2, 1, sizes["group"]), np.nan)
    found[:, 0, tally.keys.get("group", [0])] = tally["own"], tally["idle"]
    return estimates(max_error, max_error(found[0]), baselines=max_error(found[1]))


def _share_above(context: Context, size: float, units: Units) -> Jackknife:
    miss = miss_size(predicted(context))
    sums = sums_by_unit(
        context.source, units, {"beyond": lambda rows: rows.number(miss(rows) > size)}, group=None
    )
    return Jackknife.of(means.beyond_tolerance, sums, sums["rows"])


def _median(context: Context, truth: Truth, misses: Ranking) -> Estimate:
    """Woodruff's interval: that of the share of rows above the median, read off the quantiles."""
    value = float(median_absolute_error(misses))
    rows = misses.tally.total("weight") ** 2 / misses.tally.total("squares")
    reach = t_for(context.level, max(rows - 1, 1)) / 2 / np.sqrt(rows) + 0.5 / rows
    if context.dependence:
        moves = in_order(
            context, [_share_above(context, value, units) for units in context.dependence]
        )
        reach = np.maximum(reach, widest(moves, context.level).margin(context.level)[0])
    low, high = quantiles(misses, [0.5 - reach, 0.5 + reach]) if reach <= 0.5 else (np.nan, np.nan)
    idle = median_absolute_error(distribution(context.source, miss_size(lambda rows: truth.median)))
    [estimate] = estimates(
        median_absolute_error, value, (low, high), context.method("order statistics"), idle
    )
    return (
        estimate
        if misses.exact
        else replace(estimate, error_bound=(value + 1e-6) * 2 / STEPS_PER_UNIT)
    )


EVALUATOR = import_module(__name__)
