"""Add summaries up, and refuse those that are not of one kind."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.commands.summary.data import UNLABELLED, SummaryData, centre_of, grid_of
from fourfold.commands.summary.result import SummaryHeader
from fourfold.commands.summary.standing_in import cell_ends, cell_means
from fourfold.engine.grid import Scores
from fourfold.engine.rows import ArrayRows
from fourfold.engine.tally import Tally
from fourfold.errors import InputError, first_few
from fourfold.measures import losses
from fourfold.measures.result import Label
from fourfold.prepare.labels import Classes, side, spelling
from fourfold.stats.logistic import from_log_odds

# What must be the same, in words, and the fix.
_ALIKE = {
    "task": ("the task", "say which task it is with --task"),
    "scored": ("whether there are scores", "give the same roles"),
    "labelled": ("whether there are predicted labels", "give the same roles"),
    "weighted": ("whether the rows have weights", "give the same roles"),
    "probabilities": ("whether the scores are probabilities", "put the scores on one scale"),
    "derived_from": ("what the scores come from", "give the same roles, --confidence included"),
    "single": ("whether the scores are float32", "cast the scores to one type"),
    "threshold": ("the threshold", "give the same --threshold"),
    "sweep": ("the sweep", "give the same --sweep"),
    "tolerance": ("the tolerance", "give the same --tolerance"),
    "tolerance_is_share": ("whether the tolerance is a share", "give the same --tolerance"),
}

_BY_CHANCE = 1e-3


def merge(first: SummaryData, second: SummaryData) -> SummaryData:
    first, second = on_one_scale(first, second), on_one_scale(second, first)
    header = _outline(first.header, second.header)
    own, other = (_moved(summary, header) for summary in (first, second))
    both = {name: table + other[name] for name, table in own.items() if name in other}
    return SummaryData(header, {**own, **other, **both})


def _outline(first: SummaryHeader, second: SummaryHeader) -> SummaryHeader:
    for name, (what, fix) in _ALIKE.items():
        if getattr(first, name) != getattr(second, name):
            raise _unlike(what, f"{getattr(first, name)} and {getattr(second, name)}", fix)
    if set(first.shards) & set(second.shards) - {""}:
        raise InputError(
            "Two of the summaries hold the same rows, which would be counted twice.",
            fix="name each shard once, and leave out any total that already includes it.",
        )
    classes = _classes(first, second)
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


def _unlike(what: str, found: str, fix: str) -> InputError:
    return InputError(
        f"The summaries cannot be merged: they differ in {what}.",
        found=found,
        fix=f"summarize each shard again, and {fix}.",
    )


def _classes(first: SummaryHeader, second: SummaryHeader) -> tuple[Label | None, ...]:
    """A shard may lack a class, unless the class has a column of scores."""
    own, other = first.classes, second.classes
    if first.task == "multiclass" and not first.scored:
        declared = own if set(other) <= set(own) else ()
        return Classes.of([*own, *other], declared).labels
    binary = first.task == "binary"
    pairs = list(zip(own, other, strict=False))
    if len(own) != len(other) or not all(_one_class(*pair, binary) for pair in pairs):
        found = " against ".join(first_few(labels, 8) for labels in (own, other))
        raise _unlike(
            "the classes", found, f"give the same --{'positive' if binary else 'classes'}"
        )
    return tuple(theirs if mine is None else mine for mine, theirs in pairs)


def _one_class(own: Label | None, other: Label | None, binary: bool) -> bool:
    if own is None or other is None or spelling(own) == spelling(other):
        return True
    return binary and side(own) is not None and side(own) == side(other)


def _moved(summary: SummaryData, merged: SummaryHeader) -> Mapping[str, Tally]:
    """The tables on the merged summary's grid, with its centre and its class codes."""
    levels = grid_of(summary.header).zoom - grid_of(merged).zoom
    tables = dict(summary.tables)
    for name, table in tables.items():
        if "cell" in table.keys and name != UNLABELLED:
            tables[name] = replace(table, keys={**table.keys, "cell": table["cell"] >> levels})
    if merged.task == "regression":
        shift = centre_of(summary.header) - centre_of(merged)
        tables["errors"] = _recentred(tables["errors"], shift)
    if merged.task == "multiclass":
        own, both = ((*one.classes, *one.non_answers) for one in (summary.header, merged))
        tables["labels"] = _recoded(tables["labels"], own, both)
    return tables


def _recentred(table: Tally, shift: float) -> Tally:
    centred = table["centred"] + table["weight"] * shift
    squared = table["centred_squared"] + shift * (table["centred"] + centred)
    return replace(table, sums={**table.sums, "centred": centred, "centred_squared": squared})


def _recoded(table: Tally, own: Sequence[Label | None], merged: Sequence[Label | None]) -> Tally:
    codes = np.array(list(map(Classes.of(merged, merged).code, own)))
    return replace(table, keys={name: codes[values] for name, values in table.keys.items()})


def on_one_scale(shard: SummaryData, other: SummaryData) -> SummaryData:
    """The shard as plain scores, if the other's are plain and it could be a part of them."""
    own, theirs = shard.header, other.header
    comparable = own.task == theirs.task == "binary" and theirs.scored and not own.derivation
    if not (comparable and own.probabilities and not theirs.probabilities):
        return shard
    table = shard.tables["scores"]
    signed = theirs.output_range[0] < 0
    if not (_within_by_chance(table, other.tables["scores"]) or (signed and _fit_as_logits(table))):
        return shard
    header = replace(own, probabilities=False)
    low = cell_ends(table)[0]
    kept = [*([] if own.threshold is None else [own.threshold]), *own.sweep, 0.0]
    scores = Scores(lambda rows: low, grid_of(header), own.single, kept)
    rows = ArrayRows(table.__getitem__)
    keys = {**table.keys, "cell": scores.grid.cell(rows, low), "side": scores.side(rows)}
    sums = {name: one for name, one in table.sums.items() if name not in ("squared", "surprise")}
    return SummaryData(
        header, {**shard.tables, "scores": Tally(keys, sums, table.maxima).by(*keys)}
    )


def _within_by_chance(table: Tally, other: Tally) -> bool:
    """Whether so many rows could all lie within 0 to 1, given the share of the other's that do."""
    means = cell_means(other)
    inside = other["rows"][(means >= 0) & (means <= 1)].sum()
    share = (inside + 1) / (other.total("rows") + 2)
    return bool(share ** table.total("rows") >= _BY_CHANCE)


def _fit_as_logits(table: Tally) -> bool:
    """Whether the scores have a lower log loss as log-odds than as probabilities."""
    rows = ArrayRows(table.__getitem__)
    chances = losses.chance_of_truth(rows, table["positive"], from_log_odds(cell_means(table)))
    as_logits = np.sum(losses.log_loss(rows, chances) * table["weight"])
    return bool(as_logits < table.total("surprise"))
