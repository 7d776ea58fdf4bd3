"""Test rows that the model has in effect already seen."""

from typing import TYPE_CHECKING

from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome
from fourfold.errors import plural
from fourfold.report.result import ReportResult

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult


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


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised where the claim itself says so."""
    if audit.measured_on is None:
        return Needs("the rows it was measured on (--measured-on train or test)")
    if audit.measured_on == "test":
        return None
    return (
        "The figures come from the rows that the model was trained on, where memorising scores "
        "perfectly, so they say nothing about new rows."
    )


RULE = Check(
    "scored-on-training-rows",
    "critical",
    check,
    fix="Split by whole ids or clusters, and test only on rows later than all training rows.",
    ask_for="a score on an untouched test set",
    tasks=ALL_TASKS,
    on_claim=on_claim,
    as_tested=True,
)
