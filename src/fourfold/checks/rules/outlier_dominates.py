"""A few rows that make up most of the squared error."""

import math
from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.measures.section import spoken
from fourfold.render.wording import number, percent, times
from fourfold.report.result import ReportResult
from fourfold.tasks.claims import quoted

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult

# The share of the squared error that one row, or several, must hold.
_DOMINATES = {True: 0.25, False: 0.5}
# And the size of their misses, in RMSEs of the other rows: normal errors never get there.
_OUTLIER = 5
# Normal errors have an RMSE of 1.25 MAEs. Up to this, a few rows can hold only half of its square.
_ORDINARY_TAILS = math.sqrt(2)


def check(report: ReportResult) -> Outcome:
    assert report.regression is not None
    rmse, weight = report.metrics["rmse"].value, report.rows
    if not report.regression.without_worst:
        # With any error there is a worst row, unless the report is on a summary.
        needs = "at least 3 rows" if report.worst_rows else "the rows themselves"
        return Needs(needs) if rmse else None
    for rest in report.regression.without_worst:
        typical = rmse * (rest.share * weight / rest.rows) ** 0.5
        if (
            rest.share >= _DOMINATES[rest.rows == 1]
            and typical >= _OUTLIER * (1 + 3 / weight) * rest.metrics["rmse"]
        ):
            rows = (
                "One row makes"
                if rest.rows == 1
                else f"{rest.rows:,} rows{f' on {rest.day}' if rest.day else ''} make"
            )
            return (
                f"{rows} {percent(rest.share)} of the squared error{_worst(report)}: RMSE is "
                f"{number(rmse)}, and {number(rest.metrics['rmse'])} without "
                f"{'it' if rest.rows == 1 else 'them'}."
            )
    return None


def _worst(report: ReportResult) -> str:
    if not report.worst_rows:
        return ""
    worst = report.worst_rows[0]
    name = "one row" if worst.id is None else f"{report.about.id_name or 'row'} {worst.id}"
    return f" ({name} is off by {number(abs(worst.error), 4)})"


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised unless the largest miss, or RMSE beside MAE, shows that the tails are ordinary."""
    values = {name: estimate.value for name, estimate in audit.metrics.items()}
    if "mse" in values:
        values.setdefault("rmse", math.sqrt(values["mse"]))
    usual = next(
        (name for name in ("mae", "median_absolute_error", "rmse") if name in values), None
    )
    if usual is None:
        return Needs("a claimed MAE or RMSE")
    typical, largest = values[usual], values.get("max_error")
    both = "mae" in values and "rmse" in values
    if largest is not None and largest <= _OUTLIER * _without_largest(values, usual, audit.rows):
        return None
    if both and values["rmse"] <= _ORDINARY_TAILS * typical:
        return None
    said = (
        f"{spoken(usual)} {number(typical)}"
        if usual not in audit.claims
        else quoted(usual, audit.claims[usual])
    )
    if largest is not None and typical:
        return (
            f"The largest miss, {audit.claims['max_error'].text}, is "
            f"{times(round(largest / typical))} the {said}, so a few rows may make up most of "
            "the damage."
        )
    if both:
        return (
            f"RMSE {number(values['rmse'])} is far above the {said}, so a few rows may make up "
            "most of the damage."
        )
    return f"The {said} alone cannot show whether a few rows miss by far more."


def _without_largest(values: dict[str, float], usual: str, rows: int | None) -> float:
    """The typical miss of the other rows, as well as the claims can tell it."""
    if not rows or rows < 3 or usual == "median_absolute_error":
        return values[usual]
    powers = {name: power for name, power in {"mae": 1, "rmse": 2}.items() if name in values}
    return max(
        float(
            (max(rows * values[name] ** power - values["max_error"] ** power, 0) / (rows - 1))
            ** (1 / power)
        )
        for name, power in powers.items()
    )


RULE = Check(
    "outlier-dominates",
    "warning",
    check,
    fix="Find out whether such rows are faults in the data or cases that will recur; report "
    "both figures.",
    ask_for="RMSE and the sorted residuals",
    tasks=("regression",),
    on_claim=on_claim,
)
