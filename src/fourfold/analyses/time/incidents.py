"""How the metrics move from one block of time to the next: an incident, or long memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.engine.rows import Array
from fourfold.engine.units import ROWS
from fourfold.measures.context import Context, moment
from fourfold.measures.estimates import over_time_blocks
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate
from fourfold.measures.time_blocks import Incident
from fourfold.spec.notes import Note
from fourfold.stats.constants import MOST_AUTOCORRELATION
from fourfold.stats.jackknife import Jackknife, block_starts
from fourfold.stats.level_shifts import LevelShift, level_shifts

_SHARED_AUTOCORRELATION = 0.35
_WANDERS = "unreliable: the results wander over time, and may go further than these rows show"
_TOO_BRIEF = "unreliable: rows move together in time, and each level is too brief to show how far"


def with_timeline(contexts: Sequence[Context]) -> list[Context]:
    """The contexts of one sample, each knowing the sample's incident and its own cautions.

    All share the incident, so that their units stay the same and they can be paired.
    """
    if not over_time_blocks(contexts[0]):
        return list(contexts)
    series = [_series(context) for context in contexts]
    shifts = [shift for pair in zip(contexts, series, strict=True) for shift in _shifts(*pair)]
    if shift := max(shifts, key=lambda one: one.evidence, default=None):
        contexts = _with_incident(contexts, shift)
        series = [_series(context) for context in contexts]
    cautioned = []
    for context, each in zip(contexts, series, strict=True):
        cautions = dict.fromkeys(METRICS if shift and shift.amid_dependence else (), _TOO_BRIEF)
        cautions |= dict.fromkeys(_wandering(each), _WANDERS)
        cautioned.append(replace(context, cautions=cautions))
    return cautioned


def with_cautions(context: Context, metrics: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """Mark the intervals that cannot allow for the dependence in time."""
    return {
        name: replace(one, caution=one.caution or context.cautions[name])
        if name in context.cautions and one.low < one.high
        else one
        for name, one in metrics.items()
    }


def _series(context: Context) -> Mapping[str, Jackknife]:
    jackknives = context.evaluator.jackknives(context, context.units[-1])
    return {
        name: one.of_blocks(ordered=True)
        for name, one in jackknives.items()
        if METRICS[name].smooth
    }


def _wandering(series: Mapping[str, Jackknife]) -> list[str]:
    """The metrics with more autocorrelation than a variance allows for; or all, if most have much.

    An interval misses just when its own series happens to look calm, so the others speak for it.
    """
    seen = {name: np.max(one.autocorrelation()) for name, one in series.items()}
    if seen and np.median(list(seen.values())) >= _SHARED_AUTOCORRELATION:
        return list(METRICS)
    return [name for name, value in seen.items() if value >= MOST_AUTOCORRELATION]


def _shifts(context: Context, series: Mapping[str, Jackknife]) -> list[LevelShift]:
    """Sought in every metric, since the one that shows an incident best dates it for all."""

    def independent() -> list[Array]:
        by_row = context.evaluator.jackknives(context, ROWS)
        return [by_row[name].shifts.ravel() for name in series]

    if not series:
        return []
    return level_shifts(np.array([one.shifts.ravel() for one in series.values()]), independent)


def _with_incident(contexts: Sequence[Context], shift: LevelShift) -> list[Context]:
    first = contexts[0]
    earliest = {"minus_low": lambda rows: rows["time"] * -1}
    starts = -first.source.reduce({"unit": first.units[-1].code}, maxima=earliest)["minus_low"]
    starts = starts[block_starts(len(starts))]
    edges = np.concatenate([[-np.inf] * 2, starts[1:], [np.inf] * 2])
    onset, start, end, recovery = edges[
        [shift.first, shift.first + 1, shift.last + 2, shift.last + 3]
    ]
    # A single block may hold the incident in any part of itself.
    incident = Incident(onset, end if shift.first == shift.last else start, end, recovery)
    when = " and again around ".join(moment(first, starts[block]) for block in shift.changes)
    note = (
        f"The results change level around {when}. Figures and intervals describe these rows "
        "together, and not what is to come."
    )
    sample = first.sample.noting(Note("incident", note))
    return [replace(context, sample=sample, incident=incident) for context in contexts]
