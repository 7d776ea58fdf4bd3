"""Several inputs matched by their ids, with no row lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from fourfold.engine.numbering import numbered
from fourfold.errors import InputError, first_few, option, plural
from fourfold.io.engines import first_values, is_engine
from fourfold.io.stacking import common_type
from fourfold.io.store import Read

ID = "_id"
_MATCH = "_match"


@dataclass(frozen=True)
class Side:
    """One input's columns, under keys that no other side has, and its ids under `ID`."""

    name: str
    frame: nw.LazyFrame[Any]


def join_on_ids(sides: Sequence[Side], collect: bool) -> Read:
    """Every row of every side, those of the first in their order, and notes on unmatched ids."""
    dtypes = [side.frame.collect_schema()[ID] for side in sides]
    by_value = any(dtype.is_numeric() for dtype in dtypes)
    frames = []
    for at, side in enumerate(sides):
        frame = side.frame.with_columns(_comparable(dtypes[at], dtypes, by_value).alias(_MATCH))
        frame = _materialized(numbered(frame, f"_row{at}"), collect)
        _check_unique(frame, side.name)
        frames.append(frame.rename({ID: f"{ID}{at}"}))
    joined = frames[0]
    for frame in frames[1:]:
        joined = joined.join(frame, on=_MATCH, how="full", suffix="_other")
        joined = joined.with_columns(nw.coalesce(_MATCH, f"{_MATCH}_other"))
        joined = joined.drop(f"{_MATCH}_other")
    joined = joined.sort([f"_row{at}" for at in range(len(sides))], nulls_last=True)
    joined = _materialized(joined, collect)
    ids = merged([f"{ID}{at}" for at in range(len(sides))], joined)
    joined = joined.with_columns(ids.alias(ID))
    return joined, _unmatched(joined, [side.name for side in sides])


def _materialized(frame: nw.LazyFrame[Any], collect: bool) -> nw.LazyFrame[Any]:
    return frame.collect().lazy() if collect else frame


def _comparable(dtype: nw.dtypes.DType, dtypes: Sequence[object], by_value: bool) -> nw.Expr:
    """The join key of one side, by which 7, 7.0 and '7' are one id.

    So is '007', if the other side could not keep its zeros.
    """
    ids = nw.col(ID)
    if dtype != nw.String and all(other == dtype for other in dtypes):
        return ids
    text = ids.cast(nw.String)
    if dtype.is_float():
        small = nw.when(ids.abs() < 2.0**63).then(ids)
        return (
            nw.when(small == small.floor())
            .then(small.cast(nw.Int64).cast(nw.String))
            .otherwise(text)
        )
    if dtype != nw.String:
        return text
    decimal = text.str.contains(r"^-?[0-9]+\.0$")
    text = nw.when(decimal).then(text.str.replace_all(r"\.0$", "")).otherwise(text)
    if by_value:
        whole = nw.when(text.str.contains(r"^[0-9]{1,18}$")).then(text)
        return nw.coalesce(whole.cast(nw.Int64).cast(nw.String), text)
    return text


def _check_unique(frame: nw.LazyFrame[Any], name: str) -> None:
    counts = frame.drop_nulls(_MATCH).group_by(_MATCH).agg(times=nw.len(), id=nw.col(ID).min())
    repeated = counts.filter(nw.col("times") > 1)
    if count := _count(repeated):
        raise InputError(
            f"{name} has {plural(count, 'id')} on more than one row, so rows cannot be matched.",
            found=f"repeated {first_few(first_values(repeated.sort('id'), 'id'))}",
            fix=f"keep one row for each id, or give {option('id')} a column that is unique.",
        )


def _count(frame: nw.LazyFrame[Any]) -> int:
    return int(frame.select(nw.len()).collect().item())


def _unmatched(joined: nw.LazyFrame[Any], names: Sequence[str]) -> tuple[str, ...]:
    absent = [nw.col(f"_row{at}").is_null() for at in range(len(names))]
    if not _count(joined.filter(~nw.any_horizontal(absent, ignore_nulls=False))):
        examples = (
            f"{name} has {first_few(first_values(joined.filter(~absent[at]), f'{ID}{at}'), 3)}"
            for at, name in enumerate(names)
        )
        raise InputError(
            "The inputs have no id in common.",
            found="; ".join(examples),
            fix=f"give {option('id')} a column that is written the same way in each.",
        )
    notes = []
    for at, name in enumerate(names):
        lacking = joined.filter(absent[at])
        if count := _count(lacking):
            ids = ["(empty)" if each is None else each for each in first_values(lacking, ID)]
            notes.append(
                f"{name} has no match for {plural(count, 'id')}, such as {first_few(ids)}."
            )
    return tuple(notes)


def _in_common_type(keys: Sequence[str], frame: nw.LazyFrame[Any]) -> list[nw.Expr]:
    """The columns in one type."""
    schema = frame.collect_schema()
    dtype = common_type([schema[key] for key in keys])
    return [nw.col(key) if schema[key] == dtype else nw.col(key).cast(dtype) for key in keys]


def merged(keys: Sequence[str], frame: nw.LazyFrame[Any]) -> nw.Expr:
    """The first value that any of these columns has."""
    return nw.coalesce(_in_common_type(keys, frame)) if len(keys) > 1 else nw.col(keys[0])


def check_agreement(keys: Sequence[str], frame: nw.LazyFrame[Any], header: str, fix: str) -> None:
    """Refuse a column that several inputs have, unless it says the same in each."""
    first = merged(keys, frame)
    differs = nw.any_horizontal(
        (each != first for each in _in_common_type(keys, frame)), ignore_nulls=True
    )
    # Rows in an engine have no lasting numbers, and are always matched by id.
    if is_engine(frame):
        noun, examples = "ids", first_values(frame.filter(differs), ID)
    else:
        noun, examples = "rows", first_values(numbered(frame, "_at").filter(differs), "_at")
    if examples:
        raise InputError(
            f"Column {header!r} is in more than one input, and they disagree.",
            found=f"first at {noun} {first_few(examples)}",
            fix=fix,
        )
