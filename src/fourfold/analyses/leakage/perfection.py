"""Whether a result is so near perfect that a leak is the likelier cause."""

from fourfold.report.result import ReportResult

NEAR_PERFECT = {"roc_auc": 0.998, "kappa": 0.98, "r2": 0.999}
# A handful of rows can be perfect by luck.
SURELY_ABOVE = 0.8


def fit_metric(report: ReportResult) -> str:
    """The metric that measures how well the outputs fit the truth, whatever the class balance."""
    return "r2" if report.regression else "roc_auc" if report.curves else "kappa"


def near_perfect(report: ReportResult) -> bool:
    estimate = report.metrics.get(name := fit_metric(report))
    return bool(estimate and estimate.value >= NEAR_PERFECT[name] and estimate.low >= SURELY_ABOVE)
