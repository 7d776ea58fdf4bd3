"""The metrics of a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.errors import (
    MEAN_METRICS,
    Truth,
    deciding_metric,
    error_sums,
    heavy_tailed,
    miss_size,
    predicted,
    steady_freedom,
    truth_of,
    unseen_miss,
)
from fourfold.analysis.measured import (
    ONE_DOMINATES,
    Measured,
    by_group,
    cost_estimates,
    cost_jackknife,
    estimates,
    in_order,
    mean_estimates,
    share_estimates,
)
from fourfold.analysis.misses import explain_misses
from fourfold.analysis.pricing import miss_cost
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, Units, codes, distribution, ledger, totals
from fourfold.formulas import means
from fourfold.formulas.errors import max_error, median_absolute_error
from fourfold.formulas.metric import Metric, ratio
from fourfold.formulas.ranking import quantiles
from fourfold.inputs.costs import Costs
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import Values
from fourfold.tally.grid import STEPS_PER_UNIT
from fourfold.tally.ranking import Ranking
from fourfold.tally.rows import Array, Expr
from fourfold.uncertainty.jackknife import UNBOUNDED, Jackknife, widest
from fourfold.uncertainty.quantiles import t_for, z_for

_LIMITS = {"bias": UNBOUNDED, "r2": (-np.inf, 1.0)}


def describe(study: Study) -> dict[str, Any]:
    truth = truth_of(study)
    [measured], heavy = _measure(study, None, truth)
    misses = distribution(study.source, miss_size(predicted(study)))
    metrics = {**measured.metrics, "median_absolute_error": _median(study, truth, misses)}
    explained = explain_misses(study, truth, metrics, heavy)
    return {"headline": deciding_metric(truth).name, "metrics": metrics, **explained}


def measure(study: Study, groups: Key | None = None) -> list[Measured]:
    return _measure(study, groups, truth_of(study))[0]


def jackknives(study: Study, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    sums = ledger(
        study.source, units, error_sums(study, predicted(study), truth_of(study).mean), group=groups
    )
    found = {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in _metrics(study)}
    if study.options.costs:
        found["cost"] = cost_jackknife(
            study, miss_cost(study.options.costs, predicted(study)), units, groups
        )
    if groups is None:
        misses = distribution(study.source, miss_size(predicted(study)))
        # The median moves with the share of rows above it, by the slope of the quantiles there.
        reach = min(z_for(study.level) / 2 / np.sqrt(study.sample.rows), 0.5)
        low, middle, high = quantiles(misses, [0.5 - reach, 0.5, 0.5 + reach])
        found["median_absolute_error"] = _share_above(study, middle, units).scaled(
            (high - low) / (2 * reach)
        )
    return found


def weaknesses(study: Study) -> dict[str, tuple[Expr, Expr | None]]:
    return {"mae": (miss_size(predicted(study)), None)}


def _metrics(study: Study) -> Sequence[Metric]:
    return [*MEAN_METRICS, means.beyond_tolerance] if study.options.tolerance else MEAN_METRICS


def _measure(study: Study, groups: Key | None, truth: Truth) -> tuple[list[Measured], Values]:
    """Each group's metrics, and whether its errors are heavy-tailed."""
    wanted = error_sums(study, predicted(study), truth.mean)
    ledgers = [ledger(study.source, units, wanted, group=groups) for units in study.units]
    sums = {name: each.sum(0) for name, each in ledgers[0].items()}
    idle = _baselines(study, groups, truth, sums)
    heavy = heavy_tailed(means.mae(sums), means.rmse(sums), _worth(study, ledgers))
    found = {}
    for metric in _metrics(study):
        value, baseline = metric(sums), metric(idle)
        moves = [Jackknife.of(metric, each, each["rows"]) for each in ledgers]
        if metric is means.beyond_tolerance:
            found[metric.name] = share_estimates(
                study, metric, value, moves, sums["rows"], baseline
            )
        else:
            limits = _LIMITS.get(metric.name, (0.0, np.inf))
            found[metric.name] = mean_estimates(
                study,
                metric,
                value,
                moves,
                baseline,
                limits,
                unseen=unseen_miss(metric, value, sums["rows"]),
                steady=steady_freedom(metric, heavy),
            )
    found["rmse"] = [_root(estimate) for estimate in found["mse"]]
    if not study.options.tolerance:
        found["beyond_tolerance"] = estimates(
            means.beyond_tolerance, np.full(len(sums["rows"]), np.nan)
        )
    found["max_error"] = _largest(study, groups, truth)
    if costs := study.options.costs:
        found["cost"] = _cost(study, costs, groups, truth, heavy)
    return by_group(sums["rows"], found), heavy


def _worth(study: Study, ledgers: Sequence[Mapping[str, Array]]) -> Values:
    """How many independent, unweighted rows these are worth, judged by the MAE."""
    sums = {name: each.sum(0) for name, each in ledgers[0].items()}
    if not (study.dependence or study.source.weighted):
        return sums["rows"]
    moves = [Jackknife.of(means.mae, each, each["rows"]) for each in ledgers]
    variance = widest(moves, study.level).variance
    spread = np.maximum(means.mse(sums) - means.mae(sums) ** 2, 0)  # rounding, for equal misses
    return np.fmin(ratio(spread, variance), sums["rows"])


def _cost(
    study: Study, costs: Costs, groups: Key | None, truth: Truth, heavy: Values
) -> list[Estimate]:
    constant = miss_cost(costs, lambda rows: truth.cheapest)
    idle = totals(study.source, {"cost": constant}, group=groups)["cost"]
    limits = UNBOUNDED if costs.per_row or min(costs.over, costs.under) < 0 else (0.0, np.inf)
    steady = np.maximum(steady_freedom(means.cost, heavy), ONE_DOMINATES if costs.per_row else 0)
    return cost_estimates(
        study, miss_cost(costs, predicted(study)), groups, idle, limits, steady=steady
    )


def _baselines(
    study: Study, groups: Key | None, truth: Truth, sums: Mapping[str, Array]
) -> dict[str, Array]:
    """The sums of predicting the mean of all rows; for the absolute error, their median."""
    wanted = error_sums(study, lambda rows: truth.mean, truth.mean)
    own: dict[str, Expr] = {name: wanted[name] for name in ("relative", "beyond") if name in wanted}
    own["absolute"] = miss_size(lambda rows: truth.median)
    # Exactly zero for all the rows together, whatever rounding the mean has.
    error = -sums["centred"] if groups else 0 * sums["centred"]
    squared = sums["centred_squared"] - (0 if groups else sums["centred"] ** 2 / sums["weight"])
    return {**sums, **totals(study.source, own, group=groups), "error": error, "squared": squared}


def _root(squared: Estimate) -> Estimate:
    roots = {name: getattr(squared, name) ** 0.5 for name in ("value", "low", "high", "baseline")}
    return replace(squared, **roots)


def _largest(study: Study, groups: Key | None, truth: Truth) -> list[Estimate]:
    keys, sizes = codes(group=groups)
    most = {"own": miss_size(predicted(study)), "idle": miss_size(lambda rows: truth.mean)}
    tally = study.source.reduce(keys, most=most)
    found = np.full((2, 1, sizes["group"]), np.nan)
    found[:, 0, tally.keys.get("group", [0])] = tally["own"], tally["idle"]
    return estimates(max_error, max_error(found[0]), baselines=max_error(found[1]))


def _share_above(study: Study, size: float, units: Units) -> Jackknife:
    miss = miss_size(predicted(study))
    sums = ledger(
        study.source, units, {"beyond": lambda rows: rows.number(miss(rows) > size)}, group=None
    )
    return Jackknife.of(means.beyond_tolerance, sums, sums["rows"])


def _median(study: Study, truth: Truth, misses: Ranking) -> Estimate:
    """Woodruff's interval: that of the share of rows above the median, read off the quantiles."""
    value = float(median_absolute_error(misses))
    rows = misses.tally.total("weight") ** 2 / misses.tally.total("squares")
    reach = t_for(study.level, max(rows - 1, 1)) / 2 / np.sqrt(rows) + 0.5 / rows
    if study.dependence:
        moves = in_order(study, [_share_above(study, value, units) for units in study.dependence])
        reach = np.maximum(reach, widest(moves, study.level).margin(study.level)[0])
    low, high = quantiles(misses, [0.5 - reach, 0.5 + reach]) if reach <= 0.5 else (np.nan, np.nan)
    idle = median_absolute_error(distribution(study.source, miss_size(lambda rows: truth.median)))
    [estimate] = estimates(
        median_absolute_error, value, (low, high), study.method("order statistics"), idle
    )
    return (
        estimate
        if misses.exact
        else replace(estimate, error_bound=(value + 1e-6) * 2 / STEPS_PER_UNIT)
    )
