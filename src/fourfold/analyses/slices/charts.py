"""The headline metric in each slice."""

import math

from fourfold.analyses.slices.section import weakest
from fourfold.measures.section import title
from fourfold.render.charts.intervals import (
    PLAIN,
    Mark,
    Scale,
    bars_caption,
    forest,
    row_of,
)
from fourfold.render.charts.style import Chart
from fourfold.render.wording import label
from fourfold.report.result import ReportResult


def charts(report: ReportResult) -> dict[str, Chart]:
    bars = bars_caption(report.about.level)
    if not (
        measured := [
            one for one in report.slices if not math.isnan(one.metrics[report.headline].value)
        ]
    ):
        return {}
    shown, columns = weakest(report, measured), {one.column for one in report.slices}
    lines = [
        row_of(
            f"{one.column}: {label(one.value)}" if len(columns) > 1 else one.value,
            one.metrics[report.headline],
            Mark("hollow", "too small") if one.too_small else PLAIN,
        )
        for one in shown
    ]
    name = title(report.headline)
    heading = f"{name} by {shown[0].column if len(columns) == 1 else 'slice'}"
    if len(shown) < len(measured):
        heading += f": the {len(shown)} weakest of {len(report.slices):,}"
        bars += " Among so many, some look weak by luck."
    scale = Scale(name, report.metrics[report.headline].value, "all rows")
    return {"slices": forest(heading, bars, lines, scale, beside=("weak_slices", "slices"))}
