"""The decision's place in a report."""

from collections.abc import Iterable
from dataclasses import replace

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.decision.result import DecisionResult
from fourfold.engine.units import Query
from fourfold.measures.context import Context
from fourfold.report.result import ReportResult


class Deciding(Analysis):
    """Recommends a rule, unless a finding shows that none can be trusted."""

    def needs(self, context: Context) -> Iterable[Query]:
        if not context.sample.boolean_truth or context.biased:
            return ()
        from fourfold.analyses.decision.binary import binary_queries

        return binary_queries(context)

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        return report if report.no_rule else replace(report, decision=decide(context))


ANALYSIS = Deciding()


def decide(context: Context) -> DecisionResult | None:
    """The task's recommended rule, given a price or a limit to decide by."""
    costs = context.options.costs
    if costs and not costs.given:  # every price is zero
        context = replace(context, options=replace(context.options, costs=None))
    return context.evaluator.decide(context)
