"""Today's threshold costs more than the recommended rule, by more than chance explains."""

import math

from fourfold.analyses.decision.rules import ScoreThreshold, rule_of
from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render import wording
from fourfold.report.result import ReportResult

# With millions of rows, a difference can be sure and still not be worth a change.
MATERIAL = 0.02


def check(report: ReportResult) -> Outcome:
    decision = report.decision
    if report.no_rule:
        return Needs(f"{report.no_rule} to be put right")
    if decision is None or decision.cost.undefined:
        return Needs("prices, such as --miss-cost and --flag-cost")
    today = decision.alternative("today")
    if today is None or today.extra_cost is None:
        return Needs("scores (--score) and the threshold in use (--threshold)")
    extra = today.extra_cost
    if math.isnan(extra.low):
        return Needs("more independent rows")
    if extra.low <= 0 or extra.value < MATERIAL * abs(decision.cost.value):
        return None
    near = decision.similar if isinstance(rule_of(decision), ScoreThreshold) else None
    if near and today.threshold is not None and near[0] <= today.threshold <= near[1]:
        return None
    value, low, high = (
        wording.money(amount, report.about.currency)
        for amount in (extra.value, extra.low, extra.high)
    )
    rule = "Following the model's labels"
    if today.threshold is not None:
        rule = f"Threshold {wording.threshold(today.threshold)}"
    return f"{rule} costs {value} ({low} to {high}) more than the recommended rule."


RULE = Check(
    "costly-threshold",
    "warning",
    check,
    fix="Switch to the recommended rule, once you have checked the prices.",
    ask_for="the cost at each threshold, at agreed prices",
    tasks=("binary",),
)
