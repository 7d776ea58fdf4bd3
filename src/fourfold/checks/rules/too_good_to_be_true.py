"""Results so near perfect that the truth has probably leaked into the inputs."""

from typing import TYPE_CHECKING

from fourfold.analyses.leakage.perfection import (
    NEAR_PERFECT,
    SURELY_ABOVE,
    fit_metric,
    near_perfect,
)
from fourfold.checks.check import Check, Needs, Outcome
from fourfold.errors import first_few
from fourfold.measures.registry import METRICS
from fourfold.render.wording import share
from fourfold.report.result import ReportResult
from fourfold.tasks.claims import claim_rules

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult

# A claim may lack the metrics that a report is judged by, so these stand in for them.
_NEAR_PERFECT = {
    **NEAR_PERFECT,
    **dict.fromkeys(["macro_roc_auc", "accuracy", "balanced_accuracy"], NEAR_PERFECT["roc_auc"]),
    **dict.fromkeys(
        ["mcc", "f1", "macro_f1", "average_precision"], (1 + NEAR_PERFECT["kappa"]) / 2
    ),
}


def check(report: ReportResult) -> Outcome:
    name = fit_metric(report)
    if (estimate := report.metrics.get(name)) is None:
        return Needs("a metric whose perfect value is known")
    if estimate.undefined:
        return Needs("a truth that varies")
    if not near_perfect(report):
        return None
    message = _near_perfect(name, estimate.value)
    if leaks := [leak.column for leak in (report.hygiene and report.hygiene.giveaways) or ()]:
        each = "column {} alone gives" if len(leaks) == 1 else "columns {} each give"
        return f"{message}: {each.format(first_few(leaks))} the truth away."
    return f"{message}."


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised where a claimed metric is near perfect, on rows enough to rule out luck."""
    if audit.measured_on == "train":
        return Needs("figures from test rows")
    names = [name for name in _NEAR_PERFECT if name in audit.metrics]
    if audit.counts:
        names = [name for name in names if name in NEAR_PERFECT]
    elif "f1" in audit.ranges and audit.ranges["f1"].high < NEAR_PERFECT["kappa"]:
        names = [name for name in names if name != "accuracy"]
    if not names:
        return Needs(claim_rules(audit.task).shows_fit)
    for name in names:
        estimate = audit.metrics[name]
        # With a rare class, a near-perfect accuracy takes no skill at all.
        baseline = estimate.baseline if name == "accuracy" and audit.prevalence is not None else 0
        skilful = 1 - estimate.value <= (1 - NEAR_PERFECT["kappa"]) * (1 - baseline) or not baseline
        if estimate.value >= _NEAR_PERFECT[name] and skilful and not estimate.low < SURELY_ABOVE:
            return f"{_near_perfect(name, estimate.value)}."
    return None


def _near_perfect(name: str, value: float) -> str:
    return (
        f"{METRICS[name].title} {share(value)} is near perfect, which more often means a leak "
        "than a great model"
    )


RULE = Check(
    "too-good-to-be-true",
    "warning",
    check,
    fix="Remove any input that is only known after the outcome, and test on untouched rows.",
    ask_for="the list of inputs, with when each becomes known",
    on_claim=on_claim,
    as_tested=True,
)
