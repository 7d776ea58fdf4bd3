"""The four counts and their money: the rule to ship, beside today's and beside doing nothing."""

import math
from collections.abc import Sequence
from dataclasses import astuple

from fourfold.analyses.decision.result import DecisionResult
from fourfold.analyses.decision.rules import GivenLabels, rule_of
from fourfold.analyses.decision.section import PLAIN_RULES, current_rule, ranking_note, rule_name
from fourfold.measures.pricing import Prices
from fourfold.measures.result import FourCounts
from fourfold.render import wording
from fourfold.render.blocks import OutcomeColumn, OutcomeTable
from fourfold.report.result import ReportResult

_FORECAST = (
    "The saving above is a forecast for new rows, so it need not equal the gap between these bills."
)


def report_outcomes(report: ReportResult) -> OutcomeTable | None:
    """The outcome table of one model, if it has two classes."""
    if not report.balance:
        return None
    columns = [rule_column(report, "The rule to ship", chosen=True)] if _cuts(report) else []
    if report.counts:
        chosen = report.decision is not None and isinstance(rule_of(report.decision), GivenLabels)
        cost = report.metrics["cost"].value if "cost" in report.metrics else math.nan
        columns.append(current_column(report, "The model as it is", cost, chosen))
    return outcome_table(report, columns, ranking_note(report.decision), alone=True)


def outcome_table(
    report: ReportResult, models: Sequence[OutcomeColumn], notes: Sequence[str], alone: bool
) -> OutcomeTable | None:
    """The models' columns, then those of the rules that need no model, priced as in `report`.

    Only where the report stands `alone`, with no other model, is such a rule marked as chosen.
    """
    if not models:
        return None
    columns = [*models, *_without_model(report, alone)]
    name = report.about.positive_name or "positive"
    other = f"not {name}" if report.about.positive_name else "negative"
    names = [
        ("Caught", f"{name}, flagged"),
        ("False alarms", f"{other}, flagged"),
        ("Missed", f"{name}, passed"),
        ("Correct passes", f"{other}, passed"),
    ]
    priced = any(column.total for column in columns)
    return OutcomeTable(names, columns, _FORECAST if priced and _cuts(report) else "", notes)


def _cuts(report: ReportResult) -> bool:
    """Whether the recommended rule is a threshold that was chosen for the model."""
    decision = report.decision
    return bool(decision and decision.threshold is not None and rule_of(decision).uses_model)


def rule_column(report: ReportResult, name: str, chosen: bool) -> OutcomeColumn:
    """The model under its recommended rule."""
    decision = report.decision
    assert decision is not None
    assert decision.counts is not None
    cost = _observed_cost(decision)
    return _column(report, name, rule_name(decision), decision.counts, cost, chosen)


def _observed_cost(decision: DecisionResult) -> float:
    """The rule's in-sample cost, like the counts beside it. `decision.cost` is a forecast."""
    if decision.is_baseline:
        return decision.without_model
    if decision.curve and decision.threshold in decision.curve.thresholds:
        return decision.curve.cost[decision.curve.thresholds.index(decision.threshold)]
    rule = decision.alternative(decision.rule)
    return rule.cost if rule else math.nan


def current_column(report: ReportResult, name: str, cost: float, chosen: bool) -> OutcomeColumn:
    """The model as it is: by its own labels, or at the report's threshold."""
    assert report.counts is not None
    return _column(report, name, current_rule(report), report.counts, cost, chosen)


def _without_model(report: ReportResult, alone: bool) -> list[OutcomeColumn]:
    """Columns for the baseline rule that the saving is against, and for flagging nothing."""
    decision, balance = report.decision, report.balance
    assert balance is not None
    rule, sizes = alone and decision and decision.rule, (balance.positives, balance.negatives)
    nothing, (cost, whole) = FourCounts(0, 0, *sizes), _extremes(report)
    best = []
    if decision and (baseline := decision.without_model_rule) in ("largest_first", "random"):
        counts, total = decision.without_model_counts, decision.without_model
        best = [
            _column(
                report, "Without a model", PLAIN_RULES[baseline], counts, total, rule == baseline
            )
        ]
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
) -> OutcomeColumn:
    decision, currency = report.decision, report.about.currency
    cells, costs = astuple(counts) if counts else (), [0.0] * 4
    if cells and decision and decision.prices and not decision.row_prices:
        prices = Prices(**decision.prices).per_outcome.cells
        costs = [cell * price for cell, price in zip(cells, prices, strict=True)]
    return OutcomeColumn(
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
