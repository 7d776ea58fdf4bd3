"""What a report on graded items says."""

from fourfold.measures.section import with_interval
from fourfold.render.blocks import Block, Paragraph, Section
from fourfold.report.result import ReportResult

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
