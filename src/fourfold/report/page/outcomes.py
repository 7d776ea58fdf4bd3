"""The four counts and their money: the rule to ship, beside today's and beside doing nothing."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from fourfold.analyses.decision.result import Decision
from fourfold.analyses.decision.section import PLAIN_RULES, current_rule, ranking_note, rule_name
from fourfold.commands.compare.result import ComparisonResult
from fourfold.commands.compare.section import (
    advised_model,
    current_cost,
    priced_rules,
    top_scores_note,
)
from fourfold.measures.pricing import Prices
from fourfold.measures.result import FourCounts
from fourfold.render import wording
from fourfold.report.result import ReportResult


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
    forecast: bool
    """The first screen also gives a saving, which is not the difference of two of these bills."""
    notes: Sequence[str]


def outcomes_of(result: object) -> Outcomes | None:
    if isinstance(result, ComparisonResult):
        report, notes = result.models[advised_model(result)], top_scores_note(result)
        columns = _models(result) if report.balance else []
    elif isinstance(result, ReportResult) and result.balance:
        report, notes = result, ranking_note(result.decision)
        columns = [_by_rule(report, "The rule to ship", chosen=True)] if _cuts(report) else []
        if report.counts:
            chosen = report.decision is not None and report.decision.rule == "predictions"
            cost = report.metrics["cost"].value if "cost" in report.metrics else math.nan
            columns.append(_as_it_is(report, "The model as it is", cost, chosen))
    else:
        return None
    if not columns:
        return None
    columns += _without_model(report, alone=report is result)
    name = report.about.positive_name or "positive"
    other = f"not {name}" if report.about.positive_name else "negative"
    names = [
        ("Caught", f"{name}, flagged"),
        ("False alarms", f"{other}, flagged"),
        ("Missed", f"{name}, passed"),
        ("Correct passes", f"{other}, passed"),
    ]
    priced = any(column.total for column in columns)
    return Outcomes(names, columns, priced, priced and _cuts(report), notes)


def _cuts(report: ReportResult) -> bool:
    """Whether the recommended rule is a threshold that was chosen for the model."""
    decision = report.decision
    return bool(decision and decision.threshold is not None and decision.rule not in PLAIN_RULES)


def _models(result: ComparisonResult) -> list[Column]:
    """The first model and the best of the others."""
    columns: list[Column] = []
    for name, rule in priced_rules(result):
        if name not in (next(iter(result.models)), result.challenger):
            continue
        report = result.models[name]
        chosen = name == result.winner and not any(column.chosen for column in columns)
        if rule and rule.counts:
            columns.append(_by_rule(report, name, chosen))
        elif report.counts:
            columns.append(_as_it_is(report, name, current_cost(result, name), chosen))
    return columns


def _by_rule(report: ReportResult, name: str, chosen: bool) -> Column:
    decision = report.decision
    assert decision is not None
    assert decision.counts is not None
    cost = _observed_cost(decision)
    return _column(report, name, rule_name(decision), decision.counts, cost, chosen)


def _observed_cost(decision: Decision) -> float:
    """On these rows, like the counts beside it. The decision's own cost is a forecast."""
    if decision.rule == decision.without_model_rule:
        return decision.without_model
    if decision.curve and decision.threshold in decision.curve.thresholds:
        return decision.curve.cost[decision.curve.thresholds.index(decision.threshold)]
    rule = decision.alternative(decision.rule)
    return rule.cost if rule else math.nan


def _as_it_is(report: ReportResult, name: str, cost: float, chosen: bool) -> Column:
    assert report.counts is not None
    return _column(report, name, current_rule(report), report.counts, cost, chosen)


def _without_model(report: ReportResult, alone: bool) -> list[Column]:
    """The rule that the saving is against, and flagging nothing."""
    decision, balance = report.decision, report.balance
    assert balance is not None
    rule, sizes = alone and decision and decision.rule, (balance.positives, balance.negatives)
    nothing, (cost, whole) = FourCounts(0, 0, *sizes), _extremes(report)
    best = []
    if decision and (plain := decision.without_model_rule) in ("largest_first", "random"):
        counts, bill = decision.without_model_counts, decision.without_model
        best = [_column(report, "Without a model", PLAIN_RULES[plain], counts, bill, rule == plain)]
    cheaper = not decision and not math.isnan(whole)
    if not cheaper and "flag_everyone" not in (rule, decision and decision.without_model_rule):
        return [
            *best,
            _column(report, "Doing nothing", "flag no one", nothing, cost, rule == "flag_nothing"),
        ]
    everyone = FourCounts(*sizes, 0, 0)
    return [
        *best,
        _column(report, "Flag nothing", "no model", nothing, cost, rule == "flag_nothing"),
        _column(report, "Flag everyone", "no model", everyone, whole, rule == "flag_everyone"),
    ]


def _extremes(report: ReportResult) -> tuple[float, float]:
    """The cost of flagging nothing and everyone. With no decision, only the cheaper is known."""
    if report.decision:
        return report.decision.flag_nothing, report.decision.flag_everyone
    if not (report.curves and report.curves.cost and "cost" in report.metrics):
        return math.nan, math.nan
    least = report.metrics["cost"].baseline
    return (math.nan, least) if math.isclose(least, report.curves.cost[-1]) else (least, math.nan)


def _column(
    report: ReportResult,
    name: str,
    detail: str,
    counts: FourCounts | None,
    total: float,
    chosen: bool,
) -> Column:
    decision, currency = report.decision, report.about.currency
    cells, costs = astuple(counts) if counts else (), [0.0] * 4
    if cells and decision and decision.prices and not decision.row_prices:
        prices = Prices(**decision.prices).per_outcome.cells
        costs = [cell * price for cell, price in zip(cells, prices, strict=True)]
    return Column(
        name,
        detail,
        [wording.count(cell) for cell in cells] or ["-"] * 4,
        [
            "cost " * (not currency) + wording.money(cost, currency) if cost else ""
            for cost in costs
        ],
        "" if math.isnan(total) else wording.money(total, currency),
        chosen,
    )
