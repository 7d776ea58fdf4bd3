"""The charts of a report on one model."""

from dataclasses import replace

from fourfold.analyses.registry import ANALYSES
from fourfold.analyses.thresholds import charts as thresholds
from fourfold.render.charts.style import Chart
from fourfold.report.result import ReportResult
from fourfold.tasks.registry import TASKS


def charts(report: ReportResult) -> dict[str, Chart]:
    found = TASKS[report.task].presenter.charts(report)
    for each in ANALYSES:
        found |= each.charts(report)
    return {
        name: replace(one, caption=f"{one.caption} {thresholds.THINNED}")
        if one.trail and report.about.shared
        else one
        for name, one in found.items()
    }
