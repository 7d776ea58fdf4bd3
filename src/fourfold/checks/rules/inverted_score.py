"""A score that runs the wrong way."""

from fourfold.analyses.labels.inversion import agreement, is_inverted
from fourfold.checks.check import Check, Needs, Outcome
from fourfold.checks.rules import no_better_than_baseline
from fourfold.render.wording import share
from fourfold.report.result import ReportResult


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
    return (
        f"Positives get the lower scores: ROC-AUC is {share(estimate.value)}, and would be "
        f"{share(1 - estimate.value)} with the score turned round."
    )


RULE = Check(
    "inverted-score",
    "critical",
    check,
    fix="Use the other class's score, or name the other class with --positive.",
    ask_for="which class a high score stands for",
    tasks=("binary",),
    explains=("no-better-than-baseline", *no_better_than_baseline.RULE.explains),
)
