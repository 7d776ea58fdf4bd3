"""Positives that fade from the newest rows, as they do when they are reported late."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import count
from fourfold.report.result import ReportResult


def check(report: ReportResult) -> Outcome:
    if not (report.labels and report.labels.fade_tested):
        return Needs(
            "more positives, over more dates" if report.periods else "a column of times (--time)"
        )
    if (fade := report.labels.fade) is None:
        return None
    cause = (
        "Either labels are still to come, or positives have really fallen."
        if fade.positives < fade.expected
        else "Many have no label yet, so positives are probably labelled first."
    )
    return (
        f"Rows from {fade.since} hold {fade.positives:,} positives, where their scores would "
        f"earlier have given about {count(round(fade.expected))}. {cause} "
        f"So the {fade.left_out:,} labelled rows from "
        f"{fade.left_out_since} are left out."
    )


RULE = Check(
    "late-labels",
    "warning",
    check,
    fix="Say how long a positive may take to be reported, with --matures. If labels are never "
    "late, give --matures 0 to measure every row.",
    ask_for="the delay from each row to the report of its outcome",
    tasks=("binary",),
    explains=("miscalibrated",),
)
