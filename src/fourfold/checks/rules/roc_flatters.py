"""A high ROC-AUC with poor precision at any useful recall."""

from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.checks.rules.accuracy_trap import prevalence_span
from fourfold.render.wording import percent, share
from fourfold.report.result import ReportResult
from fourfold.tasks.claims import span_of

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult

_HIGH = 0.8
_USEFUL_RECALL = 0.5
# How far precision must fall short of ROC-AUC: under 50% at 0.95, under 35% at 0.8.
_SHORTFALL = 0.45


def check(report: ReportResult) -> Outcome:
    auc = report.metrics["roc_auc"]
    if auc.undefined or report.curves is None:
        return Needs("scores (--score) for rows of both classes")
    points = zip(report.curves.recall, report.curves.precision, strict=True)
    best = max(precision for recall, precision in points if recall >= _USEFUL_RECALL)
    if auc.value < _HIGH or best >= auc.value - _SHORTFALL:
        return None
    return (
        f"ROC-AUC {share(auc.value)} flatters: to catch half of the positives, at best "
        f"{percent(best)} of the flags are right."
    )


def on_claim(audit: "AuditResult") -> Outcome:
    """Raised unless the class balance or another figure keeps precision near ROC-AUC."""
    if "roc_auc" not in audit.metrics:
        return Needs("a claimed ROC-AUC")
    auc, rare = audit.metrics["roc_auc"].value, prevalence_span(audit).low
    # An area of `auc` leaves room for no more false alarms than this at a useful recall.
    false_alarms = min((1 - auc) / (1 - _USEFUL_RECALL), 1) * (1 - rare)
    caught = _USEFUL_RECALL * rare
    worst = caught / (caught + false_alarms) if false_alarms else 1.0
    area = audit.metrics.get("average_precision")
    shown = [worst, area.value] if area and not area.undefined else [worst]
    if _recall(audit) >= _USEFUL_RECALL:
        shown.append(span_of(audit.ranges, "precision", 1).low)
    if auc < _HIGH or max(shown) >= auc - _SHORTFALL:
        return None
    if area and not area.undefined:
        return f"ROC-AUC {share(auc)} flatters: PR-AUC is only {share(shown[1])}."
    if audit.prevalence is None:
        return (
            f"ROC-AUC {share(auc)} may flatter: if positives are rare, most flags can be false "
            "alarms all the same."
        )
    return (
        f"ROC-AUC {share(auc)} may flatter: with {percent(rare)} positives, catching half of them "
        f"could leave as few as {percent(worst)} of the flags right."
    )


def _recall(audit: "AuditResult") -> float:
    claimed = audit.metrics.get("recall")
    return claimed.value if claimed else span_of(audit.ranges, "recall", 1).low


RULE = Check(
    "roc-flatters",
    "warning",
    check,
    fix="Lead with PR-AUC, and choose the threshold from the sweep.",
    ask_for="PR-AUC and a threshold sweep",
    tasks=("binary",),
    on_claim=on_claim,
)
