"""Guards against columns that would silently change the task or the result.

They refuse stray words among numbers or flags, placeholders in the truth, lists of tags, and one
column given as both the truth and a model's output.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.errors import InputError, add_option, first_few, option
from fourfold.io.csv.numbers import MISSING_WORDS, PLAIN_NUMBER, looks_numeric
from fourfold.prepare.columns import OUTPUT_ROLES, ColumnPlan
from fourfold.prepare.labels import Classes, among, conventional, spelling
from fourfold.prepare.profile import Profile, profile_columns

_NOT_KNOWN = {"unknown", "not known", "unk", "tbd", "tbc", "todo", "pending", "unresolved"}
_NOT_KNOWN |= {"unlabeled", "unlabelled", "undetermined", "?", "??", "???"}
_PLACEHOLDERS = MISSING_WORDS | _NOT_KNOWN | {"error", "undefined", "skip", "skipped"}
_RARE = 0.02
_FEWEST_PREDICTED = 3
_WRITTEN_NUMBER = r"^\W{0,3}\d[\d.,' ]*([eE][-+]?\d+)?\W{0,3}$"


def without_words(profile: Profile, keys: Sequence[str]) -> tuple[Profile, InputError] | None:
    """Where columns are numbers but for some words: the other rows, and the error for the words.

    The numbers are read only well enough to tell quantities from classes.
    """
    texts = [key for key in keys if profile.contents[key].dtype == nw.String]
    if not texts or not all(_has_numbers(profile, key) for key in texts):
        return None
    is_word = {key: ~nw.col(key).str.contains(_WRITTEN_NUMBER) for key in texts}
    digits = {key: nw.col(key).str.replace_all(r"[^-+.0-9eE]", "") for key in texts}
    plain = {key: nw.when(one.str.contains(PLAIN_NUMBER)).then(one) for key, one in digits.items()}
    rest = profile.frame.filter(*(~word for word in is_word.values()))
    rest = rest.with_columns(**{key: one.cast(nw.Float64) for key, one in plain.items()})
    numbers = profile_columns(rest, {key: profile.requests[key] for key in keys}, profile.names)
    if not profile.rows > numbers.rows >= profile.rows / 2:
        return None
    key = next(key for key in texts if profile.count(is_word[key]))
    return numbers, profile.refuse(
        key, is_word[key], "has text among numbers", _stray_fix(), quote=True
    )


def _stray_fix() -> str:
    multiclass = add_option("task", "multiclass")
    return f"correct or empty those cells, or remove the rows; for classes, {multiclass}."


def _has_numbers(profile: Profile, key: str) -> bool:
    labels = profile.labels(key)
    return labels is None or any(map(looks_numeric, labels))


def check_truth_is_known(profile: Profile, plan: ColumnPlan) -> None:
    """Refuse a true label such as `pending` or Weka's `1:?` that no model predicts or scores."""
    labels = profile.contents["truth"].dtype == nw.String and profile.labels("truth")
    unknown = [one for one in labels or () if re.sub(r"^\d+:", "", spelling(one)) in _NOT_KNOWN]
    if not unknown or len((classes := Classes.of(labels or ())).labels) < 3:
        return
    outputs = {classes.named_by(score.name) for score in plan.with_role("score").values()}
    for key in plan.with_role("prediction"):
        outputs.update(map(classes.code, profile.labels(key) or ()))
    if unknown := [label for label in unknown if classes.code(label) not in outputs]:
        fix = "blank those cells, and their rows are left out. If it is a class, list it with the "
        fix += f"others in {option('classes')}."
        cells = among(profile, "truth", unknown)
        raise profile.refuse("truth", cells, "says that the truth is not known", fix, quote=True)


def check_stray_labels(profile: Profile, prediction: str) -> None:
    """Refuse a truth that is two classes, or numbers, but for a few cells that are neither."""
    labels = profile.labels("truth") or ()
    if len({spelling(label) for label in labels}) < 3:
        return
    truth, predicted = (_by_spelling(profile.values(key) or {}) for key in ("truth", prediction))
    most = max(_RARE * profile.rows, min(2, profile.rows / 10))
    rare = {text for text, rows in truth.items() if rows <= most}
    strays = rare & {*_PLACEHOLDERS, spelling(profile.names["truth"])}
    if len(truth) - len(strays) > 2 and not all(map(looks_numeric, truth.keys() - strays)):
        strays = set()
    flags = sorted(truth, key=lambda text: (-truth[text], text))[:2]
    others = truth.keys() - flags
    # Beside 0 and 1, a 2 is a third class, while -1 or 999 marks a gap.
    if conventional(flags) and not (others & {"2"} or {"-1", "1"} == set(flags)):
        answered = sum(predicted.get(text, 0) for text in others)
        worded = set(flags) == {"0", "1"} and not any(map(looks_numeric, others))
        if (others <= rare and answered < _FEWEST_PREDICTED) or (worded and not answered):
            strays = others
    if strays:
        cells = among(profile, "truth", [label for label in labels if spelling(label) in strays])
        raise profile.refuse("truth", cells, "has a stray label", _stray_fix(), quote=True)


def _by_spelling(counts: Mapping[Any, int]) -> dict[str, int]:
    merged: Counter[str] = Counter()
    for label, rows in counts.items():
        merged[spelling(label)] += rows
    return merged


def check_not_tags(profile: Profile) -> None:
    """Refuse cells such as `['a', 'b']` or `a|b`: each combination would count as a class."""
    if profile.contents["truth"].dtype != nw.String:
        return
    labels = profile.labels("truth") or profile.examples("truth", 1000)
    if len(labels) > 2 and (lists := _bracketed(labels) or _delimited(labels)):
        raise InputError(
            f"Column {profile.names['truth']!r} holds several tags in a cell, and multilabel data "
            "is not supported.",
            found=first_few(sorted(lists), 3),
            fix="evaluate one tag at a time, as a column of 0 and 1. To count each combination "
            f"as a class, {add_option('task', 'multiclass')}.",
        )


def _bracketed(labels: Sequence[str]) -> list[str]:
    """The labels that are lists in brackets. A band such as `[0, 10]` is one class."""
    if not all(re.fullmatch(r"(?s)\[.*\]|\{.*\}|\(.*\)|set\(\)", label) for label in labels):
        return []
    items = [re.split(r",|;|(?<=['\"\d])\s+(?=['\"\d])", label[1:-1]) for label in labels]
    bands = all(len(pair) == 2 and not re.search("['\"]", pair[0]) for pair in items)
    several = [label for label, each in zip(labels, items, strict=True) if len(each) > 1]
    return [] if bands and len({pair[0] for pair in items}) == len(items) else several


def _delimited(labels: Sequence[str]) -> list[str]:
    """The labels that are tags joined by a delimiter.

    A tag that follows another also leads elsewhere; the leaf of `Sport|Tennis` never does.
    """
    for mark in "|;,":
        parts = {label: [part.strip() for part in label.split(mark)] for label in labels}
        leading = {each[0] for each in parts.values()}
        several = [label for label, each in parts.items() if len(each) > 1]
        lists = [label for label in several if leading.intersection(parts[label][1:])]
        if len(lists) >= max(2, len(several) / 2):
            return lists
    return []


def check_distinct(profile: Profile, plan: ColumnPlan) -> None:
    """Refuse one column as both the truth and a model's output, which would score perfectly."""
    for key, column in plan.with_role(*OUTPUT_ROLES).items():
        output = column.request
        alike = profile.names[key] == profile.names["truth"]
        if alike and _one_column(profile, key, plan.columns["truth"].request.value, output.value):
            raise InputError(
                f"Column {profile.names[key]!r} is given as both the truth and the {output.role}.",
                fix="name two different columns. If two files call theirs the same, rename one, "
                f"and match their rows with {option('id')}.",
            )


def _one_column(profile: Profile, key: str, truth: Any, output: Any) -> bool:
    """Whether two columns with one name are the same column.

    Series of two tables may share a name, and even their values.
    """
    by_name = [isinstance(value, str | int) for value in (truth, output)]
    if all(by_name):
        return True
    if any(by_name):
        typed = profile.contents[key].dtype == profile.contents["truth"].dtype
        return typed and not profile.count(nw.col(key) != nw.col("truth"))
    own, other = (getattr(series, "values", series) for series in (truth, output))
    first, second = np.asarray(own), np.asarray(other)
    return own is other or first.__array_interface__ == second.__array_interface__
