"""Metrics of some groups of rows, on their way from arrays to frozen estimates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.rows import Array
from fourfold.engine.units import CLUSTERS
from fourfold.measures.context import Context
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import MetricSpec
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import ONE_DOMINATES
from fourfold.stats.jackknife import Bounds, Jackknife, design_effect, widest
from fourfold.stats.proportions import WILSON, wilson

JACKKNIFE = "jackknife t, corrected for skew"


@dataclass(frozen=True)
class GroupMetrics:
    """One group of rows."""

    rows: int
    counts: FourCounts | None
    metrics: Mapping[str, Estimate]


def estimates(
    metric: MetricSpec,
    values: Values,
    bounds: Bounds = (np.nan, np.nan),
    method: str | None = None,
    baselines: Values = np.nan,
    *,
    undefined: str | None = None,
    shaky: Values = False,
) -> list[Estimate]:
    """One estimate for each group. An interval always holds its value."""
    ends = np.minimum(bounds[0], values), np.maximum(bounds[1], values)
    columns = (
        part.ravel().tolist() for part in np.broadcast_arrays(values, *ends, baselines, shaky)
    )
    caution = (
        "unreliable: a few extreme rows make up most of the spread, so the truth may lie outside"
    )
    result = []
    for value, low, high, baseline, unsteady in zip(*columns, strict=True):
        if math.isnan(value):
            result.append(
                Estimate(value, baseline=baseline, undefined=undefined or metric.undefined_when)
            )
        elif math.isnan(low + high):
            why = "no interval" + (": too few independent rows" if method else "")
            result.append(Estimate(value, baseline=baseline, method=why))
        else:
            result.append(
                Estimate(value, low, high, baseline, method, caution=caution if unsteady else None)
            )
    return result


def over_time_blocks(context: Context) -> bool:
    """Whether the last of the context's units are consecutive blocks of time."""
    return any(units != CLUSTERS for units in context.dependence)


def in_order(context: Context, jackknives: Sequence[Jackknife]) -> list[Jackknife]:
    """The jackknives, of which the first are marked as over the context's clusters and times."""
    blocks = zip(jackknives, context.dependence, strict=False)
    marked = [each.of_blocks(ordered=units != CLUSTERS) for each, units in blocks]
    return [*marked, *jackknives[len(marked) :]]


def mean_estimates(
    context: Context,
    metric: MetricSpec,
    values: Values,
    jackknives: Sequence[Jackknife],
    baselines: Values = np.nan,
    limits: tuple[float, float] = (0.0, np.inf),
    *,
    unseen: Bounds = (0.0, 0.0),
    steady: Values = ONE_DOMINATES,
) -> list[Estimate]:
    """For a mean of row losses, or a function of such means.

    `unseen` is how far one bad row would move it down and up. The interval is called unreliable
    where its variance has fewer degrees of freedom than `steady`, unless for want of units.
    """
    jackknives = in_order(context, jackknives)
    spread = widest(jackknives, context.level)
    if context.sample.clustered:  # one cluster says nothing of the next, however many rows it has
        spread = replace(
            spread, variance=np.where(jackknives[0].units > 1, spread.variance, np.nan)
        )
    bounds = spread.bounds(values, context.level, limits, unseen)
    shaky = spread.dof < np.minimum(steady, _fewest(jackknives) / 3)
    return estimates(metric, values, bounds, context.method(JACKKNIFE), baselines, shaky=shaky)


def _fewest(jackknives: Sequence[Jackknife]) -> Values:
    return np.min(np.broadcast_arrays(*(jackknife.units for jackknife in jackknives)), axis=0)


def share_estimates(
    context: Context,
    metric: MetricSpec,
    values: Values,
    jackknives: Sequence[Jackknife],
    rows: Values,
    baselines: Values = np.nan,
) -> list[Estimate]:
    """For the share of rows that meet a condition."""
    effective = rows
    if context.dependence or context.source.weighted:
        independent = ratio(values * (1 - values), rows)
        if context.dependence:
            deff = design_effect(in_order(context, jackknives), independent, context.level)
        else:  # Wilson already allows for a share that rests on a few rows
            deff = np.maximum(ratio(jackknives[0].spread().variance, independent), 1)
        # A share of exactly 0 or 1 says nothing of dependence, so each cluster counts as one row.
        effective = np.where(
            np.isnan(deff),
            _fewest(jackknives) if context.sample.clustered else rows,
            rows / deff,
        )
    return estimates(
        metric, values, wilson(values, effective, context.level), context.method(WILSON), baselines
    )


def over_units(unit_sums: Mapping[str, Array]) -> dict[str, Array]:
    """The totals, from the sums by unit."""
    return {name: each.sum(0) for name, each in unit_sums.items()}
