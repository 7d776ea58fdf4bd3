"""What a report says of other thresholds, and of reviewing the highest scores."""

import math

from fourfold.render import wording
from fourfold.render.blocks import Section, Table
from fourfold.render.wording import count, share
from fourfold.report.result import ReportResult


def sections(report: ReportResult) -> list[Section]:
    return [*([_sweep(report)] if report.sweep else []), *([_top(report)] if report.top else [])]


def _sweep(report: ReportResult) -> Section:
    priced = not math.isnan(report.sweep[0].cost)
    rows = [
        (
            wording.threshold(row.threshold),
            *map(count, (row.flagged, row.caught, row.missed)),
            *(
                "-" if math.isnan(value) else share(value)
                for value in (row.precision, row.recall, row.f1)
            ),
            *([wording.money(row.cost, report.about.currency)] if priced else []),
        )
        for row in report.sweep
    ]
    header = (
        "threshold",
        "flagged",
        "caught",
        "missed",
        "precision",
        "recall",
        "F1",
        *["cost"] * priced,
    )
    return Section("sweep", "At other thresholds", [Table(header, rows, ())], place="folded")


def _top(report: ReportResult) -> Section:
    rows = [
        (
            f"{row.k:,}",
            count(row.caught),
            share(row.precision),
            share(row.recall),
            wording.number(row.lift),
        )
        for row in report.top
    ]
    table = Table(("top rows", "caught", "precision", "recall", "lift"), rows, ())
    return Section("top", "If you review the highest scores", [table], place="folded")
