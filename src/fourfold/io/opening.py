"""Open whatever the user passed as data."""

import multiprocessing
import os
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.engine.numbering import without_gaps
from fourfold.engine.progress import WATCHED
from fourfold.errors import InputError, first_few
from fourfold.io.files import FileOptions, open_files
from fourfold.io.folders import check_outside_tables
from fourfold.io.frames import check_lengths, is_column, open_frame, open_records, shared_index
from fourfold.io.opened import OpenedTable, needs_id
from fourfold.io.pairing import pairing_column
from fourfold.io.stacking import stack_alike
from fourfold.io.store import Store
from fourfold.io.table import Columns, InputTable

_IMPORTED_BY = os.getpid()
_WAIT_SECONDS = 0.25
_MOST_IDLE_WAITS = 8


def open_table(
    data: Any, *, sheet: str | None = None, encoding: str | None = None, on: Any = None
) -> InputTable:
    """A path, a glob, `-`, a frame, a dict of columns, a list of those, or None.

    Inputs with the same headers are stacked; those with different ones are joined on `on`.
    """
    require_live_threads()
    options = FileOptions(sheet, encoding)
    if data is None:
        return OpenedTable(())
    parts = _distinct_parts(data, options)
    if len(parts) == 1:
        return OpenedTable(parts)
    if not isinstance(on, str | int):
        names = OpenedTable(parts).part_names
        found = (f"{n} has {first_few(p.columns)}" for n, p in zip(names[:3], parts, strict=False))
        raise InputError(
            "The inputs have different columns, so their rows must be matched by an id.",
            found="; ".join(found),
            fix=needs_id(),
        )
    return OpenedTable(parts, str(on))


def open_each(parts: Sequence[Any], options: FileOptions) -> list[Store]:
    """One store for each input, which may itself be shards. The other openers accept these."""
    require_live_threads()
    return [_one_part(part, options) for part in parts]


def open_side_by_side(
    parts: Sequence[Any], *, on: Any = None, roles: Collection[str] = ()
) -> OpenedTable:
    """One input for each model, matched on the column `on`, on an id they share, or row by row.

    `roles` are the columns that hold the models' outputs.
    """
    stores = open_each(parts, FileOptions())
    opened = OpenedTable(tuple(stores))
    if len(stores) == 1:
        return opened
    if isinstance(on, str | int):
        return OpenedTable(opened.parts, str(on))
    if any(store.rows is None for store in stores):
        raise InputError("Rows in DuckDB or Spark have no order to match them by.", fix=needs_id())
    named = dict(zip(opened.part_names, stores, strict=True))
    if (column := pairing_column(named, roles)) is not None:
        note = f"The rows are in different orders, so they were paired by column {column!r}."
        return OpenedTable(opened.parts, column, (note,))
    check_lengths({name: store.rows or 0 for name, store in named.items()}, fix=needs_id())
    shared_index({name: store.index for name, store in named.items()})
    return opened


def _one_part(data: Any, options: FileOptions) -> Store:
    first, *others = _distinct_parts(data, options)
    if others:
        raise InputError(
            "The files of one model have different columns.",
            found=f"{first.name} and {others[0].name}",
            fix="name each model's file separately.",
        )
    return first


def _distinct_parts(data: Any, options: FileOptions) -> tuple[Store, ...]:
    stores = _stores(data, options)
    if not stores:
        raise InputError("There is no data to read.", fix="name a file or pass a dataframe.")
    parts = tuple(stack_alike(stores))
    for part in parts:
        if len(part.paths) > 1:
            check_outside_tables(part.paths)
    return parts


def _stores(data: Any, options: FileOptions) -> list[Store]:
    if isinstance(data, Store):
        return [data]
    if isinstance(data, str | os.PathLike):
        return open_files(data, options)
    if not isinstance(data, list | tuple):
        return [open_frame(data)]
    are_dicts = bool(data) and all(isinstance(item, Mapping) for item in data)
    if are_dicts and not all(map(is_column, data[0].values())):
        return [open_records(data)]
    return [store for item in data for store in _stores(item, options)]


def require_live_threads() -> None:
    """In a child process, refuse if a trivial query neither ends nor has anything ahead of it."""
    if os.getpid() == _IMPORTED_BY and multiprocessing.parent_process() is None:
        return
    probe, idle = threading.Thread(target=_trivial_queries, daemon=True), 0
    probe.start()
    while idle < _MOST_IDLE_WAITS:
        before = time.process_time()
        probe.join(_WAIT_SECONDS)
        if not probe.is_alive():
            return
        idle = idle + 1 if time.process_time() - before < _WAIT_SECONDS / 50 else 0
    raise InputError(
        "This process was forked from one that had used Polars, whose threads a fork loses.",
        fix='start the workers with multiprocessing.get_context("spawn") or with joblib, '
        "or use threads.",
    )


def _trivial_queries() -> None:
    query = pl.LazyFrame({"key": [0, 1, 0]}).group_by("key").len()
    query.collect(engine="in-memory")
    query.collect(engine="streaming")


def scannable(read: Columns) -> Columns:
    """Make rows that were left in an engine fit to be scanned many times."""
    if read.in_memory:
        return read
    frame = without_gaps(read.frame)
    if (progress := WATCHED.get()) and frame.implementation.is_polars():
        frame = nw.from_native(progress.counted(frame.to_native()))
    return replace(read, frame=frame)
