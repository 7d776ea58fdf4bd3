"""The table that the rest of the program reads: no input, one, or several side by side."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.numbering import numbered
from fourfold.errors import InputError, option
from fourfold.io import table
from fourfold.io.csv.total_rows import fetch_without_totals
from fourfold.io.engines import first_values, is_engine
from fourfold.io.frames import check_lengths, shared_index
from fourfold.io.headers import Place, locate
from fourfold.io.joining import ID, Side, check_agreement, join_on_ids, merged
from fourfold.io.kinds import typed
from fourfold.io.stacking import check_one_engine
from fourfold.io.store import Field, Read, Store, gather, readable
from fourfold.io.table import Columns, Kind, Request
from fourfold.io.values import as_series, index_of, name_of


@dataclass(frozen=True)
class OpenedTable:
    """Parts are matched on the column `on`, or else by position."""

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
            frame = _beside([frame for frame, _ in pieces + values])
        notes = [*self.notes, *(note for part in self.parts for note in part.notes)]
        notes += [note for _, said in pieces + values for note in said]
        frame = _with_index(numbered(frame.select(*wanted)), index)
        return Columns(frame, names, collect, tuple(dict.fromkeys(notes)))

    def _header(self, place: Place) -> str:
        return self.parts[place[0]].columns[place[1]]

    def _locate(self, request: Request) -> list[Place]:
        among = range(len(self.parts)) if request.part is None else [request.part]
        return locate(str(request.value), request.role, self.parts, among)

    def _fits_memory(self) -> bool:
        return all(
            part.held or (part.rows is not None and part.rows <= table.MOST_ROWS_IN_MEMORY)
            for part in self.parts
        )

    def _field(self, place: Place, kind: Kind, role: str) -> Field:
        where = f" of {self.part_names[place[0]]}" if len(self.parts) > 1 else ""
        title = f"{self._header(place)!r}{where}"
        part = self.parts[place[0]]
        return Field(place[1], kind, role, title, part.spells_gaps, part.dots_may_group)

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
        for number, (key, found) in enumerate(places.items()):
            request = wanted[key]
            if found == ids and request.kind is Kind.KEY:
                sources[key] = [ID]
                continue
            sources[key] = [f"_{number}_{part}" for part, _ in found]
            for source, place in zip(sources[key], found, strict=True):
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
                (frame, said), totals[at] = _read_store(part, fields[at], collect)
                sides.append(Side(name, frame))
                notes += said
        frames = [side.frame for side in sides]
        check_one_engine(frames)
        if self.on is None:
            if len(sides) > 1:
                check_lengths({side.name: _height(side.frame) for side in sides}, needs_id())
            return _beside(frames), notes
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


def needs_id() -> str:
    """The fix for inputs whose rows cannot be paired by position."""
    return f"name the column that identifies a row in each with {option('id')}."


def _is_name(value: object) -> bool:
    return isinstance(value, str | int | np.integer) and not isinstance(value, bool)


def _no_rows(name: str | None) -> InputError:
    return InputError(
        f"{name or 'The data'} has no rows.", fix="check the export or the filter that made it."
    )


def _height(frame: nw.LazyFrame[Any]) -> int:
    return int(gather(frame.to_native().select(pl.len())).item())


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


def _beside(frames: Sequence[nw.LazyFrame[Any]]) -> nw.LazyFrame[Any]:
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
