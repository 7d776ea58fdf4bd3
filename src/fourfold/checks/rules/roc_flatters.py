"""A high ROC-AUC with poor precision at any useful recall."""

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import percent, share
from fourfold.report.result import ReportResult

HIGH = 0.8
USEFUL_RECALL = 0.5
# How far precision must fall short of ROC-AUC: under 50% at 0.95, under 35% at 0.8.
SHORTFALL = 0.45


def check(report: ReportResult) -> Outcome:
    auc = report.metrics["roc_auc"]
    if auc.undefined or report.curves is None:
        return Needs("scores (--score) for rows of both classes")
    points = zip(report.curves.recall, report.curves.precision, strict=True)
    best = max(precision for recall, precision in points if recall >= USEFUL_RECALL)
    if auc.value < HIGH or best >= auc.value - SHORTFALL:
        return None
    return (
        f"ROC-AUC {share(auc.value)} flatters: to catch half of the positives, at best "
        f"{percent(best)} of the flags are right."
    )


RULE = Check(
    "roc-flatters",
    "warning",
    check,
    fix="Lead with PR-AUC, and choose the threshold from the sweep.",
    ask_for="PR-AUC and a threshold sweep",
    tasks=("binary",),
)
