"""Which class each score column, or each predicted number, stands for."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw

from fourfold.engine.query import collect
from fourfold.errors import InputError, add_option, first_few, in_shell, option
from fourfold.io.names import stated_class
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.labels import Classes, among, spelling
from fourfold.prepare.profile import MOST_CLASSES, Profile
from fourfold.spec.options import Options

_MOST_COMPARED = 16
_CLEAR = 3.0


def sorts_two_ways(labels: Sequence[Any], plan: ColumnPlan) -> bool:
    """Whether these numbers were given as text, where 10 sorts before 2, and that matters."""
    return sorted(labels) != sorted(labels, key=str) and plan.truth_is_text


def unknown_order(what: str, labels: Sequence[Any]) -> InputError:
    """The error for columns or rows whose order of classes cannot be told."""
    return InputError(
        f"The order of {what} is not known: the classes are numbers held as text.",
        found=f"as text they sort {first_few(sorted(map(str, labels)), 6)}",
        fix=f"list the class of each, in order, with {_classes_option()}.",
    )


def _classes_option() -> str:
    return option("classes") if in_shell() else "classes=model.classes_"


def numbered_columns(
    profile: Profile, plan: ColumnPlan, keys: Sequence[str], seen: Classes
) -> list[int]:
    """The class of each column, where the labels lie within 0 to the number of columns less one."""
    numbers = list(range(len(keys)))
    if 0 not in seen.labels and _sign_test(profile, keys, seen, [one + 1 for one in numbers]) > 0:
        raise InputError(
            f"The {len(keys)} score columns may be for classes counted from 0 or from 1.",
            found=f"labels {first_few(seen.labels, 8)}",
            fix=f"list the class of each, in order, with {_classes_option()}.",
        )
    if not sorts_two_ways(numbers, plan):
        return numbers
    as_text = sorted(numbers, key=str)
    evidence = _sign_test(profile, keys, seen, as_text)
    if abs(evidence) < _CLEAR:
        raise unknown_order("the score columns", numbers)
    return as_text if evidence > 0 else numbers


def check_numbered_names(
    profile: Profile, plan: ColumnPlan, keys: Sequence[str], seen: Classes
) -> None:
    """Refuse columns named 0, 1, 2 and so on by their place, if they are in the order of text."""
    numbers = list(range(len(keys)))
    as_text = sorted(numbers, key=str)
    if sorts_two_ways(numbers, plan) and _sign_test(profile, keys, seen, as_text) >= _CLEAR:
        raise unknown_order("the score columns", numbers)


def check_not_shifted(profile: Profile, key: str) -> None:
    """Refuse predicted classes that are counted from 0 where the truth's are from 1, or so."""
    if not ((own := _span(profile, key)) and (true := _span(profile, "truth"))):
        return
    shift, within = true[0] - own[0], true[0] <= own[0] and own[1] <= true[1]
    if abs(shift) != 1 or within or own[1] + shift > true[1]:
        return
    pairs = collect(profile.frame.group_by("truth", key).agg(nw.len())).rows()
    gaps = [(int(spelling(truth)) - int(spelling(guess)), rows) for truth, guess, rows in pairs]
    shifted, right = (sum(rows for gap, rows in gaps if gap == one) for one in (shift, 0))
    if shifted - right > max(right, _CLEAR * math.sqrt(shifted + right)):
        raise InputError(
            f"The classes in column {profile.names[key]!r} are counted from {own[0]}, but the "
            f"truth's from {true[0]}.",
            found=f"{right:,} rows agree as given, and {shifted:,} once shifted by one",
            fix="number the classes alike in both. If the numbers are meant, list them all with "
            f"{option('classes')}, or {add_option('task', 'regression')}.",
        )


def _span(profile: Profile, key: str) -> tuple[int, int] | None:
    """The lowest and highest class, if the column holds several and they are whole numbers."""
    column = profile.contents[key]
    low, high = column.low, column.high
    if column.dtype == nw.String:
        texts = [spelling(label) for label in profile.labels(key) or ()]
        if texts and all(re.fullmatch(r"-?\d{1,9}", text) for text in texts):
            low, high = min(map(int, texts)), max(map(int, texts))
    numbered = (
        0 < high - low < MOST_CLASSES and not column.fractional and column.dtype != nw.Boolean
    )
    return (int(low), int(high)) if numbered else None


def _sign_test(
    profile: Profile, keys: Sequence[str], seen: Classes, alternative: Sequence[int]
) -> float:
    """The z of a sign test that a row's own class scores more under the rival order."""
    values = [
        (value, seen.labels[seen.code(value) or 0]) for value in profile.labels("truth") or ()
    ]
    disputed = [(value, int(own)) for value, own in values if own in alternative]
    disputed = [(value, own) for value, own in disputed if alternative.index(own) != own]
    sums: dict[str, nw.Expr] = {}
    for value, own in disputed[:_MOST_COMPARED]:
        rows, other = among(profile, "truth", [value]), nw.col(keys[alternative.index(own)])
        sums[f"wins{len(sums)}"] = rows & (other > nw.col(keys[own]))
        sums[f"losses{len(sums)}"] = rows & (other < nw.col(keys[own]))
    if not sums:
        return 0.0
    totals = {name: one.cast(nw.Int64).sum().cast(nw.Int64) for name, one in sums.items()}
    counts = collect(profile.frame.select(**totals)).row(0)
    wins, losses = sum(counts[::2]), sum(counts[1::2])
    return float(wins - losses) / math.sqrt(max(wins + losses, 1))


def match_columns(
    classes: Classes, columns: Mapping[str, str | None], options: Options
) -> tuple[Classes, tuple[str, ...]]:
    """Match score columns to classes: by name, by the declared order, or by number.

    Returns the classes, with any that only has a column, and the key of each. Text labels are never
    matched by their sorted order.
    """
    keys, names = list(columns), list(columns.values())
    codes = [classes.named_by(name) for name in names]
    matched = [code for code in codes if code is not None]
    by_name = sorted(matched) == list(range(len(classes.labels)))
    textual = any(isinstance(label, str) for label in classes.labels)
    if options.classes and not (by_name and textual):
        if not len(keys) == len(options.classes) == len(classes.labels):
            raise InputError(
                f"There are {len(keys)} score columns, but {len(classes.labels)} classes.",
                found=f"classes {first_few(classes.labels, 8)}",
                fix=f"give one score column for each class, in the order of {option('classes')}.",
            )
        return classes, tuple(keys)
    if not any(names) and not textual and set(classes.labels) <= set(range(len(keys))):
        return Classes.of([*classes.labels, *range(len(keys))]), tuple(keys)
    if not by_name:
        called = f"columns {first_few(names, 8)}" if any(names) else f"{len(keys)} unnamed columns"
        raise InputError(
            "The score columns cannot be matched to the classes by name.",
            found=f"{called}, and labels {first_few(classes.labels, 8)}",
            fix="list the class of each score column, in the columns' order, with "
            f"{_classes_option()}.",
        )
    # A class that no row has still has a column. Its label is the name less the shared prefix.
    example = str(names[codes.index(0)])
    prefix = example[: max(example.casefold().rfind(str(classes.labels[0]).casefold()), 0)]
    labels = [
        _as_given(stated_class(name) or str(name).removeprefix(prefix), textual)
        if code is None
        else classes.labels[code]
        for name, code in zip(names, codes, strict=True)
    ]
    classes = Classes.of([*classes.labels, *labels], options.classes or ())
    if len(classes.labels) != len(keys):
        raise InputError("Two score columns are named after one class.", found=first_few(names, 8))
    order = sorted(range(len(keys)), key=lambda place: classes.code(labels[place]) or 0)
    return classes, tuple(keys[place] for place in order)


def _as_given(label: str, textual: bool) -> str | int:
    return int(label) if label.isdecimal() and not textual else label
