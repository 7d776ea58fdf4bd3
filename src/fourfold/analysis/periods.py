"""The metrics by calendar period."""

import math
from dataclasses import replace

import numpy as np

from fourfold.analysis.bands import Groups, bands
from fourfold.analysis.slices import slices_of
from fourfold.analysis.study import Study
from fourfold.inputs.times import DAY
from fourfold.results.slices import Slice
from fourfold.tally.rows import Array, column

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


def periods(study: Study) -> tuple[Slice, ...]:
    return tuple(slices_of(within_period(study), "time", _periods(study)))


def within_period(study: Study) -> Study:
    """One period spans too few stretches of time for an interval across them."""
    return replace(study, sample=replace(study.sample, timed=False))


def _periods(study: Study) -> Groups:
    times = study.times.scores
    if study.sample.dated:
        starts, labels = _calendar(
            float(times[0]), float(times[-1]), bool((times % DAY == 0).all())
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


def moment(study: Study, time: float) -> str:
    """A time in words: to the day, unless the rows span only a few."""
    if not study.sample.dated:
        return f"{time:.10g}"
    text = str(np.datetime64(math.floor(time), "s"))
    short = np.ptp(study.times.scores) < 10 * DAY and time % DAY
    return text[:-3].replace("T", " ") if short else text[:-9]
