"""A high accuracy that doing nothing nearly matches."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import count, percent
from fourfold.report.result import ReportResult

LOPSIDED = 0.85
LOOKS_GOOD = 0.8


def check(report: ReportResult) -> Outcome:
    accuracy = report.metrics["accuracy"]
    if accuracy.undefined:
        return Needs("a threshold (--threshold)")
    halves_the_errors = 1 - accuracy.value <= (1 - accuracy.baseline) / 2
    if accuracy.baseline <= LOPSIDED or accuracy.value < LOOKS_GOOD or halves_the_errors:
        return None
    idle, missed = "always naming the commonest class", ""
    if counts := report.counts:
        idle = "flagging nothing" if counts.positives < counts.negatives else "flagging everyone"
        if 0 < counts.positives < counts.negatives and counts.missed:
            missed = (
                f", and the model misses {count(counts.missed)} of {count(counts.positives)} "
                "positives"
            )
    return (
        f"Accuracy {percent(accuracy.value)} says little: {idle} scores "
        f"{percent(accuracy.baseline)}{missed}."
    )


RULE = Check(
    "accuracy-trap",
    "warning",
    check,
    fix="Judge the model by recall, precision and cost, not by accuracy.",
    ask_for="the four counts",
    tasks=("binary", "multiclass"),
)
