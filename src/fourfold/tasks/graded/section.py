"""What a report on graded items says."""

from typing import TYPE_CHECKING

from fourfold.measures.section import with_interval
from fourfold.render.blocks import Block, Paragraph
from fourfold.report.result import ReportResult
from fourfold.tasks.presenter import Presenter

if TYPE_CHECKING:
    from fourfold.render.charts.style import Chart


class GradedPresenter(Presenter):
    no_baseline = "graded items have no baseline"
    saved_metrics = ("mean_grade",)

    def facts(self, report: ReportResult) -> tuple[str, ...]:
        return f"{report.rows:,} items", f"graded: {report.about.model}"

    def opening(self, report: ReportResult) -> list[Block]:
        return [
            Paragraph(
                f"The mean grade is {with_interval('mean_grade', report.metrics['mean_grade'])}.",
                "lead",
            )
        ]

    def shared_facts(self, report: ReportResult) -> tuple[str, ...]:
        return (f"{report.rows:,} graded items",)

    def charts(self, report: ReportResult) -> dict[str, "Chart"]:
        from fourfold.tasks.graded.charts import charts

        return charts(report)


PRESENTER = GradedPresenter()
