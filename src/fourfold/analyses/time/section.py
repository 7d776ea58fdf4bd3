"""What a report says of its periods."""

from fourfold.analyses.slices.section import slice_tables
from fourfold.render.blocks import Section
from fourfold.report.result import ReportResult


def sections(report: ReportResult) -> list[Section]:
    if not report.periods:
        return []
    tables = slice_tables(report, report.periods, len(report.periods))
    return [Section("periods", "Over time", tables, open_tables=0)]
