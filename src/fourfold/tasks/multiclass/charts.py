"""The confusion matrix, and the weakest classes."""

from fourfold.render.charts.intervals import MOST_LINES, Scale, bars_caption, forest, row_of
from fourfold.render.charts.style import Chart
from fourfold.report.result import ReportResult
from fourfold.tasks.classification import charts as classification


def charts(report: ReportResult) -> dict[str, Chart]:
    return classification.charts(report) | _weakest_classes(report)


def _weakest_classes(report: ReportResult) -> dict[str, Chart]:
    bars = bars_caption(report.about.level)
    if not report.per_class:
        return {}
    rows = sorted(
        (row for row in report.per_class if row.support), key=lambda row: row.recall.value
    )
    lines = [row_of(row.label, row.recall) for row in rows[:MOST_LINES]]
    scale = Scale(
        "Recall: share of the class found", report.metrics["accuracy"].value, "all rows", True
    )
    heading = "The weakest classes first"
    if len(lines) < len(rows):
        heading = f"The {len(lines)} of {len(rows):,} classes with the lowest recall"
    return {"classes": forest(heading, bars, lines, scale)}
