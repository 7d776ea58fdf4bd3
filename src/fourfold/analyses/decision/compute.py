"""The decision's place in a report."""

from dataclasses import replace

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.decision.result import Decision
from fourfold.measures.context import Context
from fourfold.report.result import ReportResult


class Deciding(Analysis):
    """Recommends a rule, unless a finding shows that none can be trusted."""

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        return report if report.no_rule else replace(report, decision=decide(context))


ANALYSIS = Deciding()


def decide(context: Context) -> Decision | None:
    """The task's recommended rule, given a price or a limit to decide by."""
    costs = context.options.costs
    if costs and not costs.given:  # every price is zero
        context = replace(context, options=replace(context.options, costs=None))
    return context.evaluator.decide(context)
