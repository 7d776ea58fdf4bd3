"""How a regression is measured."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fourfold.analyses.decision.result import DecisionResult
from fourfold.measures.catalog import means
from fourfold.measures.catalog.quantiles import max_error
from fourfold.measures.context import Context
from fourfold.measures.evaluator import Evaluator, Family, RowLoss, overall
from fourfold.measures.registry import metrics_of
from fourfold.measures.spec import ErrorMetric, ErrorQuantile, MetricSpec
from fourfold.report.result import About, ReportResult
from fourfold.tasks.regression.cost import ErrorCost
from fourfold.tasks.regression.diagnostics import (
    density_need,
    diagnose,
    diagnostic_needs,
    size_bands,
    worst_rows,
)
from fourfold.tasks.regression.errors import ErrorMetrics, deciding_metric, miss_size, truth_of
from fourfold.tasks.regression.quantiles import ErrorQuantiles, LargestError


class RegressionEvaluator(Evaluator):
    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [*metrics_of(ErrorMetric), max_error, means.cost, *metrics_of(ErrorQuantile)]

    def families(self, context: Context) -> Sequence[Family]:
        errors, costs = ErrorMetrics(context), context.options.costs
        priced = [ErrorCost(context, costs, errors)] if costs else []
        return [errors, LargestError(context), *priced, ErrorQuantiles(context)]

    def describe(self, context: Context, about: About) -> ReportResult:
        errors, *_ = families = self.families(context)
        context.source.declare([density_need(context)])
        truth, model = truth_of(context), context.model
        assert isinstance(errors, ErrorMetrics)
        sizes = size_bands(context)
        context.source.declare(diagnostic_needs(context, sizes))
        metrics = overall(context, families)
        worst = worst_rows(context, metrics["mse"].value * truth.values.tally.total("weight"))
        return ReportResult(
            "regression",
            context.sample.rows,
            replace(about, output_range=(float(model.low), float(model.high))),
            deciding_metric(truth).name,
            metrics,
            worst_rows=worst,
            regression=diagnose(context, metrics, worst, sizes, errors.heavy_tailed(None)),
        )

    def row_losses(self, context: Context) -> Mapping[str, RowLoss]:
        return {"mae": RowLoss(miss_size(context.predicted))}

    def decide(self, context: Context) -> DecisionResult | None:
        from fourfold.tasks.regression.decision import decide_shift

        assert context.options.costs is not None
        return decide_shift(context, context.options.costs)


EVALUATOR = RegressionEvaluator()
