"""Each arm's mean, and its difference from the control's, with intervals."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.commands.impact.experiment import Experiment
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import CLUSTERS, Key, sums_by_unit, totals
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import upper_tail
from fourfold.stats.jackknife import Bounds, Jackknife, Spread, design_effect
from fourfold.stats.proportions import combine, wilson

# Up to this skew a plain t interval keeps its cover, so only the excess lengthens it. That counts
# twice, since the samples that mislead are those that show the least of their skew.
_HARMLESS_SKEW = 0.1


@dataclass(frozen=True, eq=False)
class Differences:
    """The arms' means, and their differences from the control's.

    `rows` to `mean_bounds` are by arm, the control first; the rest by treated arm.
    """

    rows: Array
    sums: Array
    means: Array
    mean_bounds: Bounds
    bounds: Bounds
    p_values: Array
    method: str


def differences(experiment: Experiment, level: float) -> Differences:
    """By Newcombe's method for a yes/no outcome, and otherwise by Welch's or a jackknife t."""
    arms = Key(column("arm"), len(experiment.arms.labels))
    by_arm = totals(experiment.source, {"sum": column("outcome")}, arm=arms)
    rows, sums = by_arm["rows"], by_arm["sum"]
    means = sums / rows
    jackknives = _jackknives(experiment, arms, means) if experiment.clusters else None
    if experiment.event is not None:
        return Differences(rows, sums, means, *_proportions(rows, means, jackknives, level))
    if jackknives:
        each, between = (jackknife.spread() for jackknife in jackknives)
    else:
        each, between = _welch(experiment, arms, rows, means)
    gaps = means[1:] - means[0]
    mean_bounds, bounds = _t_bounds(each, means, level), _t_bounds(between, gaps, level)
    method = "jackknife t over clusters" if jackknives else "Welch's t"
    if (np.abs(between.skew) > _HARMLESS_SKEW).any():
        method += ", lengthened for skew"
    return Differences(rows, sums, means, mean_bounds, bounds, _p_values(gaps, between), method)


def _jackknives(experiment: Experiment, arms: Key, means: Array) -> tuple[Jackknife, Jackknife]:
    """Leave-one-cluster-out jackknives of the means, and of their differences.

    The second holds also where a cluster spans arms.
    """
    sums = sums_by_unit(experiment.source, CLUSTERS, {"centred": _centred(means, 1)}, arm=arms)
    rows = sums["rows"]
    each = Jackknife.of(lambda rest: ratio(rest["centred"], rest["rows"]), sums, rows)
    units = np.count_nonzero(rows[:, 1:] + rows[:, :1], axis=0)
    return each, Jackknife(each.shifts[:, 1:] - each.shifts[:, :1], units)


def _centred(means: Array, power: int) -> Expr:
    return lambda rows: (rows["outcome"] - rows.lookup(rows["arm"], means)) ** power


def _welch(experiment: Experiment, arms: Key, rows: Array, means: Array) -> tuple[Spread, Spread]:
    """The sampling spread of the means and of their differences, by Welch and Satterthwaite.

    A second scan, about the means, keeps the variance exact where outcomes lie far from zero.
    """
    sums = totals(
        experiment.source, {"square": _centred(means, 2), "cube": _centred(means, 3)}, arm=arms
    )
    variance = ratio(sums["square"], rows * (rows - 1))
    satterthwaite, both = ratio(variance**2, rows - 1), variance[1:] + variance[0]
    dof = np.nan_to_num(ratio(both**2, satterthwaite[1:] + satterthwaite[0]), nan=1)
    # A small arm often lacks the rare large outcomes, so it is also given the shape of all arms.
    own = sums["cube"] / rows**3
    shape = np.average(np.nan_to_num(ratio(own, variance**1.5)) * np.sqrt(rows), weights=rows)
    third_moments = np.stack([own, shape * variance**1.5 / np.sqrt(rows)])
    return (
        Spread(variance, _larger_skew(third_moments, variance), np.maximum(rows - 1, 1)),
        Spread(both, _larger_skew(third_moments[:, 1:] - third_moments[:, :1], both), dof),
    )


def _larger_skew(third_moments: Array, variance: Array) -> Array:
    first, second = np.nan_to_num(ratio(third_moments, variance**1.5))
    larger: Array = np.where(np.abs(first) >= np.abs(second), first, second)
    return larger


def _t_bounds(spread: Spread, values: Array, level: float) -> Bounds:
    """A t interval, lengthened for skew.

    There is none where nothing varies, since that is no evidence that nothing can.
    """
    excess = spread.skew - np.clip(spread.skew, -_HARMLESS_SKEW, _HARMLESS_SKEW)
    variance = np.where(spread.variance > 0, spread.variance, np.nan)
    return Spread(variance, 2 * excess, spread.dof).bounds(values, level)


def _p_values(gaps: Array, spread: Spread) -> Array:
    p_values: Array = 2 * upper_tail(ratio(np.abs(gaps), np.sqrt(spread.variance)), spread.dof)
    return p_values


def _proportions(
    rows: Array, rates: Array, jackknives: tuple[Jackknife, Jackknife] | None, level: float
) -> tuple[Bounds, Bounds, Array, str]:
    """Newcombe's interval and the pooled z test, on each arm's effective sample size."""
    gaps, inflation, method = (
        rates[1:] - rates[0],
        np.ones(len(rates) - 1),
        "Newcombe's hybrid score",
    )
    by_cluster = np.full(len(gaps), np.nan)
    if jackknives:
        each, between = (jackknife.spread() for jackknife in jackknives)
        deff = design_effect(jackknives[:1], rates * (1 - rates) / rows, level)
        # A rate of exactly 0 or 1 says nothing of dependence, so each cluster counts as one row.
        rows = np.where(np.isnan(deff), jackknives[0].units, rows / deff)
        inflation = ratio(between.variance, each.variance[1:] + each.variance[0])
        inflation = np.where(inflation > 0, inflation, 1)
        by_cluster, method = _p_values(gaps, between), f"{method}, widened for clusters"
    low, high = wilson(rates, rows, level)
    bounds = combine(_pairs(rates), (_pairs(low), _pairs(high)), np.array([1, -1]), inflation)
    pooled = _pairs(rates * rows).sum(-1) / _pairs(rows).sum(-1)
    variance = inflation * pooled * (1 - pooled) * _pairs(1 / rows).sum(-1)
    p_values = np.nan_to_num(_p_values(gaps, Spread(variance, 0, math.inf)), nan=1)
    return (low, high), bounds, np.fmax(p_values, by_cluster), method


def _pairs(values: Array) -> Array:
    """Each treated arm's value, then the control's, along the last axis."""
    return np.stack(np.broadcast_arrays(values[1:], values[0]), -1)
