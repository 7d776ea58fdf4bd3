"""A model that gives every row the same answer."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.checks.rules import no_better_than_baseline
from fourfold.render.wording import label, number
from fourfold.report.result import ReportResult


def check(report: ReportResult) -> Outcome:
    if report.rows < 2:
        return Needs("more than one row")
    if not report.confusion and (ends := report.about.output_range):
        answer = number(ends[0]) if ends[0] == ends[1] else None
    else:
        predicted = [row for row in report.per_class if row.predicted]
        answer = repr(label(predicted[0].label)) if len(predicted) == 1 else None
    return answer and f"The model gives the same answer, {answer}, for all {report.rows:,} rows."


RULE = Check(
    "constant-score",
    "critical",
    check,
    fix="Check that the right column was saved, and that the model's inputs reach it.",
    ask_for="the distribution of the model's outputs",
    # Where labels alone were given, "never flags" is also the plainest case of the accuracy trap.
    explains=tuple(
        code
        for code in ("no-better-than-baseline", *no_better_than_baseline.RULE.explains)
        if code != "accuracy-trap"
    ),
)
