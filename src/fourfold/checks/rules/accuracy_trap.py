"""A high accuracy that doing nothing nearly matches."""

from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.measures.spec import Span
from fourfold.render.wording import count, percent
from fourfold.report.result import ReportResult
from fourfold.tasks.claims import claim_rules, span_of

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult

LOPSIDED = 0.85
_LOOKS_GOOD = 0.8


def check(report: ReportResult) -> Outcome:
    accuracy = report.metrics["accuracy"]
    if accuracy.undefined:
        return Needs("a threshold (--threshold)")
    halves_the_errors = 1 - accuracy.value <= (1 - accuracy.baseline) / 2
    if accuracy.baseline <= LOPSIDED or accuracy.value < _LOOKS_GOOD or halves_the_errors:
        return None
    majority, missed = "always naming the commonest class", ""
    if counts := report.counts:
        majority = (
            "flagging nothing" if counts.positives < counts.negatives else "flagging everyone"
        )
        if 0 < counts.positives < counts.negatives and counts.missed:
            missed = (
                f", and the model misses {count(counts.missed)} of {count(counts.positives)} "
                "positives"
            )
    return (
        f"Accuracy {percent(accuracy.value)} says little: {majority} scores "
        f"{percent(accuracy.baseline)}{missed}."
    )


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised unless the claims show a fair class balance, or half the errors of doing nothing."""
    if "accuracy" not in audit.claims and not (audit.counts and "caught" in audit.claims):
        return Needs("a claimed accuracy")
    known, balance = audit.metrics["accuracy"], prevalence_span(audit)
    accuracy = audit.claims["accuracy"].value if known.undefined else known.value
    rarest = min(balance.low, 1 - balance.high)
    halves_the_errors = 1 - accuracy <= rarest / 2 or _rare_class_is_found(audit, balance)
    if 1 - rarest <= LOPSIDED or accuracy < _LOOKS_GOOD or halves_the_errors:
        return None
    if audit.prevalence is None and rarest > 1 - accuracy:
        return (
            f"Accuracy {percent(accuracy)} may say little: the figures allow a class balance at "
            f"which doing nothing scores {percent(1 - rarest)}."
        )
    if audit.prevalence is None:
        majority = claim_rules(audit.task).baseline_rule
        return (
            f"Accuracy {percent(accuracy)} says little without the class balance: if "
            f"{percent(accuracy)} of the rows are of one class, {majority} scores the same."
        )
    majority = "flagging nothing" if audit.prevalence < 0.5 else "flagging everyone"
    return (
        f"Accuracy {percent(accuracy)} says little: {majority} scores {percent(1 - rarest)}"
        f"{_worst_recall(audit) if audit.prevalence < 0.5 else ''}."
    )


def prevalence_span(audit: "AuditResult") -> Span:
    """The shares of positives that the claims allow."""
    if audit.prevalence is None:
        return span_of(audit.ranges, "prevalence", 1)
    return Span(audit.prevalence, audit.prevalence)


def _rare_class_is_found(audit: "AuditResult", balance: Span) -> bool:
    """Whether the rare class's own recall and precision show that the errors are halved."""
    sides = [("recall", "precision")] * (balance.low < 1 - LOPSIDED)
    sides += [("specificity", "npv")] * (balance.high > LOPSIDED)
    for names in sides:
        recall, precision = (span_of(audit.ranges, name, 1) for name in names)
        if not precision.low or max(1 + end * (1 / precision.low - 2) for end in recall) > 0.5:
            return False
    return True


def _worst_recall(audit: "AuditResult") -> str:
    if (counts := audit.counts) and audit.test_prevalence is None:
        missed = (
            f", and the model misses {count(counts.missed)} of {count(counts.positives)} positives"
        )
        return missed if counts.missed else ""
    if "recall" not in audit.ranges or "recall" in audit.metrics:
        return ""
    least = percent(audit.ranges["recall"].low)
    if audit.positives and "caught" in audit.ranges and audit.test_prevalence is None:
        least = f"{count(audit.ranges['caught'].low)} in {audit.positives:,}"
    return f", and recall could be as low as {least}"


RULE = Check(
    "accuracy-trap",
    "warning",
    check,
    fix="Judge the model by recall, precision and cost, not by accuracy.",
    ask_for="the four counts",
    tasks=("binary", "multiclass"),
    on_claim=on_claim,
)
