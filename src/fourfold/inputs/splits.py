"""Training rows against test rows, and ids that occur more often than they should."""

import re
from collections.abc import Mapping

import narwhals as nw

from fourfold.errors import InputError, first_few, plural
from fourfold.inputs.dialects import Frame
from fourfold.inputs.engine import collect, count_rows, first_rows
from fourfold.inputs.labels import among, side, spelling
from fourfold.inputs.survey import Survey
from fourfold.results.hygiene import Hygiene, Repeats

_TRAINING = {"train", "training", "trn", "fit"}
_TEST = {"test", "testing", "tst", "holdout", "heldout", "eval", "evaluation", "oot"}
_VALIDATION = {"valid", "validation", "validate", "val", "dev"}


def mark_training(found: Survey) -> tuple[Frame, str]:
    """The training and test rows, told apart by a `training` column, and a note."""
    name, counts = found.names["split"], found.values("split", 50) or {}
    words = {value: re.sub(r"[\W_]|set$", "", spelling(value)) for value in counts}
    if marked := re.search("test|holdout|train", name.casefold()):
        # A yes/no column such as is_test.
        parts = (
            {True: "test", False: "train"}
            if marked[0] != "train"
            else {True: "train", False: "test"}
        )
        words = {
            value: parts[yes] if (yes := side(value)) is not None else word
            for value, word in words.items()
        }
    training = [value for value, word in words.items() if word in _TRAINING]
    test = [value for value, word in words.items() if word in _TEST]
    test = test or [value for value, word in words.items() if word in _VALIDATION]
    if not test or not set(words.values()) <= _TRAINING | _TEST | _VALIDATION:
        raise InputError(
            f"Column {name!r} does not say which rows are for training and which for testing.",
            found=f"values {first_few(counts)}" if counts else None,
            fix="use the values train and test (and validation, if there is such a part).",
        )
    if found.contents["split"].missing:
        raise found.refuse(
            "split", nw.col("split").is_null(), "is empty", "mark them train or test."
        )
    tested = sum(counts[value] for value in test)
    note = (
        f"Only the {plural(tested, 'test row')} of {found.rows:,} are reported on, "
        f"by column {name!r}."
    )
    frame = found.frame.filter(among(found, "split", [*training, *test]))
    return frame.with_columns(training=~among(found, "split", test)), note


def check_hygiene(frame: Frame, names: Mapping[str, str], split: bool) -> Hygiene:
    if not split:
        return Hygiene(_repeated_ids(frame, names))
    training = nw.col("training")
    facts = {"rows": training.cast(nw.Int64).sum().cast(nw.Int64)}
    if "time" in names:
        facts["last"] = nw.when(training).then(nw.col("time")).max()
    found = collect(frame.select(**facts)).rows(named=True)[0]
    early = None
    if found.get("last") is not None:
        before = frame.filter(~training & (nw.col("time") < found["last"]))
        early = count_rows(before)
    shared = tuple(
        _on_both_sides(frame, key, names[key]) for key in ("id", "cluster") if key in names
    )
    return Hygiene(_repeated_ids(frame.filter(~training), names), int(found["rows"]), shared, early)


def _repeated_ids(frame: Frame, names: Mapping[str, str]) -> Repeats | None:
    if "id" not in names:
        return None
    # One id at two times is a panel, not a repeat.
    keys = [key for key in ("id", "time") if key in names]
    groups = frame.drop_nulls("id").group_by(keys).agg(nw.len().alias("rows"))
    return _repeats(groups.filter(nw.col("rows") > 1), "id", names["id"])


def _on_both_sides(frame: Frame, key: str, name: str) -> Repeats:
    marked = frame.drop_nulls(key).select(key, tested=(~nw.col("training")).cast(nw.Int64))
    groups = marked.group_by(key).agg(nw.sum("tested").alias("rows"), nw.len().alias("all"))
    return _repeats(groups.filter(nw.col("rows") > 0, nw.col("rows") < nw.col("all")), key, name)


def _repeats(groups: Frame, key: str, name: str) -> Repeats:
    count, rows = collect(groups.select(nw.len(), nw.sum("rows").cast(nw.Int64))).row(0)
    examples = collect(first_rows(groups.select(key), 3, {key: False}))[key] if count else []
    return Repeats(name, int(count), int(rows or 0), tuple(map(str, examples)))
