"""A report on a summary: what it can be asked, and the ordinary pipeline on its saved tables."""

from collections.abc import Iterator
from dataclasses import replace

from fourfold.commands.summary.data import SummaryData
from fourfold.commands.summary.result import SummaryHeader
from fourfold.commands.summary.source import SummarySource
from fourfold.engine.plan import ScanPlan
from fourfold.errors import InputError, option, plural
from fourfold.prepare.sample import Sample
from fourfold.report.pipeline import analyse, contexts
from fourfold.report.result import ReportResult
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.registry import TASKS
from fourfold.tasks.summaries import summarizer_of

_NEVER = ("slices", "clusters", "time", "training rows and repeated ids", "paired comparisons")
_SETTLED = ("task", "positive", "classes", "missing", "tolerance")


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


def cannot_answer(header: SummaryHeader) -> tuple[str, ...]:
    """The parts of a report that need the rows."""
    return (*summarizer_of(header).cannot_answer, *_NEVER)


def needs_rows(what: str) -> InputError:
    return InputError(
        f"{what} needs the rows, which a summary does not hold.",
        fix="leave it out, or report on the rows themselves.",
    )


def allowed(summary: SummaryData, options: Options) -> Options:
    """The options of a report, with those that were settled when the rows were summarized."""
    header = summary.header
    for name in _SETTLED:
        if getattr(options, name) != getattr(Options, name):
            raise InputError(
                f"{option(name)} was settled when the rows were summarized.",
                fix="leave it out here, or summarize the rows again with it.",
            )
    if options.costs and options.costs.per_row:
        raise needs_rows("A price that differs by row")
    if options.capacity and options.capacity.per:
        raise needs_rows("A capacity for each period")
    for name in ("matures", "as_of"):
        if getattr(options, name) is not None:
            raise needs_rows(option(name))
    options.check_task(header.task, [] if header.scored else ["the summary"])
    if refusal := summarizer_of(header).refusal(header, summary.tables, options):
        raise refusal
    return replace(
        options,
        threshold=header.threshold if options.threshold is None else options.threshold,
        sweep=options.sweep or header.sweep,
        tolerance=header.allowed_miss,
    )
