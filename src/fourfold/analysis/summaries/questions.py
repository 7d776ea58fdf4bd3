"""What a summary can be asked, and what needs the rows themselves."""

from dataclasses import replace

from fourfold.analysis.summaries.digest import Digest
from fourfold.analysis.summaries.standing_in import cell_ends
from fourfold.errors import InputError, plural
from fourfold.inputs.options import Amount, Options, flag
from fourfold.results.summary import Outline
from fourfold.tally.ranking import in_precision

_NEVER = ("slices", "clusters", "time", "training rows and repeated ids", "paired comparisons")
_NOT_FOR = {
    "binary": ("prices that differ by row",),
    "multiclass": ("the cheapest class for each row",),
    "regression": ("prices that differ by row", "the worst rows"),
    "graded": (),
}
_SETTLED = ("task", "positive", "classes", "missing", "tolerance")


def cannot_answer(outline: Outline) -> tuple[str, ...]:
    return (*_NOT_FOR[outline.task], *_NEVER)


def needs_rows(what: str) -> InputError:
    return InputError(
        f"{what} needs the rows, which a summary does not hold.",
        fix="leave it out, or report on the rows themselves.",
    )


def notes_on(outline: Outline) -> list[str]:
    shards = len(outline.shards)
    source = "a summary" if shards == 1 else f"{shards:,} summaries"
    notes = [
        f"From {source}, whose rows are taken as independent. Without the rows it cannot show: "
        f"{'; '.join(cannot_answer(outline))}."
    ]
    if outline.left_out:
        notes.append(f"Left out {plural(outline.left_out, 'row')} that lacked a value or a weight.")
    return notes


def allowed(digest: Digest, options: Options) -> Options:
    """The options of a report, with those that were settled when the rows were summarized."""
    outline = digest.outline
    for name in _SETTLED:
        if getattr(options, name) != getattr(Options, name):
            raise InputError(
                f"{flag(name)} was settled when the rows were summarized.",
                fix="leave it out here, or summarize the rows again with it.",
            )
    if options.costs and options.costs.per_row:
        raise needs_rows("A price that differs by row")
    if options.capacity and options.capacity.per:
        raise needs_rows("A capacity for each period")
    for name in ("matures", "as_of"):
        if getattr(options, name) is not None:
            raise needs_rows(flag(name))
    options.check_task(outline.task, [] if outline.scored else ["the summary"])
    _check_thresholds(digest, options)
    size = outline.tolerance
    return replace(
        options,
        threshold=outline.threshold if options.threshold is None else options.threshold,
        sweep=options.sweep or outline.sweep,
        tolerance=None if size is None else Amount(size, outline.tolerance_is_share),
    )


def _check_thresholds(digest: Digest, options: Options) -> None:
    """Counts are exact or not given: a threshold must not fall among the scores of one cell."""
    for threshold in [*options.sweep, *([] if options.threshold is None else [options.threshold])]:
        low, high = cell_ends(digest.tables["scores"])
        [cut] = in_precision([threshold], digest.outline.single)
        if (inside := (low < cut) & (cut <= high)).any():
            raise InputError(
                f"The summary cannot count the rows at threshold {threshold}.",
                found=f"scores from {low[inside][0]} to {high[inside][0]} share one cell",
                fix=f"use {low[inside][0]}, or summarize the rows again with "
                f"--threshold {threshold}.",
            )
