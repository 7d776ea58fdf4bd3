"""A few rows that make up most of the squared error."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import number, percent
from fourfold.report.result import ReportResult

# The share of the squared error that one row, or several, must hold.
_DOMINATES = {True: 0.25, False: 0.5}
# And the size of their misses, in RMSEs of the other rows: normal errors never get there.
FREAK = 5


def check(report: ReportResult) -> Outcome:
    assert report.regression is not None
    rmse, weight = report.metrics["rmse"].value, report.rows
    if not report.regression.without_worst:
        return Needs("at least 3 rows") if rmse else None
    for rest in report.regression.without_worst:
        typical = rmse * (rest.share * weight / rest.rows) ** 0.5
        if (
            rest.share >= _DOMINATES[rest.rows == 1]
            and typical >= FREAK * (1 + 3 / weight) * rest.metrics["rmse"]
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
    return f" ({report.about.id_name or 'row'} {worst.id} is off by {number(abs(worst.error), 4)})"


RULE = Check(
    "outlier-dominates",
    "warning",
    check,
    fix="Find out whether such rows are faults in the data or cases that will recur; report "
    "both figures.",
    ask_for="RMSE and the sorted residuals",
    tasks=("regression",),
)
