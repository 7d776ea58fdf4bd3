"""What a summary can be asked, and what needs the rows themselves."""

from dataclasses import replace

from fourfold.commands.summary.data import SummaryData
from fourfold.commands.summary.result import SummaryHeader
from fourfold.commands.summary.standing_in import cell_ends
from fourfold.engine.ranking import in_precision
from fourfold.errors import InputError, option, plural
from fourfold.spec.options import Amount, Options

_NEVER = ("slices", "clusters", "time", "training rows and repeated ids", "paired comparisons")
_NOT_FOR = {
    "binary": ("prices that differ by row",),
    "multiclass": ("the cheapest class for each row",),
    "regression": ("prices that differ by row", "the worst rows"),
    "graded": (),
}
_SETTLED = ("task", "positive", "classes", "missing", "tolerance")


def cannot_answer(header: SummaryHeader) -> tuple[str, ...]:
    return (*_NOT_FOR[header.task], *_NEVER)


def needs_rows(what: str) -> InputError:
    return InputError(
        f"{what} needs the rows, which a summary does not hold.",
        fix="leave it out, or report on the rows themselves.",
    )


def notes_on(header: SummaryHeader) -> list[str]:
    shards = len(header.shards)
    source = "a summary" if shards == 1 else f"{shards:,} summaries"
    notes = [
        f"From {source}, whose rows are taken as independent. Without the rows it cannot show: "
        f"{'; '.join(cannot_answer(header))}."
    ]
    if header.left_out:
        notes.append(f"Left out {plural(header.left_out, 'row')} that lacked a value or a weight.")
    return notes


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
    _check_thresholds(summary, options)
    size = header.tolerance
    return replace(
        options,
        threshold=header.threshold if options.threshold is None else options.threshold,
        sweep=options.sweep or header.sweep,
        tolerance=None if size is None else Amount(size, header.tolerance_is_share),
    )


def _check_thresholds(summary: SummaryData, options: Options) -> None:
    """Counts are exact or not given: a threshold must not fall among the scores of one cell."""
    for threshold in [*options.sweep, *([] if options.threshold is None else [options.threshold])]:
        low, high = cell_ends(summary.tables["scores"])
        [cut] = in_precision([threshold], summary.header.single)
        if (inside := (low < cut) & (cut <= high)).any():
            raise InputError(
                f"The summary cannot count the rows at threshold {threshold}.",
                found=f"scores from {low[inside][0]} to {high[inside][0]} share one cell",
                fix=f"use {low[inside][0]}, or summarize the rows again with "
                f"--threshold {threshold}.",
            )
