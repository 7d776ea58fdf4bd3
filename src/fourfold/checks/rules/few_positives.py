"""Too few rows of one class to measure much."""

from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.errors import plural
from fourfold.render.wording import percent
from fourfold.report.result import ReportResult

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult

_ENOUGH = 30


def check(report: ReportResult) -> Outcome:
    assert report.balance is not None
    rows, side = min(
        (report.balance.positive_rows, "positive"),
        (report.balance.negative_rows, "negative"),
        key=lambda class_: class_[0],
    )
    if rows >= _ENOUGH:
        return None
    return _message(rows, side, "only")


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised where the claims leave a class too few rows, even at the most."""
    sizes = {
        side: audit.ranges[f"{side}s"].high
        for side in ("positive", "negative")
        if f"{side}s" in audit.ranges
    }
    if audit.rows and audit.prevalence is not None:
        positives = round(audit.prevalence * audit.rows)
        sizes = {"positive": positives, "negative": audit.rows - positives}
    side = min(sizes, key=sizes.__getitem__, default=None)
    if side is None or sizes[side] >= _ENOUGH:
        known = audit.positives is not None or (audit.rows and audit.prevalence is not None)
        return None if known else Needs("the number of positives (--positives)")
    amount = "at most" if audit.prevalence is None and audit.positives is None else "only"
    return _message(int(sizes[side]), side, amount)


def _message(rows: int, side: str, amount: str) -> str:
    rate = "recall" if side == "positive" else "specificity"
    if not rows:
        return f"There is no {side} row, so {rate} and ROC-AUC cannot be measured."
    return f"With {amount} {plural(rows, side)}, each one moves {rate} by {percent(1 / rows)}."


RULE = Check(
    "few-positives",
    "warning",
    check,
    fix="Go by the intervals, and gather more rows of the rare class.",
    ask_for="a test set with 100 or more of the rare class",
    tasks=("binary",),
    on_claim=on_claim,
    as_tested=True,
)
