"""Whatever the user passed as data, opened as one table: no input, one, or several combined."""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.numbering import numbered, without_gaps
from fourfold.engine.progress import WATCHED
from fourfold.errors import InputError, first_few, option
from fourfold.io import table
from fourfold.io.csv.total_rows import fetch_without_totals
from fourfold.io.engines import first_values, is_engine
from fourfold.io.files import FileOptions, open_files
from fourfold.io.folders import check_outside_tables
from fourfold.io.frames import check_lengths, is_column, open_frame, open_records, shared_index
from fourfold.io.headers import Place, locate
from fourfold.io.joining import ID, Side, check_agreement, join_on_ids, merged
from fourfold.io.kinds import typed
from fourfold.io.pairing import pairing_column
from fourfold.io.stacking import check_one_engine, stack_alike
from fourfold.io.store import Field, Read, Store, readable, run_query
from fourfold.io.table import Columns, InputTable, Kind, Request
from fourfold.io.values import as_series, index_of, name_of

_IMPORTED_BY = os.getpid()
_WAIT_SECONDS = 0.25
_MOST_STALLS = 8


@dataclass(frozen=True)
class OpenedTable:
    """An `InputTable` whose parts are joined on the column `on`, or else paired by position."""

    parts: tuple[Store, ...]
    on: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str | None:
        return " + ".join(part.name for part in self.parts if part.name) or None

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for part in self.parts for path in part.paths)

    @property
    def columns(self) -> tuple[str, ...]:
        if len(self.parts) == 1:
            return self.parts[0].columns
        return tuple(dict.fromkeys(header for part in self.parts for header in part.columns))

    @property
    def part_names(self) -> tuple[str, ...]:
        """A different name for each part: its file's, with the folder if that is needed."""
        names = [part.name for part in self.parts]
        paths = [str(part.paths[0]) if part.paths else None for part in self.parts]
        return tuple(
            next(
                (each[at] for each in (names, paths) if each[at] and each.count(each[at]) == 1),
                None,
            )
            or f"table {at + 1}"
            for at in range(len(self.parts))
        )

    @property
    def part_columns(self) -> tuple[tuple[str, ...], ...]:
        """The headers of each part."""
        return tuple(part.columns for part in self.parts)

    def read(self, wanted: Mapping[str, Request]) -> Columns:
        """Read just these columns."""
        places = {key: self._locate(each) for key, each in wanted.items() if _is_name(each.value)}
        given = {key: request for key, request in wanted.items() if key not in places}
        names = {
            key: self._header(places[key][0]) if key in places else name_of(each.value) or each.role
            for key, each in wanted.items()
        }
        collect = self._fits_memory() or not places
        totals: dict[int, tuple[int, ...]] = {}
        with readable(self.name):
            pieces = [self._read_parts(wanted, places, collect, totals)] if places else []
            beside = pieces[0][0] if pieces else None
            values, index = self._read_values(given, names, beside, totals.get(0, ()))
            frame = _concat_columns([frame for frame, _ in pieces + values])
        notes = [*self.notes, *(note for part in self.parts for note in part.notes)]
        notes += [note for _, more_notes in pieces + values for note in more_notes]
        frame = _with_index(numbered(frame.select(*wanted)), index)
        return Columns(frame, names, collect, tuple(dict.fromkeys(notes)))

    def _header(self, place: Place) -> str:
        return self.parts[place[0]].columns[place[1]]

    def _locate(self, request: Request) -> list[Place]:
        among = range(len(self.parts)) if request.part is None else [request.part]
        return locate(str(request.value), request.role, self.parts, among)

    def _fits_memory(self) -> bool:
        return all(
            part.in_memory or (part.rows is not None and part.rows <= table.MOST_ROWS_IN_MEMORY)
            for part in self.parts
        )

    def _field(self, place: Place, kind: Kind, role: str) -> Field:
        where = f" of {self.part_names[place[0]]}" if len(self.parts) > 1 else ""
        title = f"{self._header(place)!r}{where}"
        part = self.parts[place[0]]
        return Field(place[1], kind, role, title, part.has_na_strings, part.dot_may_be_thousands)

    def _read_parts(
        self,
        wanted: Mapping[str, Request],
        places: Mapping[str, list[Place]],
        collect: bool,
        totals: dict[int, tuple[int, ...]],
    ) -> Read:
        """The columns passed by name. `totals` receives the rows left out of each part."""
        fields: list[dict[str, Field]] = [{} for _ in self.parts]
        ids = [self._locate(Request(self.on, Kind.KEY, "id", at))[0] for at in self._joined()]
        for place in ids:
            fields[place[0]][ID] = self._field(place, Kind.KEY, "id")
        sources: dict[str, list[str]] = {}
        for number, (key, matches) in enumerate(places.items()):
            request = wanted[key]
            if matches == ids and request.kind is Kind.KEY:
                sources[key] = [ID]
                continue
            sources[key] = [f"_{number}_{part}" for part, _ in matches]
            for source, place in zip(sources[key], matches, strict=True):
                fields[place[0]][source] = self._field(place, request.kind, request.role)
        frame, notes = self._combine(fields, collect, totals)
        for key, keys in sources.items():
            if len(keys) > 1:
                roles = [wanted[other].role for other in places if places[other] == places[key]]
                fix = self._disagreement_fix(roles)
                check_agreement(keys, frame, self._header(places[key][0]), fix)
        return frame.select(**{key: merged(keys, frame) for key, keys in sources.items()}), notes

    def _disagreement_fix(self, roles: Sequence[str]) -> str:
        """What to do about a column, asked for in these roles, that differs between the parts."""
        if "truth" in roles and (outputs := [r for r in roles if r in ("prediction", "score")]):
            return (
                f"rename it in the input that holds the {outputs[0]}s, and give the new name to "
                f"{option(outputs[0])}."
            )
        fix = "check that they hold the same rows, or rename the column in one."
        if self.on is None:
            return (
                f"if their rows are in different orders, match them with {option('id')}; "
                f"otherwise {fix}"
            )
        return fix

    def _joined(self) -> range:
        return range(len(self.parts) if self.on is not None else 0)

    def _combine(
        self,
        fields: Sequence[Mapping[str, Field]],
        collect: bool,
        totals: dict[int, tuple[int, ...]],
    ) -> Read:
        sides, notes = [], tuple[str, ...]()
        for at, (name, part) in enumerate(zip(self.part_names, self.parts, strict=True)):
            if fields[at]:
                (frame, more_notes), totals[at] = _read_store(part, fields[at], collect)
                sides.append(Side(name, frame))
                notes += more_notes
        frames = [side.frame for side in sides]
        check_one_engine(frames)
        if self.on is None:
            if len(sides) > 1:
                check_lengths({side.name: _height(side.frame) for side in sides}, _needs_id())
            return _concat_columns(frames), notes
        joined, unmatched = join_on_ids(sides, collect)
        return joined, notes + unmatched

    def _read_values(
        self,
        given: Mapping[str, Request],
        names: Mapping[str, str],
        beside: nw.LazyFrame[Any] | None,
        totals: Sequence[int],
    ) -> tuple[list[Read], Any]:
        """The columns passed as values, and the pandas index that all inputs share."""
        series = {
            key: as_series(each.value, each.role, nested=each.role == "score")
            for key, each in given.items()
        }
        roles = [each.role for each in given.values()]
        titles = {k: each.role if roles.count(each.role) == 1 else k for k, each in given.items()}
        lengths = {titles[key]: len(values) for key, values in series.items()}
        indexes = {titles[key]: index_of(each.value) for key, each in given.items()}
        if self.parts and self.on is None:
            indexes = {"the data": self.parts[0].index, **indexes}
        rows = self.parts[0].rows if self.parts and self.on is None else None
        # Values for every row of the data have one for its totals too.
        has_totals = bool(totals) and all(length == rows for length in lengths.values())
        if series and beside is not None and not has_totals and not is_engine(beside):
            rows = _height(beside)
        check_lengths(lengths if rows is None else {self.name or "the data": rows, **lengths})
        if totals:
            whole = [
                k for k, v in indexes.items() if v is not None and len(v) == self.parts[0].rows
            ]
            indexes |= {key: indexes[key].delete(list(totals)) for key in whole}
        index = shared_index(indexes)
        if has_totals:
            kept = np.delete(np.arange(rows or 0), totals)
            series = {key: values.gather(kept) for key, values in series.items()}
        if not series:
            return [], index
        if not any(lengths.values()):
            raise _no_rows(None)
        fields = {k: Field(0, each.kind, each.role, repr(names[k])) for k, each in given.items()}
        frame = nw.from_native(pl.DataFrame(series).lazy())
        return [typed(frame, fields, ".", collect=True)], index


def open_table(
    data: Any, *, sheet: str | None = None, encoding: str | None = None, on: Any = None
) -> InputTable:
    """Open a path, a glob, `-`, a frame, a dict of columns, a list of those, or None.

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
        headers = (
            f"{n} has {first_few(p.columns)}" for n, p in zip(names[:3], parts, strict=False)
        )
        raise InputError(
            "The inputs have different columns, so their rows must be matched by an id.",
            found="; ".join(headers),
            fix=_needs_id(),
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
        raise InputError("Rows in DuckDB or Spark have no order to match them by.", fix=_needs_id())
    named = dict(zip(opened.part_names, stores, strict=True))
    if (column := pairing_column(named, roles)) is not None:
        note = f"The rows are in different orders, so they were paired by column {column!r}."
        return OpenedTable(opened.parts, column, (note,))
    check_lengths({name: store.rows or 0 for name, store in named.items()}, fix=_needs_id())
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


def scannable(read: Columns) -> Columns:
    """Make rows that were left in an engine fit to be scanned many times."""
    if read.in_memory:
        return read
    frame = without_gaps(read.frame)
    if (progress := WATCHED.get()) and frame.implementation.is_polars():
        frame = nw.from_native(progress.counted(frame.to_native()))
    return replace(read, frame=frame)


def _needs_id() -> str:
    """The fix for inputs whose rows cannot be paired by position."""
    return f"name the column that identifies a row in each with {option('id')}."


def _is_name(value: object) -> bool:
    return isinstance(value, str | int | np.integer) and not isinstance(value, bool)


def _no_rows(name: str | None) -> InputError:
    return InputError(
        f"{name or 'The data'} has no rows.", fix="check the export or the filter that made it."
    )


def _height(frame: nw.LazyFrame[Any]) -> int:
    return int(run_query(frame.to_native().select(pl.len())).item())


def _read_store(
    store: Store, fields: Mapping[str, Field], collect: bool
) -> tuple[Read, tuple[int, ...]]:
    """The fields as their kinds, and the positions of the totals that were left out."""
    fetched = fetch_without_totals(store, fields, collect)
    frame = fetched.frame
    if store.rows == 0 or (store.rows is None and not first_values(frame, next(iter(fields)), 1)):
        raise _no_rows(store.name)
    frame, notes = typed(frame, fields, store.decimal_mark, collect)
    return (frame, fetched.notes + notes), fetched.left_out


def _concat_columns(frames: Sequence[nw.LazyFrame[Any]]) -> nw.LazyFrame[Any]:
    if len(frames) == 1:
        return frames[0]
    check_one_engine(frames)
    natives: list[pl.LazyFrame] = [frame.to_native() for frame in frames]
    return nw.from_native(pl.concat(natives, how="horizontal"))


def _with_index(frame: nw.LazyFrame[Any], index: Any) -> nw.LazyFrame[Any]:
    if index is None:
        return frame
    if index.equals(sys.modules["pandas"].RangeIndex(len(index))):
        return frame.with_columns(index=nw.col("row") - 1)
    labels = as_series(index, "The index").alias("index")
    return nw.from_native(frame.to_native().with_columns(labels)).lazy()  # type: ignore[no-any-return]


def require_live_threads() -> None:
    """In a child process, refuse if a trivial query neither ends nor has anything ahead of it."""
    if os.getpid() == _IMPORTED_BY and multiprocessing.parent_process() is None:
        return
    probe, stalls = threading.Thread(target=_trivial_queries, daemon=True), 0
    probe.start()
    while stalls < _MOST_STALLS:
        before = time.process_time()
        probe.join(_WAIT_SECONDS)
        if not probe.is_alive():
            return
        stalls = stalls + 1 if time.process_time() - before < _WAIT_SECONDS / 50 else 0
    raise InputError(
        "This process was forked from one that had used Polars, whose threads a fork loses.",
        fix='start the workers with multiprocessing.get_context("spawn") or with joblib, '
        "or use threads.",
    )


def _trivial_queries() -> None:
    query = pl.LazyFrame({"key": [0, 1, 0]}).group_by("key").len()
    query.collect(engine="in-memory")
    query.collect(engine="streaming")
