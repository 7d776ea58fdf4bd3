"""The mean grade, with its interval."""

from fourfold.measures.section import title
from fourfold.render.charts.intervals import Scale, bars_caption, forest, row_of
from fourfold.render.charts.style import Chart
from fourfold.report.result import ReportResult


def charts(report: ReportResult) -> dict[str, Chart]:
    rows = [row_of(report.about.model, report.metrics[report.headline])]
    caption = bars_caption(report.about.level)
    return {"grade": forest("The mean grade", caption, rows, Scale(title(report.headline)))}
