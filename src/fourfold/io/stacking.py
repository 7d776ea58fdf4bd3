"""Shards with the same columns, one under another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl
from narwhals.dtypes import DType

from fourfold.errors import InputError, first_few, in_shell, option
from fourfold.io.csv.total_rows import fetch_without_totals
from fourfold.io.headers import folded, locate
from fourfold.io.kinds import typed
from fourfold.io.store import Field, Store, run_query
from fourfold.io.table import Kind

# With one of these roles, an id may rightly come again in each input.
_REPEATS = {"time", "cluster", "fold", "split", "by"}


class StackedStore(Store):
    """Shards as one store. Labels and dates are parsed after stacking, so all shards agree."""

    def __init__(self, shards: Sequence[Store]) -> None:
        self._shards = [shard for shard in shards if shard.rows != 0] or [shards[0]]
        first = self._shards[0]
        self.name = first.name and f"{first.name} and {len(shards) - 1:,} more"
        self.paths = tuple(path for shard in shards for path in shard.paths)
        self.columns = first.columns
        self.notes = tuple(note for shard in shards for note in shard.notes)
        self.hints = tuple(hint for shard in shards for hint in shard.hints)
        self.in_memory = all(shard.in_memory for shard in shards)
        self.is_file = all(shard.is_file for shard in shards)
        self.dot_may_be_thousands = any(shard.dot_may_be_thousands for shard in shards)
        self.has_na_strings = any(shard.has_na_strings for shard in shards)
        marks = {shard.decimal_mark for shard in self._shards} - {None}
        self.decimal_mark = marks.pop() if len(marks) == 1 else None

    @property
    def rows(self) -> int | None:
        counts = [shard.rows for shard in self._shards]
        return None if None in counts else sum(filter(None, counts))

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        frames = []
        for shard in self._shards:
            fetched = fetch_without_totals(shard, self._within(shard, fields), collect)
            # Numbers are the exception, as each shard may have its own decimal mark.
            where = f" of {shard.name}" if shard.name else ""
            numbers = {
                key: replace(field, title=f"{self.columns[field.position]!r}{where}")
                for key, field in fields.items()
                if field.kind is Kind.NUMBER
            }
            mark = shard.decimal_mark or self.decimal_mark
            frame, notes = typed(fetched.frame, numbers, mark, collect)
            self.notes += fetched.notes + notes
            frames.append(frame)
        stacked = _stack(frames)
        self._check_items_differ(frames, fields)
        return stacked

    def _check_items_differ(
        self, frames: Sequence[nw.LazyFrame[Any]], fields: Mapping[str, Field]
    ) -> None:
        """Refuse inputs that all hold the same ids and truth: they are runs, not shards."""
        roles = {field.role: key for key, field in fields.items()}
        if "id" not in roles or not roles.keys() & {"truth", "grade"} or roles.keys() & _REPEATS:
            return
        if self.rows is None or len(frames) < 2 or len({each.rows for each in self._shards}) > 1:
            return
        keys = [roles[role] for role in ("id", "truth") if role in roles]
        items = (
            run_query(frame.to_native().select(pl.col(keys).cast(pl.String)).sort(keys))
            for frame in frames
        )
        first = next(items)
        if first[keys[0]].n_unique() == len(first) > 1 and all(map(first.equals, items)):
            column = self.columns[fields[keys[0]].position]
            compare = "fourfold compare" if in_shell() else "fourfold.compare()"
            raise InputError(
                f"Every input has the same ids in column {column!r}, so stacking them would count "
                f"each item {len(frames)} times.",
                fix=f"for one model in each, use {compare}; for repeated runs of one model, "
                f"give {option('cluster', column)} in place of {option('id')}.",
            )

    def _within(self, shard: Store, fields: Mapping[str, Field]) -> Mapping[str, Field]:
        if shard.columns == self.columns:
            return fields
        return {
            key: replace(f, position=locate(self.columns[f.position], f.role, [shard], [0])[0][1])
            for key, f in fields.items()
        }


def _stack(frames: Sequence[nw.LazyFrame[Any]]) -> nw.LazyFrame[Any]:
    check_one_engine(frames)
    schemas = [frame.collect_schema() for frame in frames]
    unlike = [key for key, dtype in schemas[0].items() if any(s[key] != dtype for s in schemas)]
    casts = [nw.col(key).cast(common_type([schema[key] for schema in schemas])) for key in unlike]
    return nw.concat([frame.with_columns(casts) if casts else frame for frame in frames])


def common_type(dtypes: Sequence[DType]) -> DType:
    """The type that holds the values of them all."""
    known = [dtype for dtype in dtypes if dtype != nw.Unknown] or dtypes
    if all(dtype == known[0] for dtype in known):
        return known[0]
    if all(dtype.is_integer() or dtype == nw.Boolean for dtype in known):
        return nw.Int64()
    if all(dtype.is_numeric() or dtype == nw.Boolean for dtype in known):
        return nw.Float64()
    return nw.String()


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
    """Refuse frames in different engines, since rows never leave theirs."""
    engines = sorted({str(frame.implementation) for frame in frames})
    if len(engines) > 1:
        raise InputError(
            "Data in DuckDB or Spark cannot be combined with data that is elsewhere.",
            found=first_few(engines),
            fix="put all the columns in one relation or DataFrame, and pass their names.",
        )
