"""The four counts and their money: the rule to ship, beside today's and beside doing nothing."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from fourfold.formulas.cost import Prices
from fourfold.results import wording
from fourfold.results.classification import FourCounts
from fourfold.results.report import ReportResult


@dataclass(frozen=True)
class Column:
    name: str
    detail: str
    counts: Sequence[str]
    costs: Sequence[str]
    """Empty text where an outcome costs nothing, or prices differ by row."""
    total: str
    chosen: bool


@dataclass(frozen=True)
class Outcomes:
    names: Sequence[tuple[str, str]]
    """Each outcome, and what it is in the user's words."""
    columns: Sequence[Column]
    priced: bool


def outcomes_of(report: ReportResult) -> Outcomes | None:
    decision, balance = report.decision, report.balance
    if not balance or not (report.counts or (decision and decision.counts)):
        return None
    columns = []
    if decision and decision.counts and decision.threshold is not None:
        rule = decision.alternative(decision.rule)
        scale = "score" if decision.rule == "score" else "expected saving"
        detail = f"{scale} ≥ {wording.threshold(decision.threshold)}"
        cost = rule.cost if rule else math.nan
        columns.append(_column(report, "The rule to ship", detail, decision.counts, cost, True))
    if report.counts:
        cut = None if report.about.from_labels else report.threshold
        detail = "its own labels" if cut is None else f"score ≥ {wording.threshold(cut)}"
        cost = report.metrics["cost"].value if "cost" in report.metrics else math.nan
        chosen = decision is not None and decision.rule == "predictions"
        columns.append(_column(report, "The model as it is", detail, report.counts, cost, chosen))
    columns += _without_model(report)
    name = report.about.positive_name or "positive"
    other = f"not {name}" if report.about.positive_name else "negative"
    names = [
        ("Caught", f"{name}, flagged"),
        ("False alarms", f"{other}, flagged"),
        ("Missed", f"{name}, passed"),
        ("Correct passes", f"{other}, passed"),
    ]
    return Outcomes(names, columns, any(column.total for column in columns))


def _without_model(report: ReportResult) -> list[Column]:
    decision, balance = report.decision, report.balance
    assert balance is not None
    rule, sizes = decision and decision.rule, (balance.positives, balance.negatives)
    cost = decision.flag_nothing if decision else math.nan
    nothing = FourCounts(0, 0, *sizes)
    columns = [
        _column(report, "Doing nothing", "flag no one", nothing, cost, rule == "flag_nothing")
    ]
    if decision and "flag_everyone" in (rule, decision.without_model_rule):
        everyone, cost = FourCounts(*sizes, 0, 0), decision.flag_everyone
        columns.append(
            _column(report, "No model", "flag everyone", everyone, cost, rule == "flag_everyone")
        )
    return columns


def _column(
    report: ReportResult, name: str, detail: str, counts: FourCounts, total: float, chosen: bool
) -> Column:
    decision, currency, cells = report.decision, report.about.currency, astuple(counts)
    costs = [0.0] * 4
    if decision and decision.prices and not decision.row_prices:
        prices = Prices(**decision.prices).per_outcome.cells
        costs = [cell * price for cell, price in zip(cells, prices, strict=True)]
    return Column(
        name,
        detail,
        [wording.count(cell) for cell in cells],
        [wording.money(cost, currency) if cost else "" for cost in costs],
        "" if math.isnan(total) else wording.money(total, currency),
        chosen,
    )
