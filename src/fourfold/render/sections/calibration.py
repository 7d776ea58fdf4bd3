"""What a report says of calibration."""

from fourfold.render.blocks import Section
from fourfold.results.report import ReportResult


def sections(report: ReportResult) -> list[Section]:
    return []
