"""Test rows that the model has in effect already seen."""

from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome
from fourfold.errors import plural
from fourfold.report.result import ReportResult


def check(report: ReportResult) -> Outcome:
    hygiene = report.hygiene
    if not (hygiene and hygiene.training_rows):
        return Needs("training rows marked by --split, with --id, --cluster or --time")
    if not hygiene.on_both_sides and hygiene.before_training is None:
        return Needs("--id, --cluster or --time")
    causes = [
        f"the {shared.column!r} of {plural(shared.rows, 'test row')} is also in the training rows"
        for shared in hygiene.on_both_sides
        if shared.count
    ]
    if hygiene.before_training:
        causes.append(
            f"training rows are dated after {plural(hygiene.before_training, 'test row')}"
        )
    return f"The test is not on unseen data: {', and '.join(causes)}." if causes else None


RULE = Check(
    "scored-on-training-rows",
    "critical",
    check,
    fix="Split by whole ids or clusters, and test only on rows later than all training rows.",
    ask_for="a score on an untouched test set",
    tasks=ALL_TASKS,
)
