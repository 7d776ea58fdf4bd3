"""Read the planned columns. What they hold may change the plan: nested scores, and class codes."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace
from functools import partial

import narwhals as nw

from fourfold.engine.dialects import with_seconds
from fourfold.errors import InputError
from fourfold.io.csv.labels import MOST_VERSIONS, spell_one_number_twice
from fourfold.io.table import Columns, InputTable, Kind
from fourfold.prepare.columns import ColumnPlan, PlannedColumn, model_key
from fourfold.prepare.labels import spelling, zeros_matter
from fourfold.prepare.profile import MOST_CLASSES, Profile
from fourfold.prepare.second_look import SecondLook, without_gap_words
from fourfold.prepare.vectors import unpacked
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.registry import TASKS

_CLASS_ROLES = ("truth", "prediction")


def read_planned(table: InputTable, plan: ColumnPlan) -> tuple[Columns, ColumnPlan, list[Note]]:
    """The columns; the plan, with a score for each class in place of a nested one; and notes."""
    read, columns = table.read(plan.requests), dict(plan.columns)
    schema = read.frame.collect_schema()
    for model in plan.models:
        for key in (key for key in model.scores if schema[key].is_nested()):
            if len(model.scores) > 1:
                raise InputError(
                    f"Column {read.names[key]!r} holds several scores, so it must be the only one.",
                    fix="give just that column as the score.",
                )
            read, classes = unpacked(read, key, partial(model_key, "score", model.number))
            nested = columns.pop(key)
            columns |= {one: replace(nested, name=name) for one, name in classes.items()}
    labelled = plan.with_role(*_CLASS_ROLES)
    codes = [key for key, column in labelled.items() if column.request.kind is Kind.KEY]
    notes = reading_notes(read)
    if codes:
        note = "Numbers were read as codes, as typed; for quantities, add --task regression."
        notes.append(Note("read-as-codes", note, shareable=True))
        read = replace(read, frame=read.frame.with_columns(map(without_gap_words, codes)))
    return read, replace(plan, columns=columns), notes


def reading_notes(read: Columns) -> list[Note]:
    """What was inferred while reading. It may quote cells, so it is never shareable."""
    return [Note("reading", text) for text in read.notes]


def as_class_codes(
    plan: ColumnPlan, profile: Profile, options: Options
) -> dict[str, PlannedColumn]:
    """The label columns to read again as typed, if as numbers their classes merge or change name.

    1.1 and 1.10 are two versions of a program, but one length. Only the task tells which.
    """
    keys, scores = list(plan.with_role(*_CLASS_ROLES)), plan.with_role("score")
    numbers = [key for key in keys if profile.contents[key].numeric]
    contents = [profile.contents[key] for key in numbers]
    ends = [abs(end) for column in contents for end in (column.low, column.high)]
    fractional = any(column.fractional for column in contents)
    quantities = options.task and not TASKS[options.task].reader.has_classes
    if quantities or not (fractional or max(ends, default=0) > 1):
        return {}
    classified = bool(options.task or options.classes or scores or numbers != keys)
    most = MOST_VERSIONS if fractional and not classified else MOST_CLASSES
    labels = {}
    for key in keys:
        if (values := profile.labels(key, most)) is None:
            return {}
        labels[key] = {spelling(value) for value in values}
    if not classified and any(2 * len(one & labels["truth"]) < len(one) for one in labels.values()):
        return {}
    typed = plan.second_look.spellings({key: plan.columns[key].request for key in numbers})
    named = [*(options.classes or ()), options.positive, *(one.name for one in scores.values())]
    words = {spelling(name) for name in named if isinstance(name, str)}
    words = words.union(*(labels[key] for key in keys if key not in numbers))
    for key, cells in typed.items():
        if _are_codes(cells, labels[key], words):
            return {key: plan.columns[key].as_typed() for key in typed}
        words |= {text for text in cells if re.match(r"0\d+\.", text)}  # such as 038.9
    return {}


def read_with_codes(table: InputTable, columns: Mapping[str, PlannedColumn], key: str) -> Columns:
    """The columns, with one that only ever holds labels left as typed if those are codes."""
    requests = {name: column.request for name, column in columns.items()}
    read = table.read(requests)
    if read.frame.collect_schema()[key].is_numeric():
        cells = SecondLook(table).spellings({key: requests[key]}).get(key)
        if cells and _are_codes(cells, set(), set()):
            read = table.read({**requests, key: columns[key].as_typed().request})
            return replace(read, frame=read.frame.with_columns(without_gap_words(key)))
    return read


def _are_codes(typed: Set[str], as_numbers: Set[str], words: Set[str]) -> bool:
    """Whether cells that look like numbers are codes.

    They are if two of them are one number, or if one is known elsewhere by the way it was typed.
    """
    lost = {spelling(text) for text in typed} - as_numbers
    return spell_one_number_twice(typed) or zeros_matter(typed) or not lost.isdisjoint(words)


def with_time(read: Columns) -> tuple[Columns, bool]:
    """The columns with `time` as a number and `instant` as given, and whether it held dates."""
    dtype = read.frame.collect_schema().get("time")
    if dtype is None:
        return read, False
    read = replace(read, frame=read.frame.with_columns(instant=nw.col("time")))
    if dtype.is_numeric():
        return read, False
    frame = with_seconds(read.frame, "time").drop("time").rename({"seconds": "time"})
    return replace(read, frame=frame), True
