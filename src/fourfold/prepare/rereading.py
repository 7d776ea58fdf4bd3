"""The planned columns, where what they hold changes the plan: nested scores, and class codes."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect
from fourfold.errors import InputError
from fourfold.io.csv.labels import MOST_VERSIONS, spell_one_number_twice
from fourfold.io.csv.numbers import MISSING_WORDS
from fourfold.io.table import Columns, InputTable, Kind, Request
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.labels import spelling, zeros_matter
from fourfold.prepare.profile import MOST_CLASSES, Profile
from fourfold.prepare.vectors import unpacked
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.tasks.registry import TASKS

_CLASS_ROLES = ("truth", "prediction")


def read_planned(table: InputTable, plan: ColumnPlan) -> tuple[Columns, ColumnPlan, list[Note]]:
    """The columns; the plan, with a score for each class in place of a nested one; and notes."""
    read, requests, scores = table.read(plan.requests), dict(plan.requests), list(plan.scores)
    schema = read.frame.collect_schema()
    for number, keys in enumerate(plan.scores):
        for key in (key for key in keys if schema[key].is_nested()):
            if len(keys) > 1:
                raise InputError(
                    f"Column {read.names[key]!r} holds several scores, so it must be the only one.",
                    fix="give just that column as the score.",
                )
            read, scores[number] = unpacked(read, key, f"score{number}_")
            requests |= dict.fromkeys(scores[number], requests.pop(key))
    codes = [key for key in _class_keys(plan) if requests[key].kind is Kind.KEY]
    notes = reading_notes(read)
    if codes:
        note = "Numbers were read as codes, as typed; for quantities, add --task regression."
        notes.append(Note("read-as-codes", note, shareable=True))
        read = replace(read, frame=read.frame.with_columns(map(_without_gap_words, codes)))
    return read, replace(plan, requests=requests, scores=tuple(scores)), notes


def reading_notes(read: Columns) -> list[Note]:
    """What was inferred while reading. It may quote cells, so it is never shareable."""
    return [Note("reading", text) for text in read.notes]


def as_class_codes(
    table: InputTable, plan: ColumnPlan, found: Profile, options: Options
) -> dict[str, Request]:
    """Requests for the labels as typed, if reading them as numbers merged or renamed classes.

    1.1 and 1.10 are two versions of a program, but one length. Only the task tells which.
    """
    keys = _class_keys(plan)
    numbers = [key for key in keys if found.contents[key].numeric]
    ends = [
        abs(end) for key in numbers for end in (found.contents[key].low, found.contents[key].high)
    ]
    fractional = any(found.contents[key].fractional for key in numbers)
    quantities = options.task and not TASKS[options.task].reader.has_classes
    if quantities or not (fractional or max(ends, default=0) > 1):
        return {}
    classified = bool(options.task or options.classes or any(plan.scores) or numbers != keys)
    most = MOST_VERSIONS if fractional and not classified else MOST_CLASSES
    labels = {}
    for key in keys:
        if (values := found.labels(key, most)) is None:
            return {}
        labels[key] = {spelling(value) for value in values}
    if not classified and any(2 * len(one & labels["truth"]) < len(one) for one in labels.values()):
        return {}
    as_typed = {key: replace(plan.requests[key], kind=Kind.KEY) for key in numbers}
    frame = table.read(as_typed).frame
    as_typed = {
        key: one for key, one in as_typed.items() if frame.collect_schema()[key] == nw.String
    }
    named = [*(options.classes or ()), options.positive]
    named += [name for names in plan.scores for name in names.values()]
    words = {spelling(name) for name in named if isinstance(name, str)}
    words = words.union(*(labels[key] for key in keys if key not in numbers))
    for key in as_typed:
        if _are_codes(typed := _spellings(frame, key), labels[key], words):
            return as_typed
        words |= {text for text in typed if re.match(r"0\d+\.", text)}  # such as 038.9
    return {}


def read_with_codes(table: InputTable, wanted: Mapping[str, Request], key: str) -> Columns:
    """The columns, with one that only ever holds labels left as typed if those are codes."""
    read = table.read(wanted)
    if read.frame.collect_schema()[key].is_numeric():
        as_typed = {key: replace(wanted[key], kind=Kind.KEY)}
        frame = table.read(as_typed).frame
        if frame.collect_schema()[key] == nw.String and _are_codes(
            _spellings(frame, key), set(), set()
        ):
            read = table.read({**wanted, **as_typed})
            return replace(read, frame=read.frame.with_columns(_without_gap_words(key)))
    return read


def _spellings(frame: Frame, key: str) -> set[str]:
    cells = frame.select(_without_gap_words(key)).drop_nulls().unique().head(2 * MOST_CLASSES)
    return set(collect(cells)[key].to_list())


def _are_codes(typed: Set[str], as_numbers: Set[str], words: Set[str]) -> bool:
    """Whether two of these are one number, or one is known elsewhere by the way it was typed."""
    lost = {spelling(text) for text in typed} - as_numbers
    return spell_one_number_twice(typed) or zeros_matter(typed) or not lost.isdisjoint(words)


def _class_keys(plan: ColumnPlan) -> list[str]:
    return [key for key, request in plan.requests.items() if request.role in _CLASS_ROLES]


def _without_gap_words(key: str) -> nw.Expr:
    given = ~nw.col(key).str.to_lowercase().is_in(sorted(MISSING_WORDS))
    return nw.when(given).then(nw.col(key)).alias(key)
