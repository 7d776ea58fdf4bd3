"""What claims about a regression establish: the sizes of its errors bound one another."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from fourfold.commands.audit.result import AuditResult, QuestionKey
from fourfold.engine.rows import NO_COLUMNS, Array
from fourfold.measures.catalog import means
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ErrorMetric, Law, MetricSpec, Predicted, Span
from fourfold.stats.distributions import t_for
from fourfold.tasks.claims import Answer, ClaimRules, Figures, invariant, span_of

_TYPICAL, _LARGE = {"mae", "median_absolute_error"}, {"rmse", "mse", "beyond_tolerance"}
# Two samples of a truth that differ in size, sign, scale and shape.
_TRUTHS = np.array([1.0, 2.0, 4.0, 9.0, 31.0]), np.array([-70.0, -3.0, 11.0, 12.0, 13.0, 19.0])


class RegressionRules(ClaimRules):
    task = "regression"
    shows_skill = shows_fit = "R²"

    def laws(self, audit: AuditResult) -> Iterator[Law]:
        for figures, smaller, larger, why in _inequalities(audit.claims):
            yield Law(figures.split(), smaller, larger, why)

    def estimate(self, metric: MetricSpec, value: float, audit: AuditResult) -> Estimate:
        """MAE gets a t interval beside RMSE, since the two give the variance of the misses."""
        figures, rows = audit.claims, audit.rows or 0
        if metric is not means.mae or "rmse" not in figures or rows < 2:
            return super().estimate(metric, value, audit)
        variance = max(figures["rmse"].high ** 2 - figures["mae"].low ** 2, 0)
        half_width = float(t_for(audit.about.level, rows - 1)) * math.sqrt(variance / (rows - 1))
        ends = max(value - half_width, 0), value + half_width
        return Estimate(value, *ends, method="t, with the spread that RMSE implies")

    def baseline(self, metric: MetricSpec, audit: AuditResult) -> float:
        """What predicting a constant scores, where R² tells it or it is the same for any truth."""
        figures = audit.claims
        if metric in (means.mse, means.rmse) and "r2" in figures and figures["r2"].high < 1:
            unexplained = 1 - figures["r2"].value
            return figures[metric.name].value / (
                unexplained if metric is means.mse else math.pow(unexplained, 0.5)
            )
        if isinstance(metric, ErrorMetric) and not metric.needs_tolerance:
            return invariant([_of_a_constant(metric, truth) for truth in _TRUTHS])
        return math.nan

    def missing_metrics(self, audit: AuditResult) -> str | None:
        if audit.metrics.keys() & _TYPICAL and audit.metrics.keys() & _LARGE:
            return None
        return "Ask for both MAE and RMSE: the typical miss, and the large ones."

    def answers(self, audit: AuditResult) -> Mapping[QuestionKey, Answer]:
        said = "Always predicting the mean, which has an R² of 0."
        return {"baseline": Answer(False, said)} if "r2" in audit.metrics else {}


RULES = RegressionRules()


def _of_a_constant(metric: ErrorMetric, truth: Array) -> float:
    """The metric of always predicting the mean or the median, as each of its sums asks."""
    sums = {"weight": float(len(truth))}
    for one in metric.sums:
        constant = np.median(truth) if one.baseline == "median" else truth.mean()
        row = Predicted(truth, np.full_like(truth, constant), float(truth.mean()), None)
        sums[one.name] = one.of_row(NO_COLUMNS, row).sum()
    return float(metric(sums))


def _inequalities(figures: Figures) -> Iterator[tuple[str, float, float, str]]:
    """The fields of each `Law`, with its figures parted by spaces."""
    mae, rmse, mse, median, largest, rows = (
        span_of(figures, name)
        for name in ("mae", "rmse", "mse", "median_absolute_error", "max_error", "rows")
    )
    root = "RMSE is the square root of MSE"
    yield "rmse mse", rmse.low**2, mse.high, root
    yield "rmse mse", mse.low, rmse.high**2, root
    squared = Span(max(mse.low, rmse.low**2), min(mse.high, rmse.high**2))
    bias = max(span_of(figures, "bias").low, -span_of(figures, "bias").high, 0)
    yield "mae rmse mse", mae.low**2, squared.high, "RMSE is never below MAE"
    for name, size in {"mae": mae.high, "rmse mse": squared.high**0.5}.items():
        yield f"bias {name}", bias, size, "the bias is never larger than the average miss"
        half = "half of the rows miss by the median or more, which alone averages more than that"
        yield (
            f"median_absolute_error {name}",
            median.low / (2 if name == "mae" else 2**0.5),
            size,
            half,
        )
    sizes = {"mae": mae.low, "rmse mse": squared.low**0.5, "median_absolute_error": median.low}
    for name, size in {**sizes, "bias": bias}.items():
        yield f"{name} max_error", size, largest.high, "no average is above the largest miss"
    too_small = "the misses are too small to make so large an RMSE"
    yield "mae rmse mse max_error", squared.low, mae.high * largest.high, too_small
    if "rows" not in figures:
        return
    count, alone = rows.low, "the largest miss alone makes the average larger than that"
    yield "rows mae rmse mse", squared.low, count * mae.high**2, too_small
    yield "rows mae max_error", largest.low, count * mae.high, alone
    yield "rows rmse mse max_error", largest.low**2, count * squared.high, alone
    if count > 1 and (worst := max(largest.low, mae.low)) <= count * mae.low:
        rest = (count * mae.low - worst) ** 2 / (count - 1)
        yield "rows mae rmse mse max_error", worst**2 + rest, count * squared.high, alone
