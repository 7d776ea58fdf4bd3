"""What to do with the model, in money."""

from fourfold.render.blocks import Block, Callout, Section
from fourfold.results import wording
from fourfold.results.report import ReportResult


def advice(report: ReportResult) -> list[Block]:
    """For the first screen."""
    decision = report.decision
    if decision is None or decision.hindsight.short_threshold is None:
        return []
    cost = wording.money(decision.hindsight.cost, report.about.currency)
    return [
        Callout(
            "Hindsight",
            f"{wording.threshold(decision.hindsight.short_threshold)} cost least on these rows: {cost}.",
        )
    ]


def sections(report: ReportResult) -> list[Section]:
    return []
