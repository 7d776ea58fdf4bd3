"""Training rows against test rows, and ids that occur more often than they should."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect, count_rows, first_rows
from fourfold.errors import InputError, first_few, plural
from fourfold.measures.result import Label
from fourfold.prepare.labels import among, side, spelling
from fourfold.prepare.profile import Profile
from fourfold.prepare.result import Repeats, SplitChecks
from fourfold.spec.notes import Note

_TRAINING = {"train", "training", "trn", "fit"}
_VALIDATION = {"valid", "validation", "validate", "val", "dev"}
# The spellings of each set of test rows. The first set that occurs is the one reported on.
_TESTS = (
    {"test", "testing", "tst"},
    {"holdout", "heldout"},
    {"oos", "outofsample"},
    {"eval", "evaluation"},
    {"oot", "outoftime", "oottest", "testoot"},
)


def mark_training(profile: Profile) -> tuple[Frame, Note]:
    """The training and test rows, and a note.

    The column `training` is false in the rows to report on, and null in other sets of test rows.
    `apart` holds the label of such a set.
    """
    name, counts = profile.names["split"], profile.values("split", 50) or {}
    words = _words(name, counts)
    training, validation, *tests = (
        [value for value, word in words.items() if word in spellings]
        for spellings in (_TRAINING, _VALIDATION, *_TESTS)
    )
    test, *others = [values for values in tests if values] or [validation]
    if not test or not set(words.values()) <= _TRAINING.union(_VALIDATION, *_TESTS):
        raise InputError(
            f"Column {name!r} does not say which rows are for training and which for testing.",
            found=f"values {first_few(counts)}" if counts else None,
            fix="use the values train and test (and validation or oot, if there are such parts).",
        )
    if profile.contents["split"].missing:
        raise profile.refuse(
            "split", nw.col("split").is_null(), "is empty", "mark them train or test."
        )
    tested = sum(counts[value] for value in test)
    note = (
        f"Only the {plural(tested, 'test row')} of {profile.rows:,} are reported on, "
        f"by column {name!r}."
    )
    frame = profile.frame.filter(among(profile, "split", [*training, *test, *chain(*others)]))
    if not others:
        return frame.with_columns(training=~among(profile, "split", test)), Note("split", note)
    apart = [nw.when(among(profile, "split", part)).then(nw.lit(str(part[0]))) for part in others]
    marked = nw.when(nw.col("apart").is_null()).then(~among(profile, "split", test))
    note += f" They are those marked {test[0]!r}."
    return frame.with_columns(apart=nw.coalesce(apart)).with_columns(training=marked), Note(
        "split", note
    )


def rows_apart(frame: Frame) -> dict[Label, Frame]:
    """Each set of test rows that is not the one reported on, by its label."""
    if "apart" not in frame.collect_schema():
        return {}
    labels = collect(frame.select("apart").drop_nulls().unique())["apart"].sort()
    return {label: frame.filter(nw.col("apart") == label) for label in labels}


def _words(name: str, values: Iterable[Any]) -> dict[Any, str]:
    """Each value as a bare word. In a yes/no column such as is_test, the name gives the word."""
    words = {value: re.sub(r"[\W_]|set$", "", spelling(value)) for value in values}
    if not (marked := re.search("test|holdout|train", name.casefold())):
        return words
    parts = ("test", "train") if marked[0] == "train" else ("train", "test")
    return {
        value: word if (yes := side(value)) is None else parts[yes] for value, word in words.items()
    }


def check_splits(frame: Frame, names: Mapping[str, str], split: bool) -> SplitChecks:
    """Look for leakage: repeated ids, units on both sides of a split, tests before training."""
    if not split:
        return SplitChecks(_repeated_ids(frame, names))
    training = nw.col("training")
    others, frame = frame.filter(training.is_null()), frame.filter(~training.is_null())
    facts = {"rows": training.cast(nw.Int64).sum().cast(nw.Int64)}
    if "time" in names:
        facts["last"] = nw.when(training).then(nw.col("time")).max()
    summary = collect(frame.select(**facts)).rows(named=True)[0]
    early, forward = None, False
    if summary.get("last") is not None:
        early, forward = _order_in_time(frame.filter(~training), summary["last"])
        # Test rows from the training period are the usual design beside a later, out-of-time set.
        if early and "apart" in others.collect_schema() and count_rows(others):
            early *= not _order_in_time(others, summary["last"])[1]
    # After a forward split, a customer who returns is what production will see too. Only one
    # case at one time on both sides is then a leak.
    keys = {"id": ["id", "time"]} if forward else {"id": ["id"], "cluster": ["cluster"]}
    shared = tuple(
        _on_both_sides(frame, by, names[key]) for key, by in keys.items() if key in names
    )
    return SplitChecks(
        _repeated_ids(frame.filter(~training), names), int(summary["rows"]), shared, early
    )


def _order_in_time(test: Frame, last: Any) -> tuple[int, bool]:
    """How many test rows precede the last training row, and whether the split is a forward one."""
    time = nw.col("time")
    sides = {"early": time < last, "late": time > last}
    counts = (one.cast(nw.Int64).sum().cast(nw.Int64).alias(name) for name, one in sides.items())
    rows, early, late = collect(test.select(nw.len(), *counts)).row(0)
    return int(early or 0), not early and 2 * (late or 0) >= rows


def _repeated_ids(frame: Frame, names: Mapping[str, str]) -> Repeats | None:
    """The ids that occur on several rows; None if no id was given."""
    if "id" not in names:
        return None
    # One id at two times is a panel, not a repeat.
    keys = [key for key in ("id", "time") if key in names]
    groups = frame.drop_nulls("id").group_by(keys).agg(nw.len().alias("rows"))
    return _repeats(groups.filter(nw.col("rows") > 1), "id", names["id"])


def _on_both_sides(frame: Frame, keys: Sequence[str], name: str) -> Repeats:
    """The values of these keys that occur in both training and test rows."""
    key = keys[0]
    marked = frame.drop_nulls(key).select(*keys, tested=(~nw.col("training")).cast(nw.Int64))
    groups = marked.group_by(keys).agg(nw.sum("tested").alias("rows"), nw.len().alias("all"))
    return _repeats(groups.filter(nw.col("rows") > 0, nw.col("rows") < nw.col("all")), key, name)


def _repeats(groups: Frame, key: str, name: str) -> Repeats:
    count, rows = collect(groups.select(nw.len(), nw.sum("rows").cast(nw.Int64))).row(0)
    examples = collect(first_rows(groups.select(key), 3, {key: False}))[key] if count else []
    return Repeats(name, int(count), int(rows or 0), tuple(map(str, examples)))
