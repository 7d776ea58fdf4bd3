"""What a summary can be asked, and what needs the rows themselves."""

from dataclasses import replace

from fourfold.commands.summary.data import SummaryData
from fourfold.commands.summary.result import SummaryHeader
from fourfold.errors import InputError, option
from fourfold.spec.options import Options
from fourfold.tasks.summaries import summarizer_of

_NEVER = ("slices", "clusters", "time", "training rows and repeated ids", "paired comparisons")
_SETTLED = ("task", "positive", "classes", "missing", "tolerance")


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
