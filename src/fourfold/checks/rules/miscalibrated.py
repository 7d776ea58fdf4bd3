"""Scores that look like probabilities but are not the chances they claim."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import percent, share
from fourfold.report.result import ReportResult
from fourfold.stats.constants import SIGNIFICANCE


def check(report: ReportResult) -> Outcome:
    if report.calibration is None:
        return Needs("scores that are probabilities")
    if report.calibration.observed in (0, 1):
        return Needs("rows of both classes")
    wrong = report.calibration.mismatch
    if wrong is None or wrong.p_value > SIGNIFICANCE:
        return None
    ends = " to ".join(dict.fromkeys(map(share, (wrong.start, wrong.end))))
    where = (
        "All the rows"
        if wrong.rows == report.rows
        else f"The {wrong.rows:,} rows that score {ends}"
    )
    return (
        f"{where} claim a chance of {percent(wrong.claimed)} on average, but "
        f"{percent(wrong.observed)} were positive, so the scores are not true probabilities."
    )


RULE = Check(
    "miscalibrated",
    "warning",
    check,
    fix="Use the scores only to rank, or correct them with report.calibration.apply(scores).",
    ask_for="the table of claimed against observed rates",
    tasks=("binary",),
)
