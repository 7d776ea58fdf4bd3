"""Add summaries up, and refuse those that are not of one kind."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analysis.summaries.digest import UNLABELLED, Digest, centre_of, grid_of
from fourfold.analysis.summaries.regridding import on_one_scale
from fourfold.errors import InputError, first_few
from fourfold.inputs.labels import Classes, side, spelling
from fourfold.results.estimate import Label
from fourfold.results.summary import Outline
from fourfold.tally.table import Tally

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


def merge(first: Digest, second: Digest) -> Digest:
    first, second = on_one_scale(first, second), on_one_scale(second, first)
    outline = _outline(first.outline, second.outline)
    own, other = (_moved(digest, outline) for digest in (first, second))
    both = {name: table + other[name] for name, table in own.items() if name in other}
    return Digest(outline, {**own, **other, **both})


def _outline(first: Outline, second: Outline) -> Outline:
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


def _classes(first: Outline, second: Outline) -> tuple[Label | None, ...]:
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


def _moved(digest: Digest, merged: Outline) -> Mapping[str, Tally]:
    """The tables on the merged summary's grid, with its centre and its class codes."""
    levels = grid_of(digest.outline).zoom - grid_of(merged).zoom
    tables = dict(digest.tables)
    for name, table in tables.items():
        if "cell" in table.keys and name != UNLABELLED:
            tables[name] = replace(table, keys={**table.keys, "cell": table["cell"] >> levels})
    if merged.task == "regression":
        shift = centre_of(digest.outline) - centre_of(merged)
        tables["errors"] = _recentred(tables["errors"], shift)
    if merged.task == "multiclass":
        own, both = ((*one.classes, *one.non_answers) for one in (digest.outline, merged))
        tables["labels"] = _recoded(tables["labels"], own, both)
    return tables


def _recentred(table: Tally, shift: float) -> Tally:
    centred = table["centred"] + table["weight"] * shift
    squared = table["centred_squared"] + shift * (table["centred"] + centred)
    return replace(table, sums={**table.sums, "centred": centred, "centred_squared": squared})


def _recoded(table: Tally, own: Sequence[Label | None], merged: Sequence[Label | None]) -> Tally:
    codes = np.array(list(map(Classes.of(merged, merged).code, own)))
    return replace(table, keys={name: codes[values] for name, values in table.keys.items()})
