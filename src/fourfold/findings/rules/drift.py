"""A model that has got worse over time."""

from fourfold.findings.rule import ALL_TASKS, Needs, Outcome, Rule
from fourfold.formulas.catalog import METRICS
from fourfold.results.report import ReportResult
from fourfold.results.wording import number

_FALSE_ALARMS = 0.05
# The change, as a share of the metric's size or of its distance from perfect.
_MATERIAL = 0.1


def check(report: ReportResult) -> Outcome:
    drift = report.drift
    if drift is None:
        return Needs(
            "more rows in both early and late periods"
            if report.periods
            else "a column of times (--time)"
        )
    size = (
        min(abs(drift.before), abs(1 - drift.before))
        if report.task != "regression"
        else drift.before
    )
    if not (drift.p_value <= _FALSE_ALARMS and abs(drift.after - drift.before) >= _MATERIAL * size):
        return None
    return (
        f"{METRICS[drift.metric].title} went from {number(drift.before)} in {drift.early} to "
        f"{number(drift.after)} in {drift.late}."
    )


RULE = Rule(
    "drift",
    "warning",
    check,
    fix="Expect the latest figure rather than the average; find what changed, and retrain.",
    ask_for="the headline metric by period",
    tasks=ALL_TASKS,
)
