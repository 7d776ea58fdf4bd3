"""Too few rows of one class to measure much."""

from fourfold.checks.check import Check, Outcome
from fourfold.errors import plural
from fourfold.render.wording import percent
from fourfold.report.result import ReportResult

ENOUGH = 30


def check(report: ReportResult) -> Outcome:
    assert report.balance is not None
    rows, side, rate = min(
        (report.balance.positive_rows, "positive", "recall"),
        (report.balance.negative_rows, "negative", "specificity"),
        key=lambda class_: class_[0],
    )
    if rows >= ENOUGH:
        return None
    if not rows:
        return f"There is no {side} row, so {rate} and ROC-AUC cannot be measured."
    return f"With only {plural(rows, side)}, each one moves {rate} by {percent(1 / rows)}."


RULE = Check(
    "few-positives",
    "warning",
    check,
    fix="Go by the intervals, and gather more rows of the rare class.",
    ask_for="a test set with 100 or more of the rare class",
    tasks=("binary",),
)
