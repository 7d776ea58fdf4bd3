"""The metrics by period, and whether the model has got worse with time."""

import math
from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from fourfold.analysis.bands import Groups, bands
from fourfold.analysis.measured import over_stretches
from fourfold.analysis.slices import slices_of
from fourfold.analysis.study import Study
from fourfold.analysis.tasks import task_of
from fourfold.analysis.units import Key
from fourfold.formulas.catalog import METRICS
from fourfold.formulas.ranking import quantiles
from fourfold.results.estimate import Estimate
from fourfold.results.slices import Drift
from fourfold.tally.rows import Array, column
from fourfold.uncertainty.jackknife import Jackknife
from fourfold.uncertainty.quantiles import upper_tail, z_for

_MOST_PERIODS = 24
# NumPy's unit and how many of it make a period, finest first.
_CALENDAR = [
    ("m", 1),
    ("m", 10),
    ("h", 1),
    ("h", 6),
    ("D", 1),
    ("D", 7),
    ("M", 1),
    ("M", 3),
    ("Y", 1),
]
_A_MONDAY = 4  # days after 1970-01-01
# The first third against the last finds a slow slide; the last sixth alone, a late break.
_CONTRASTS: list[tuple[tuple[float, float], Callable[[Array], Array]]] = [
    ((1 / 3, 2 / 3), lambda along: along),
    ((5 / 6, 5 / 6), lambda along: 1.0 * (along > 5 / 6)),
]


def over_time(study: Study, headline: str) -> dict[str, Any]:
    # One period spans too few stretches of time for an interval across them.
    within = replace(study, sample=replace(study.sample, timed=False))
    return {
        "periods": tuple(slices_of(within, "time", _periods(study))),
        "drift": _drift(study, within, headline),
    }


def _periods(study: Study) -> Groups:
    times = study.times.scores
    if study.sample.dated:
        starts, labels = _calendar(
            float(times[0]), float(times[-1]), bool((times % 86400 == 0).all())
        )
    elif len(times) <= _MOST_PERIODS:
        starts, labels = times, [f"{time:.15g}" for time in times]
    else:
        return bands(column("time"), study.times, 10)
    return Groups(lambda rows: rows.bin(rows["time"], starts[1:]), len(starts), tuple(labels))


def _calendar(first: float, last: float, whole_days: bool) -> tuple[Array, list[str]]:
    """The start of each period, in seconds, and its name."""
    moments = np.floor([first, last]).astype("datetime64[s]")
    years = int(np.ptp(moments.astype("datetime64[Y]").astype(int)))
    for unit, step in [*_CALENDAR[4 * whole_days :], ("Y", years // (_MOST_PERIODS - 2) + 1)]:
        offset = _A_MONDAY if step == 7 else 0
        low, high = (moments.astype(f"datetime64[{unit}]").astype(int) - offset) // step
        if high - low < _MOST_PERIODS:
            break
    starts = (np.arange(low, high + 1) * step + offset).astype(f"datetime64[{unit}]")
    labels = [str(start).replace("T", " ") + ":00" * (unit == "h") for start in starts]
    if (unit, step) == ("M", 3):
        labels = [f"{label[:-3]} Q{int(label[-2:]) // 3 + 1}" for label in labels]
    elif step > 1:
        labels = [f"from {label}" for label in labels]
    return starts.astype("datetime64[s]").astype(float), labels


def _drift(study: Study, within: Study, headline: str) -> Drift | None:
    """A change must show between early and late rows, and stand out from the run of stretches."""
    # PR-AUC alone is too noisy, with rare positives, to show a change in time to act on it.
    names = [headline, "roc_auc"] if headline == "average_precision" else [headline]
    series = task_of(study).jackknives(study, study.units[-1]) if over_stretches(study) else {}
    found = []
    for shares, shape in _CONTRASTS:
        edges = _edges(study, shares)
        if edges is None:
            continue
        early, _, late = task_of(study).measure(within, _cut_at(edges))
        words = f"rows before {_moment(study, edges[0])}", f"rows from {_moment(study, edges[1])}"
        for name in names:
            before, after = early.metrics[name], late.metrics[name]
            p_value = _worse(name, before, after, study.level)
            if not math.isnan(p_value):
                p_value = max(p_value, _beyond_wander(series[name], shape) if name in series else 0)
                found.append(Drift(name, *words, before.value, after.value, p_value))
    best = min(found, key=lambda drift: drift.p_value, default=None)
    return best and replace(best, p_value=min(best.p_value * len(found), 1))


def _cut_at(edges: Array) -> Key:
    return Key(lambda rows: rows.bin(rows["time"], edges), len(edges) + 1)


def _beyond_wander(stretches: Jackknife, shape: Callable[[Array], Array]) -> float:
    """A one-sided p-value for a change of this shape in the stretches' own values.

    The noise is what the shape leaves over; the change itself would pass for a long memory.
    """
    values = np.nan_to_num(stretches.shifts.ravel())
    pattern = shape((np.arange(len(values)) + 0.5) / len(values))
    pattern = (pattern - pattern.mean()) / np.linalg.norm(pattern - pattern.mean())
    size = values @ pattern
    left = Jackknife(values - values.mean() - size * pattern, len(values), ordered=True).spread()
    with np.errstate(all="ignore"):
        statistic = abs(size) / np.sqrt(left.variance / (len(values) - 3))
    return float(np.nan_to_num(upper_tail(statistic, left.freedom), nan=1.0))


def _edges(study: Study, shares: tuple[float, float]) -> Array | None:
    """The times at which the early rows end and the late ones begin."""
    times = study.times.scores
    places = np.searchsorted(times, quantiles(study.times, list(shares))).clip(1, len(times) - 1)
    return times[places] if len(times) > 1 else None


def _worse(name: str, before: Estimate, after: Estimate, level: float) -> float:
    """A one-sided p-value, from the arms of the two intervals that face each other."""
    better, worse = (before, after) if METRICS[name].better == "higher" else (after, before)
    noise = math.hypot(better.value - better.low, worse.high - worse.value) / z_for(level)
    if not noise > 0:
        return math.nan
    return NormalDist().cdf((worse.value - better.value) / noise)


def _moment(study: Study, time: float) -> str:
    if not study.sample.dated:
        return f"{time:.10g}"
    text = str(np.datetime64(math.floor(time), "s"))
    short = np.ptp(study.times.scores) < 10 * 86400 and time % 86400
    return text[:-3].replace("T", " ") if short else text[:-9]
