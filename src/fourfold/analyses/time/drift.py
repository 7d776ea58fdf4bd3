"""Whether a model, or the rows that it sees, changed over time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fourfold.analyses.time.result import Drift
from fourfold.engine.ranking import quantiles
from fourfold.engine.rows import Array, Column, Rows, column
from fourfold.engine.units import Key, Units, sums_by_unit, totals
from fourfold.measures.bands import score_bands
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import Context, moment, within_period
from fourfold.measures.estimates import share_estimates
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate
from fourfold.measures.time_blocks import Incident, time_blocks
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import upper_tail, z_for
from fourfold.stats.jackknife import Jackknife
from fourfold.stats.proportions import likelihood_root

_SIGNIFICANCE = 0.01
# The second test, against the blocks' own variation, has few degrees of freedom.
_WANDER = 0.03
# The change that matters, as a share of the metric's size or of its distance from 1.
_MATERIAL, _MATERIAL_IN_ROWS = 0.1, 0.2
_LEAST_CHANGE_IN_RECALL = 0.02
# These describe the rows, so a change either way counts.
_OF_THE_ROWS = ("flag_rate", "prevalence")
# About as many as an incident is sought among.
_SPANS = 150
_SHAPES = 3
_MATERIAL_ODDS = math.log(1.25)
_LOOSEST_LOG_ODDS = 0.5
_TRUTH = Key(column("truth"), 2)


@dataclass(frozen=True, eq=False)
class Contrast:
    """Rows in a span of time against earlier or other rows."""

    groups: Key
    """0 for the rows to compare with, 1 for those in the span, and 2 for the rest."""
    words: tuple[str, str]
    patterns: Array | None
    """The shapes of change that it stands for, over the blocks of time."""
    tried: int = 1
    """How many spans it was the best of."""


def drifts(context: Context, headline: str) -> tuple[Drift | None, tuple[Drift, ...]]:
    """The clearest change, and all those of the same span that matter and are beyond noise.

    A change must show between two sets of rows, and stand out from the run of blocks of time.
    """
    names, within = _signals(context, headline), within_period(context)
    # Not the context's own units, which are shorter, or stratified so as to hide an incident.
    blocks = time_blocks(context.times)
    series = _series(context, blocks, names) if blocks else {}
    tested: list[tuple[Contrast, list[Drift]]] = []
    for contrast in _contrasts(context, series):
        wander = {
            name: float(_beyond_wander(values, contrast.patterns).min())
            for name, values in series.items()
            if contrast.patterns is not None
        }
        # Measuring sorts the rows again, and cannot make a finding of what is within the wander.
        if tested and tested[0][1] and min(wander.get(name, 0) for name in names) > _WANDER:
            continue
        before, after = _estimates(within, contrast.groups, names)
        p_values = {
            name: _p_value(name, before[name], after[name], context.level) for name in names
        }
        p_values = {name: p for name, p in p_values.items() if not math.isnan(p)}
        changes = []
        for name, p_value in p_values.items():
            p_value = min(p_value * len(p_values) * _SHAPES * contrast.tried, 1)
            if wander.get(name, 0) > _WANDER:
                p_value = max(p_value, wander[name])
            changes.append(
                Drift(name, *contrast.words, before[name].value, after[name].value, p_value)
            )
        tested.append((contrast, changes))
    raised = [(contrast, list(filter(_matters, changes))) for contrast, changes in tested]
    if not any(changes for _, changes in raised):
        every = (one for _, changes in tested for one in changes)
        return min(every, key=lambda one: one.p_value, default=None), ()
    contrast, changes = max(raised, key=lambda pair: _strength(pair[1]))
    if context.sample.boolean_truth:
        holds = _calibration_holds(context, contrast.groups)
        changes = [replace(one, calibration_holds=holds) for one in changes]
    return min(changes, key=lambda one: one.p_value), tuple(changes)


def _signals(context: Context, headline: str) -> list[str]:
    names = [headline, *context.evaluator.drift_signals(context)]
    return list(dict.fromkeys(names + ["cost"] * bool(context.options.costs)))


def _series(context: Context, blocks: Units, names: list[str]) -> dict[str, Array]:
    """How far each block of time moves each signal."""
    jackknives = context.evaluator.jackknives(context, blocks)
    if "prevalence" in names:
        jackknives["prevalence"] = _prevalence_jackknife(
            sums_by_unit(context.source, blocks, truth=_TRUTH)
        )
    return {
        name: np.nan_to_num(jackknives[name].shifts.ravel()) for name in names if name in jackknives
    }


def _prevalence_jackknife(sums: Mapping[str, Array]) -> Jackknife:
    return Jackknife.of(
        lambda rest: ratio(rest[..., 1], rest.sum(-1)), sums["weight"], sums["rows"].sum(-1)
    )


def _estimates(context: Context, groups: Key, names: list[str]) -> list[dict[str, Estimate]]:
    """Each signal in the first two groups. The cost is for each row."""
    by_group = [dict(one.metrics) for one in context.evaluator.measure(context, groups)[:2]]
    if "prevalence" in names:
        per_unit = [
            sums_by_unit(context.source, units, group=groups, truth=_TRUTH)
            for units in context.units
        ]
        weight, rows = (per_unit[0][name].sum(0) for name in ("weight", "rows"))
        jackknives = list(map(_prevalence_jackknife, per_unit))
        shares = ratio(weight[:, 1], weight.sum(-1))
        estimates = share_estimates(context, formulas.flag_rate, shares, jackknives, rows.sum(-1))
        for metrics, estimate in zip(by_group, estimates, strict=False):
            metrics["prevalence"] = estimate
    if "cost" in names:
        for metrics, weight in zip(
            by_group, totals(context.source, group=groups)["weight"], strict=False
        ):
            cost = metrics["cost"]
            value, low, high = ratio(np.array([cost.value, cost.low, cost.high]), weight).tolist()
            metrics["cost"] = Estimate(value, low, high)
    return by_group


def _contrasts(context: Context, series: Mapping[str, Array]) -> Iterator[Contrast]:
    """Third against third finds a slide, the last sixth a late break, and an incident is known."""
    times = context.times.scores
    if len(times) < 2:
        return
    blocks = len(next(iter(series.values()), ()))
    along = (np.arange(blocks) + 0.5) / max(blocks, 1)
    slide, late_break = (
        np.array([along, along > 1 / 3, along > 1 / 2, along > 2 / 3]),
        along[None] > 5 / 6,
    )
    for shares, patterns in [([1 / 3, 2 / 3], slide), ([5 / 6, 5 / 6], late_break)]:
        end, start = times[
            times.searchsorted(quantiles(context.times, shares)).clip(1, len(times) - 1)
        ]
        words = f"rows before {moment(context, end)}", f"rows from {moment(context, start)}"
        yield Contrast(_grouped([end, start], [0, 2, 1]), words, patterns)
    if context.incident:
        yield _around(context, context.incident)


def _around(context: Context, incident: Incident) -> Contrast:
    """An incident has already stood out from the run of blocks, so it needs no pattern."""
    brief = incident.start == incident.end
    span = (incident.onset, incident.recovery) if brief else (incident.start, incident.end)
    ends = [end for end in span if math.isfinite(end)]
    named = [moment(context, end) for end in ends]
    words = f"rows before {named[0]}", f"rows from {named[0]}"
    if named[1:]:
        words = "the other rows", f"rows from {named[0]} until {named[1]}"
    return Contrast(_grouped(ends, [0, 1, 0]), words, None, _SPANS)


def _grouped(edges: list[float], codes: list[int]) -> Key:
    def code(rows: Rows) -> Column:
        return rows.floor(rows.lookup(rows.bin(rows["time"], edges), codes))

    return Key(code, 3)


def _beyond_wander(values: Array, patterns: Array) -> Array:
    """One-sided p-values for changes of these shapes in the blocks' own values.

    The noise is what a shape leaves over; the change itself would pass for a long memory.
    """
    centred = patterns - patterns.mean(-1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=-1, keepdims=True)
    sizes = centred @ values
    residuals = values - values.mean() - sizes[:, None] * centred
    left = Jackknife(residuals.T, len(values), ordered=True).spread()
    with np.errstate(all="ignore"):
        statistics = np.abs(sizes) / np.sqrt(left.variance / (len(values) - 3))
    p_values: Array = np.nan_to_num(upper_tail(statistics, left.dof), nan=1.0)
    return p_values


def _p_value(name: str, before: Estimate, after: Estimate, level: float) -> float:
    """A z test from the facing half-widths of two intervals; one-sided if it can be worse."""
    if either_way := name in _OF_THE_ROWS:
        falls = after.value < before.value
    else:
        falls = METRICS[name].better == "higher"
    upper, lower = (before, after) if falls else (after, before)
    noise = math.hypot(upper.value - upper.low, lower.high - lower.value) / z_for(level)
    if not noise > 0:
        return math.nan
    return NormalDist().cdf((lower.value - upper.value) / noise) * (1 + either_way)


def _matters(drift: Drift) -> bool:
    share = drift.metric in _OF_THE_ROWS or METRICS[drift.metric].unit == "share"
    size = min(abs(drift.before), abs(1 - drift.before)) if share else abs(drift.before)
    least = size * (_MATERIAL_IN_ROWS if drift.metric in _OF_THE_ROWS else _MATERIAL)
    least = max(least, _LEAST_CHANGE_IN_RECALL * (drift.metric == "recall"))
    return drift.p_value <= _SIGNIFICANCE and abs(drift.after - drift.before) >= least


def _strength(changes: list[Drift]) -> float:
    """The size of a span's changes, so that the span that fits an incident best is the one told."""
    return sum(abs(one.after - one.before) / (abs(one.after) + abs(one.before)) for one in changes)


def _calibration_holds(context: Context, groups: Key) -> bool:
    """Whether the scores moved, while each score still means the same chance of a positive.

    The second is Mantel and Haenszel's test over bands of scores, with Peto's odds ratio: for all
    the bands, and for those that hold the lower and the upper half of the positives.
    """
    rows = totals(context.source, group=groups, band=score_bands(context), truth=_TRUTH)["rows"][:2]
    sizes, positives = rows.sum(-1), rows[..., 1]
    total, share = sizes.sum(0), np.nan_to_num(ratio(positives.sum(0), sizes.sum(0)))
    cumulative = sizes.cumsum(-1)
    shift = likelihood_root(cumulative[0], sizes[0].sum(), cumulative[1], sizes[1].sum())
    if np.abs(shift).max() < z_for(1 - _SIGNIFICANCE / len(shift)):
        return False
    excess = positives[1] - sizes[1] * share
    variance = np.nan_to_num(ratio(sizes.prod(0) * share * (1 - share), total - 1))
    upper = positives.sum(0).cumsum() > positives.sum() / 2
    parts = np.array([upper | True, upper, ~upper])
    information = parts @ variance
    log_odds = np.abs(np.nan_to_num(ratio(parts @ excess, information)))
    differs = (log_odds >= _MATERIAL_ODDS) & (
        log_odds * np.sqrt(information) >= z_for(1 - _SIGNIFICANCE / 3)
    )
    return bool(information[0] >= _LOOSEST_LOG_ODDS**-2 and not differs.any())
