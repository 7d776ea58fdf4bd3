"""A report on a summary: the ordinary pipeline, on a sample whose source is the saved tables."""

from collections.abc import Iterator

from fourfold.commands.summary.data import SummaryData
from fourfold.commands.summary.questions import allowed, cannot_answer
from fourfold.commands.summary.result import SummaryHeader
from fourfold.commands.summary.source import SummarySource
from fourfold.engine.plan import ScanPlan
from fourfold.errors import plural
from fourfold.prepare.sample import Sample
from fourfold.report.pipeline import analyse, contexts
from fourfold.report.result import ReportResult
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.registry import TASKS
from fourfold.tasks.summaries import summarizer_of


def report_on(summary: SummaryData, options: Options) -> ReportResult:
    """Everything but the findings."""
    options = allowed(summary, options)
    [context] = contexts(sample_of(summary, options.seed), options)
    return analyse(context)


def sample_of(summary: SummaryData, seed: int) -> Sample:
    """`seed` decides how the rows are split among units."""
    header, summarizer = summary.header, summarizer_of(summary.header)
    tables = summarizer.saved_tables(header, summary.tables)
    unlabelled = summarizer.unlabelled(header, summary.tables)
    return Sample(
        # Queries joined into one pass would need a table with the keys of them all.
        ScanPlan(SummarySource.of(tables, header.weighted, seed), sharing=False),
        TASKS[header.task],
        header.rows,
        (summarizer.model(header),),
        classes=header.classes,
        truth_name=header.truth,
        truth_range=header.truth_range,
        notes=tuple(_notes(header)),
        left_out=header.left_out,
        unlabelled=SummarySource.of([unlabelled], False, seed) if unlabelled else None,
    )


def _notes(header: SummaryHeader) -> Iterator[Note]:
    shards = len(header.shards)
    source = "a summary" if shards == 1 else f"{shards:,} summaries"
    yield Note(
        "from-summary",
        f"From {source}, whose rows are taken as independent. Without the rows it cannot show: "
        f"{'; '.join(cannot_answer(header))}.",
    )
    yield from (Note("from-summary", text) for text in summarizer_of(header).notes)
    if header.left_out:
        rows = plural(header.left_out, "row")
        yield Note("left-out", f"Left out {rows} that lacked a value or a weight.")
    yield from (Note("input", text) for text in header.notes)
