"""The metrics by calendar period."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.slices.compute import slices_of
from fourfold.analyses.slices.result import Slice
from fourfold.analyses.time.drift import drifts
from fourfold.analyses.time.incidents import with_cautions, with_timeline
from fourfold.engine.rows import Array, column
from fourfold.measures.bands import Groups, bands
from fourfold.measures.context import Context, within_period
from fourfold.report.result import ReportResult
from fourfold.spec.times import DAY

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


class OverTime(Analysis):
    def prepare(self, contexts: Sequence[Context]) -> Sequence[Context]:
        return with_timeline(contexts)

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        clearest, raised = (None, ()) if context.biased else drifts(context, report.headline)
        return replace(report, periods=periods(context), drift=clearest, drifts=raised)

    def revise(self, context: Context, report: ReportResult) -> ReportResult:
        return replace(report, metrics=with_cautions(context, report.metrics))


ANALYSIS = OverTime()


def periods(context: Context) -> tuple[Slice, ...]:
    return tuple(slices_of(within_period(context), "time", _periods(context)))


def _periods(context: Context) -> Groups:
    times = context.times.scores
    if context.sample.dated:
        starts, labels = _calendar(
            float(times[0]), float(times[-1]), bool((times % DAY == 0).all())
        )
    elif len(times) <= _MOST_PERIODS:
        starts, labels = times, [f"{time:.15g}" for time in times]
    else:
        return bands(column("time"), context.times, 10)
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
