"""Whether a binary model's outputs run against its labels."""

from fourfold.measures.result import Estimate
from fourfold.report.result import ReportResult


def agreement(report: ReportResult, scored: bool) -> tuple[Estimate, float]:
    """ROC-AUC, or kappa for labels alone, with the value that chance gives."""
    return (report.metrics["roc_auc"], 0.5) if scored else (report.metrics["kappa"], 0.0)


def is_inverted(report: ReportResult, scored: bool) -> bool:
    """Only far below chance, so that a coin is not called inverted."""
    estimate, chance = agreement(report, scored)
    return estimate.far_below(chance)
