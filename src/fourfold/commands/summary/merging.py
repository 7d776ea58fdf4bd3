"""Add summaries up, and refuse those that are not of one kind."""

from dataclasses import replace

from fourfold.commands.summary.data import SummaryData
from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.tally import Tally
from fourfold.errors import InputError, option
from fourfold.prepare.labels import Classes
from fourfold.tasks.summaries import UNLABELLED, Tables, summarizer_of, unlike


def merge(first: SummaryData, second: SummaryData) -> SummaryData:
    """The summary of the rows of both."""
    first, second = _comparable(first, second), _comparable(second, first)
    header = _merged_header(first.header, second.header)
    own, other = (_restated(summary, header) for summary in (first, second))
    both = {name: _added(table, other[name]) for name, table in own.items() if name in other}
    return SummaryData(header, {**own, **other, **both})


def _comparable(shard: SummaryData, other: SummaryData) -> SummaryData:
    if shard.header.task != other.header.task:
        return shard
    read = summarizer_of(shard.header).comparable
    return SummaryData(*read(shard.header, shard.tables, other.header, other.tables))


def _must_agree() -> dict[str, tuple[str, str]]:
    """For each field of the header that must be the same: what it is in words, and the fix."""
    roles, tolerance = "give the same roles", f"give the same {option('tolerance')}"
    return {
        "task": ("the task", f"say which task it is with {option('task')}"),
        "scored": ("whether there are scores", roles),
        "labelled": ("whether there are predicted labels", roles),
        "weighted": ("whether the rows have weights", roles),
        "probabilities": ("whether the scores are probabilities", "put the scores on one scale"),
        "derived_from": ("what the scores come from", f"{roles}, {option('confidence')} included"),
        "single": ("whether the scores are float32", "cast the scores to one type"),
        "threshold": ("the threshold", f"give the same {option('threshold')}"),
        "sweep": ("the sweep", f"give the same {option('sweep')}"),
        "tolerance": ("the tolerance", tolerance),
        "tolerance_is_share": ("whether the tolerance is a share", tolerance),
    }


def _merged_header(first: SummaryHeader, second: SummaryHeader) -> SummaryHeader:
    for name, (what, fix) in _must_agree().items():
        if getattr(first, name) != getattr(second, name):
            raise unlike(what, f"{getattr(first, name)} and {getattr(second, name)}", fix)
    if set(first.shards) & set(second.shards) - {""}:
        raise InputError(
            "Two of the summaries hold the same rows, which would be counted twice.",
            fix="name each shard once, and leave out any total that already includes it.",
        )
    classes = summarizer_of(first).merged_classes(first, second)
    answers = Classes.of(classes, classes).followed_by([*first.non_answers, *second.non_answers])
    return replace(
        first,
        rows=first.rows + second.rows,
        left_out=first.left_out + second.left_out,
        classes=classes,
        non_answers=answers.labels[len(classes) :],
        unlabelled=first.unlabelled + second.unlabelled,
        unanswered=first.unanswered + second.unanswered,
        pass_fail=first.pass_fail and second.pass_fail,
        output_range=_span(*first.output_range, *second.output_range),
        truth_range=_span(*first.truth_range, *second.truth_range),
        notes=tuple(dict.fromkeys([*first.notes, *second.notes])),
        shards=(*first.shards, *second.shards),
    )


def _span(*ends: float) -> tuple[float, float]:
    return min(ends), max(ends)


def _restated(summary: SummaryData, merged: SummaryHeader) -> Tables:
    """The tables on the merged summary's grid, and in its terms."""
    summarizer = summarizer_of(merged)
    levels = summarizer.grid(summary.header).zoom - summarizer.grid(merged).zoom
    tables = {**summary.tables, **summarizer.restated(summary.header, summary.tables, merged)}
    for name, table in tables.items():
        if "cell" in table.keys and name != UNLABELLED:
            tables[name] = replace(table, keys={**table.keys, "cell": table["cell"] >> levels})
    return tables


def _added(own: Tally, other: Tally) -> Tally:
    """With only the columns that both have: a sum over some of the rows is no sum of them all."""
    keys = {name: values for name, values in own.keys.items() if name in other.keys}
    sums = {name: values for name, values in own.sums.items() if name in other.sums}
    return Tally(keys, sums, own.maxima) + other
