"""What the report's pipeline asks of an analysis."""

from collections.abc import Iterable, Sequence

from fourfold.engine.units import Query
from fourfold.measures.context import Context
from fourfold.report.result import ReportResult


class Analysis:
    """One part of a report beyond the task's own. The pipeline takes each step for every analysis
    that applies before it takes the next, and an analysis overrides the steps that it needs."""

    def prepare(self, contexts: Sequence[Context]) -> Sequence[Context]:
        """Before anything is measured, for all the models on one sample together."""
        return contexts

    def needs(self, context: Context) -> Iterable[Query]:
        """The queries that `run` will make, so that they can share passes with others."""
        return ()

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        """The report with this analysis's own fields."""
        return report

    def revise(self, context: Context, report: ReportResult) -> ReportResult:
        """The report with whatever this analysis marks or withholds among the others' fields."""
        return report
