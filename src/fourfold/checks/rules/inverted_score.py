"""A score that runs the wrong way."""

from typing import TYPE_CHECKING

from fourfold.analyses.labels.inversion import agreement, is_inverted
from fourfold.checks.check import Check, Needs, Outcome
from fourfold.checks.rules import no_better_than_baseline
from fourfold.render.wording import share
from fourfold.report.result import ReportResult

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult


def check(report: ReportResult) -> Outcome:
    ranked = report.curves is not None
    estimate, _ = agreement(report, ranked)
    if estimate.undefined:
        return Needs("rows of both classes")
    if not is_inverted(report, ranked):
        return None
    if not ranked:
        blocked = bool(report.counts and not report.counts.caught)
        return (
            f"The labels are wrong more often than chance allows (kappa {share(estimate.value)})."
        ) + " No flagged row is positive: were they blocked, and saved as negatives?" * blocked
    return _message(estimate.value)


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised where ROC-AUC is below 0.5, interval and all."""
    if "roc_auc" not in audit.metrics:
        return Needs("a claimed ROC-AUC")
    auc = audit.metrics["roc_auc"]
    return _message(auc.value) if no_better_than_baseline.below_chance(auc) else None


def _message(auc: float) -> str:
    return (
        f"Positives get the lower scores: ROC-AUC is {share(auc)}, and would be "
        f"{share(1 - auc)} with the score turned round."
    )


RULE = Check(
    "inverted-score",
    "critical",
    check,
    fix="Use the other class's score, or name the other class with --positive.",
    ask_for="which class a high score stands for",
    tasks=("binary",),
    explains=("no-better-than-baseline", *no_better_than_baseline.RULE.explains),
    on_claim=on_claim,
    as_tested=True,
)
