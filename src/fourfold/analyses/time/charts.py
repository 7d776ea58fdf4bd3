"""The headline metric in each period."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fourfold.measures.section import title
from fourfold.render.charts.intervals import bars_caption
from fourfold.render.charts.labels import distinct_labels
from fourfold.render.charts.style import AS_TYPED, BASELINE, BLUE, Chart, amounts, frame, legend
from fourfold.report.result import ReportResult


def charts(report: ReportResult) -> dict[str, Chart]:
    bars = bars_caption(report.about.level)
    if all(math.isnan(one.metrics[report.headline].value) for one in report.periods):
        return {}
    heading = f"{title(report.headline)} over time"
    return {"periods": Chart(heading, bars, partial(_over_time, report), beside=("periods",))}


def _over_time(report: ReportResult, ax: Axes) -> None:
    estimates = [one.metrics[report.headline] for one in report.periods]
    places = np.arange(len(estimates))
    ends = np.ravel([(one.low, one.high, math.nan) for one in estimates])
    ax.plot(np.repeat(places, 3), ends, color=BLUE, alpha=0.4)
    size = 5 if len(places) < 30 else 2.5
    ax.plot(places, [one.value for one in estimates], "o-", color=BLUE, markersize=size)
    ax.axhline(report.metrics[report.headline].value, label="all rows", **BASELINE)
    frame(ax, "", title(report.headline))
    names = list(distinct_labels(one.value for one in report.periods))
    every = math.ceil(len(names) / max(34 // (max(map(len, names)) + 2), 1))
    ax.set_xticks(places[::every], names[::every], **AS_TYPED)
    ax.set_xlim(-0.5, len(names) - 0.5)
    amounts(ax.yaxis)
    legend(ax)
