"""Columns of whatever type they were kept in, as the kind that was asked for."""

from collections.abc import Iterable, Mapping
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.io.csv.dates import dates_from_numbers, parse_times
from fourfold.io.csv.labels import BOOLEANS, parse_labels
from fourfold.io.csv.numbers import CELL, non_missing, parse_numbers, stripped
from fourfold.io.engines import is_engine, is_skipped, typed_in_engine, unusable
from fourfold.io.store import Field, Read, run_query
from fourfold.io.table import SLICING, Kind


def typed(
    frame: nw.LazyFrame[Any], fields: Mapping[str, Field], mark: str | None, collect: bool
) -> Read:
    """The frame with each field as its kind, and notes on what was inferred."""
    if not fields:
        return frame, ()
    if is_engine(frame):
        queries = {key: typed_in_engine(frame, key, field) for key, field in fields.items()}
        notes = tuple(note for _, more_notes in queries.values() for note in more_notes)
        return frame.with_columns(**{key: query for key, (query, _) in queries.items()}), notes
    native: pl.LazyFrame = frame.to_native()
    before = native.collect_schema()
    readings = {
        key: _reading(native, key, before[key], field, mark) for key, field in fields.items()
    }
    native = native.with_columns(**{key: reading for key, (reading, _) in readings.items()})
    notes = tuple(note for _, more_notes in readings.values() for note in more_notes)
    for key, field in fields.items():
        if field.kind is Kind.TIME and native.collect_schema()[key].is_numeric():
            days, more_notes = dates_from_numbers(native, key, field)
            native, notes = native.with_columns(days.alias(key)), notes + more_notes
    if collect and any(_is_text(before[key]) for key in fields):
        native = run_query(native).lazy()
    return nw.from_native(_without_nan(native, fields, collect)), notes


def _without_nan(frame: pl.LazyFrame, keys: Iterable[str], collect: bool) -> pl.LazyFrame:
    schema = frame.collect_schema()
    floats = [key for key in keys if schema[key].is_float()]
    if collect:
        # Replacing NaN copies a column; looking for it does not.
        has_nan = run_query(frame.select(pl.col(floats).is_nan().any()))
        floats = [key for key in floats if has_nan[key].item()]
    return frame.with_columns(pl.col(key).fill_nan(None) for key in floats)


def _is_text(dtype: pl.DataType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum, pl.Binary)


def _reading(
    frame: pl.LazyFrame, key: str, dtype: pl.DataType, field: Field, mark: str | None
) -> tuple[pl.Expr, tuple[str, ...]]:
    if is_skipped(field, dtype):
        return pl.lit(None, pl.Float64), ()
    if not _is_text(dtype):
        return _cast(pl.col(key), dtype, field), ()
    if dtype == pl.Binary and field.kind is Kind.KEY:
        return pl.col(key).bin.encode("hex"), ()
    text = pl.col(key).cast(pl.String)
    cells = frame.select(cell=text)
    if field.kind is Kind.KEY:
        return stripped(text), ()
    if field.kind is Kind.LABEL:
        return parse_labels(cells, field, mark, text)
    if field.kind is Kind.TIME:
        return parse_times(cells, field, mark, text)
    others = cells.filter(~non_missing(CELL).str.to_lowercase().is_in(sorted(BOOLEANS)))
    if run_query(others.head(1)).is_empty():
        return (non_missing(text).str.to_lowercase() == "true").cast(pl.Int64), ()
    return parse_numbers(cells, field, mark, text)


def _cast(column: pl.Expr, dtype: pl.DataType, field: Field) -> pl.Expr:
    kind = field.kind
    if dtype == pl.Null:
        return column.cast(pl.String if kind is Kind.KEY else pl.Float64)
    wide = dtype.is_decimal() or dtype in (pl.Int128, pl.UInt128)
    if wide and kind is Kind.KEY:
        return column.cast(pl.String)
    if wide or dtype == pl.Float16:
        return column.cast(pl.Float64)
    if dtype.is_numeric() or (dtype.is_nested() and field.role == "score"):
        return column
    if dtype == pl.Boolean and kind is not Kind.TIME:
        return column.cast(pl.Int64) if kind is Kind.NUMBER else column
    if dtype in (pl.Date, pl.Datetime, pl.Time) and kind is Kind.LABEL:
        return column.cast(pl.String).str.replace(r"( 00:00:00)?\.0+$", "")
    if dtype in (pl.Date, pl.Datetime) and kind is not Kind.NUMBER:
        return column
    if dtype == pl.Duration and field.role in SLICING:
        return column.dt.total_milliseconds() / 1000
    if field.role == "searched":  # nobody asked for it, so it counts as empty
        return pl.lit(None, pl.Float64)
    raise unusable(field, dtype)
