"""Shards with the same columns, one under another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.inputs.reading.engines import is_engine
from fourfold.inputs.reading.headers import folded, locate
from fourfold.inputs.reading.store import Field, Store


class StackedStore(Store):
    """Cells get their kind after stacking, so that all shards are read the same way."""

    def __init__(self, shards: Sequence[Store]) -> None:
        self._shards = [shard for shard in shards if shard.rows != 0] or [shards[0]]
        first = self._shards[0]
        self.name = first.name and f"{first.name} and {len(shards) - 1:,} more"
        self.paths = tuple(path for shard in shards for path in shard.paths)
        self.columns = first.columns
        self.notes = tuple(note for shard in shards for note in shard.notes)
        self.held = all(shard.held for shard in shards)
        marks = {shard.decimal_mark for shard in self._shards} - {None}
        self.decimal_mark = marks.pop() if len(marks) == 1 else None

    @property
    def rows(self) -> int | None:
        counts = [shard.rows for shard in self._shards]
        return None if None in counts else sum(filter(None, counts))

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        frames = [shard.fetch(self._within(shard, fields), collect) for shard in self._shards]
        check_one_engine(frames)
        if is_engine(frames[0]):
            return nw.concat(frames)
        natives: list[pl.LazyFrame] = [frame.to_native() for frame in frames]
        schemas = [native.collect_schema() for native in natives]
        unlike = [key for key in fields if _are_unlike({schema[key] for schema in schemas})]
        natives = [native.cast(dict.fromkeys(unlike, pl.String)) for native in natives]
        return nw.from_native(pl.concat(natives, how="vertical_relaxed"))

    def _within(self, shard: Store, fields: Mapping[str, Field]) -> Mapping[str, Field]:
        if shard.columns == self.columns:
            return fields
        return {
            key: replace(f, position=locate(self.columns[f.position], f.role, [shard], [0])[0][1])
            for key, f in fields.items()
        }


def _are_unlike(dtypes: set[pl.DataType]) -> bool:
    """Whether only text can hold them all."""
    known = [dtype for dtype in dtypes if dtype != pl.Null]
    return len(known) > 1 and not all(dtype.is_numeric() or dtype == pl.Boolean for dtype in known)


def stack_alike(stores: Sequence[Store]) -> list[Store]:
    """One store for each set of headers, whatever their order and letter case."""
    paths = [path.resolve() for store in stores for path in store.paths]
    if len(set(paths)) < len(paths):
        twice = next(path for at, path in enumerate(paths) if path in paths[:at])
        raise InputError(
            f"{twice.name} is named twice.", fix="name it once, so its rows count once."
        )
    groups: dict[tuple[str, ...], list[Store]] = {}
    for store in stores:
        headers = sorted(folded(header) for header in store.columns if header)
        groups.setdefault(tuple(headers), []).append(store)
    return [StackedStore(group) if len(group) > 1 else group[0] for group in groups.values()]


def check_one_engine(frames: Sequence[nw.LazyFrame[Any]]) -> None:
    """Rows never leave an engine, so they cannot meet rows that are elsewhere."""
    engines = sorted({str(frame.implementation) for frame in frames})
    if len(engines) > 1:
        raise InputError(
            "Data in DuckDB or Spark cannot be combined with data that is elsewhere.",
            found=first_few(engines),
            fix="put all the columns in one relation or DataFrame, and pass their names.",
        )
