"""The metrics by period, and whether the model has got worse with time."""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from fourfold.analysis.bands import Groups, bands
from fourfold.analysis.slices import slices_of
from fourfold.analysis.study import Study
from fourfold.analysis.tasks import task_of
from fourfold.analysis.units import Key
from fourfold.formulas.catalog import METRICS
from fourfold.formulas.ranking import quantiles
from fourfold.results.estimate import Estimate
from fourfold.results.slices import Drift
from fourfold.tally.rows import Array, column
from fourfold.uncertainty.quantiles import z_for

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
_CONTRASTS = [(1 / 3, 2 / 3), (5 / 6, 5 / 6)]


def over_time(study: Study, headline: str) -> dict[str, Any]:
    # One period spans too few stretches of time for an interval across them.
    within = replace(study, sample=replace(study.sample, timed=False))
    return {
        "periods": tuple(slices_of(within, "time", _periods(study))),
        "drift": _drift(study, headline),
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


def _drift(study: Study, headline: str) -> Drift | None:
    # PR-AUC alone is too noisy, with rare positives, to show a change in time to act on it.
    names = [headline, "roc_auc"] if headline == "average_precision" else [headline]
    found = []
    for shares in _CONTRASTS:
        edges = _edges(study, shares)
        if edges is None:
            continue
        key = Key(lambda rows, edges=edges: rows.bin(rows["time"], edges), 3)  # type: ignore[misc]
        early, _, late = task_of(study).measure(study, key)
        words = f"rows before {_moment(study, edges[0])}", f"rows from {_moment(study, edges[1])}"
        for name in names:
            before, after = early.metrics[name], late.metrics[name]
            p_value = _worse(name, before, after, study.level)
            found += (
                []
                if math.isnan(p_value)
                else [Drift(name, *words, before.value, after.value, p_value)]
            )
    best = min(found, key=lambda drift: drift.p_value, default=None)
    return best and replace(best, p_value=min(best.p_value * len(found), 1))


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
