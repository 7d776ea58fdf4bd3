"""What must hold between the fields of a saved result, beyond their types."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass

from fourfold.results.calibration import NetBenefit, Recalibration, Reliability
from fourfold.results.classification import Curves, FourCounts
from fourfold.results.decision import CostCurve
from fourfold.results.estimate import Estimate
from fourfold.results.regression import Density, Histogram
from fourfold.results.report import ReportResult
from fourfold.results.summary import Outline

# Every report has these, if only as undefined. Without one, a gate would fail for no true reason.
_ALWAYS_MEASURED = {
    "binary": """accuracy balanced_accuracy precision recall specificity npv f1 flag_rate
        false_alarm_rate mcc kappa roc_auc average_precision brier log_loss ece calibration_slope
        calibration_intercept""",
    "multiclass": """accuracy balanced_accuracy mcc kappa macro_precision macro_recall macro_f1
        weighted_precision weighted_recall weighted_f1""",
    "regression": "mae mse rmse r2 bias mape wape max_error median_absolute_error",
    "graded": "mean_grade",
}


def contradictions(part: object) -> Iterator[str]:
    """Those of this part of a result, and of all that it holds."""
    if isinstance(part, Mapping):
        inner = tuple(part.values())
    elif is_dataclass(part):
        if problem := _contradiction(part):
            yield problem
        inner = tuple(vars(part).values())
    else:
        inner = part if isinstance(part, tuple) and part and is_dataclass(part[0]) else ()
    for one in inner:
        yield from contradictions(one)


def _contradiction(part: object) -> str | None:
    match part:
        case Curves() | CostCurve() | Reliability() | NetBenefit() | Recalibration() | Density():
            lengths = {len(one) for one in vars(part).values() if isinstance(one, tuple) and one}
            if len(lengths) > 1:
                return f"the columns of its {type(part).__name__} differ in length"
        case Histogram() if len(part.edges) != len(part.counts) + 1:
            return "its histogram has the wrong number of edges"
        case FourCounts() if not all(-1e-6 <= count < math.inf for count in vars(part).values()):
            return "one of four counts is missing or below zero"
        case Outline(task="binary") if len(part.classes) != 2 or part.classes[1] is None:
            return "it does not name two classes"
        case ReportResult():
            return _of_report(part)
    return None


def _of_report(report: ReportResult) -> str | None:
    for name in (report.headline, *_ALWAYS_MEASURED.get(report.task, "").split()):
        if name not in report.metrics:
            return f"the metric {name!r} is missing"
    for name, estimate in report.metrics.items():
        if _is_broken(estimate):
            return f"the metric {name!r} has no value, or half an interval"
    sides = {len(report.confusion), *map(len, report.confusion)}
    if report.confusion and sides != {len(report.classes)}:
        return "its confusion matrix does not match its classes"
    return None if report.rows > 0 else "it has no rows"


def _is_broken(estimate: Estimate) -> bool:
    unexplained = math.isnan(estimate.value) and not estimate.undefined
    return unexplained or math.isnan(estimate.low) != math.isnan(estimate.high)
