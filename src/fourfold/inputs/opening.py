"""Open whatever the user passed as data."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from fourfold.errors import InputError, first_few
from fourfold.inputs.reading.files import open_files
from fourfold.inputs.reading.frames import (
    check_lengths,
    is_column,
    open_frame,
    open_records,
    shared_index,
)
from fourfold.inputs.reading.opened import OpenedTable
from fourfold.inputs.reading.stacking import stack_alike
from fourfold.inputs.reading.store import Store
from fourfold.inputs.table import Table

_NEEDS_ID = "name the column that identifies a row in each with --id (id= in Python)."


def open_table(
    data: Any, *, sheet: str | None = None, encoding: str | None = None, on: Any = None
) -> Table:
    """A path, a glob, `-`, a frame, a dict of columns, a list of those, or None.

    Inputs with the same headers are stacked; those with different ones are joined on `on`.
    """
    if data is None:
        return OpenedTable(())
    parts = _distinct_parts(data, sheet)
    if len(parts) == 1:
        return OpenedTable(parts)
    if not isinstance(on, str | int):
        names = OpenedTable(parts).part_names
        found = (f"{n} has {first_few(p.columns)}" for n, p in zip(names[:3], parts, strict=False))
        raise InputError(
            "The inputs have different columns, so their rows must be matched by an id.",
            found="; ".join(found),
            fix=_NEEDS_ID,
        )
    return OpenedTable(parts, str(on))


def open_side_by_side(
    parts: Sequence[Any], *, sheet: str | None = None, on: Any = None
) -> OpenedTable:
    """One input for each model, matched on the column `on`, or else row by row."""
    stores = tuple(_one_part(part, sheet) for part in parts)
    if isinstance(on, str | int) and len(stores) > 1:
        return OpenedTable(stores, str(on))
    opened = OpenedTable(stores)
    named = dict(zip(opened.part_names, stores, strict=True))
    if len(stores) > 1 and any(store.rows is None for store in stores):
        raise InputError("Rows in DuckDB or Spark have no order to match them by.", fix=_NEEDS_ID)
    check_lengths({name: store.rows or 0 for name, store in named.items()}, fix=_NEEDS_ID)
    shared_index({name: store.index for name, store in named.items()})
    return opened


def _one_part(data: Any, sheet: str | None) -> Store:
    first, *others = _distinct_parts(data, sheet)
    if others:
        raise InputError(
            "The files of one model have different columns.",
            found=f"{first.name} and {others[0].name}",
            fix="name each model's file separately.",
        )
    return first


def _distinct_parts(data: Any, sheet: str | None) -> tuple[Store, ...]:
    stores = _stores(data, sheet)
    if not stores:
        raise InputError("There is no data to read.", fix="name a file or pass a dataframe.")
    return tuple(stack_alike(stores))


def _stores(data: Any, sheet: str | None) -> list[Store]:
    if isinstance(data, str | os.PathLike):
        return open_files(data, sheet)
    if not isinstance(data, list | tuple):
        return [open_frame(data)]
    are_dicts = bool(data) and all(isinstance(item, Mapping) for item in data)
    if are_dicts and not all(map(is_column, data[0].values())):
        return [open_records(data)]
    return [store for item in data for store in _stores(item, sheet)]
