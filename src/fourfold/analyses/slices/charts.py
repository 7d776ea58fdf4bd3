"""How the model does on parts of the data: classes, slices, periods and folds."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fourfold.analyses.slices.result import Slice
from fourfold.analyses.slices.section import weakest
from fourfold.measures.result import Estimate
from fourfold.measures.section import level_heading, title
from fourfold.render.charts.intervals import MOST_LINES, ForestRow, Scale, forest
from fourfold.render.charts.labels import distinct_labels
from fourfold.render.charts.style import AS_TYPED, BASELINE, BLUE, Chart, amounts, frame, legend
from fourfold.render.wording import label
from fourfold.report.result import ReportResult


def charts(report: ReportResult) -> dict[str, Chart]:
    bars = f"Each bar is a {level_heading(report.about.level)}."
    found = {
        "classes": _classes(report, bars),
        "slices": _slices(report, bars),
        "periods": _periods(report, bars),
        "folds": _folds(report, bars),
    }
    if report.task == "graded":
        lines = [_line(report.about.model, report.metrics[report.headline])]
        found["grade"] = forest("The mean grade", bars, lines, Scale(title(report.headline)))
    return {name: chart for name, chart in found.items() if chart}


def _line(name: object, estimate: Estimate, look: str = "plain") -> ForestRow:
    return ForestRow(label(name), estimate.value, estimate.low, estimate.high, look)


def _measured(report: ReportResult, parts: Sequence[Slice]) -> list[Slice]:
    return [one for one in parts if not math.isnan(one.metrics[report.headline].value)]


def _classes(report: ReportResult, bars: str) -> Chart | None:
    if report.task != "multiclass" or not report.per_class:
        return None
    rows = sorted(
        (row for row in report.per_class if row.support), key=lambda row: row.recall.value
    )
    lines = [_line(row.label, row.recall) for row in rows[:MOST_LINES]]
    scale = Scale(
        "Recall: share of the class found", report.metrics["accuracy"].value, "all rows", True
    )
    heading = "The weakest classes first"
    if len(lines) < len(rows):
        heading = f"The {len(lines)} of {len(rows):,} classes with the lowest recall"
    return forest(heading, bars, lines, scale)


def _slices(report: ReportResult, bars: str) -> Chart | None:
    if not (measured := _measured(report, report.slices)):
        return None
    shown, columns = weakest(report, measured), {one.column for one in report.slices}
    lines = [
        _line(
            f"{one.column}: {label(one.value)}" if len(columns) > 1 else one.value,
            one.metrics[report.headline],
            "too small" if one.too_small else "plain",
        )
        for one in shown
    ]
    name = title(report.headline)
    heading = f"{name} by {shown[0].column if len(columns) == 1 else 'slice'}"
    if len(shown) < len(measured):
        heading += f": the {len(shown)} weakest of {len(report.slices):,}"
        bars += " Among so many, some look weak by luck."
    return forest(
        heading, bars, lines, Scale(name, report.metrics[report.headline].value, "all rows")
    )


def _periods(report: ReportResult, bars: str) -> Chart | None:
    if not _measured(report, report.periods):
        return None
    return Chart(f"{title(report.headline)} over time", bars, partial(_over_time, report))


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


def _folds(report: ReportResult, bars: str) -> Chart | None:
    if not (folds := report.folds) or folds.headline not in folds.metrics:
        return None
    name, mean = folds.headline, folds.metrics[folds.headline].mean
    lines = [_line(f"fold {label(one.label)}", one.metrics[name]) for one in folds.folds]
    heading = f"{title(name)} by fold"
    if len(lines) > MOST_LINES:
        ranked = sorted(
            (one for one in lines if not math.isnan(one.value)), key=lambda one: one.value
        )
        picked = np.linspace(0, len(ranked) - 1, min(MOST_LINES, len(ranked))).round().astype(int)
        heading += f": {len(picked)} of {len(lines):,}, from the lowest to the highest"
        lines = [ranked[place] for place in picked]
    scale = Scale(title(name), mean.value, "mean of the folds")
    return forest(heading, bars, [*lines, _line("mean", mean)], scale)
