"""The summary of graded items: the grades on a fine grid."""

from collections.abc import Mapping, Sequence

from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Scores
from fourfold.engine.rows import column
from fourfold.measures.context import Context
from fourfold.tasks.summaries import (
    ENDS,
    Layout,
    SavedTable,
    Summarizer,
    Tables,
    tally_on_grid,
    value_on_grid,
)


class GradedSummarizer(Summarizer):
    def build(self, context: Context, header: SummaryHeader) -> Tables:
        grades = Scores(context.predicted, self.grid(header))
        return {"grades": tally_on_grid(context.source, grades)}

    def layout(self, header: SummaryHeader) -> Mapping[str, Layout]:
        return {"grades": Layout(("cell",), ("total",), ENDS)}

    def saved_tables(self, header: SummaryHeader, tables: Tables) -> Sequence[SavedTable]:
        table, grade = tables["grades"], column("prediction")
        sums = [(grade, table["total"])]
        return [SavedTable(table, [value_on_grid(grade, table)], sums, splits=True)]


SUMMARIZER = GradedSummarizer()
