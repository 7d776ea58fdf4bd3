"""What a report on graded items says."""

from fourfold.render.blocks import Block, Paragraph, Section
from fourfold.render.sections.figures import with_interval
from fourfold.results.report import ReportResult

FIRST_METRICS = ()


def subtitle(report: ReportResult) -> str:
    return f"{report.rows:,} items   graded: {report.about.model}"


def opening(report: ReportResult) -> list[Block]:
    return [
        Paragraph(
            f"The mean grade is {with_interval('mean_grade', report.metrics['mean_grade'])}.",
            "lead",
        )
    ]


def details(report: ReportResult) -> list[Section]:
    return []
