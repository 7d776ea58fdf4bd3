"""Data that is already an object: dataframes, lazy frames and dicts of columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.io.engines import EngineStore, is_engine, is_skipped
from fourfold.io.store import Field, Store, readable, run_query
from fourfold.io.values import as_series, index_of, is_pandas


class MemoryStore(Store):
    """Columns in memory, each converted only when it is asked for."""

    in_memory = True

    def __init__(self, headers: Iterable[object], column: Callable[[int], Any], rows: int) -> None:
        self.columns = tuple(map(str, headers))
        self._column = column
        self._rows = rows

    @property
    def rows(self) -> int:
        return self._rows

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        series = {key: self._series(field) for key, field in fields.items()}
        return nw.from_native(pl.DataFrame(series).lazy())

    def _series(self, field: Field) -> pl.Series:
        values, title = self._column(field.position), f"Column {field.title}"
        try:
            return as_series(values, title, nested=field.role == "score")
        except InputError:
            if field.role != "searched":
                raise
            return pl.repeat(None, self._rows, eager=True)


class ScanStore(Store):
    """A Polars query, such as a scan of Parquet files."""

    def __init__(self, scan: pl.LazyFrame, name: str | None = None) -> None:
        self.name = name
        self._scan = scan
        with readable(name):
            self._schema = scan.collect_schema()
        self.columns = tuple(self._schema)

    @cached_property
    def rows(self) -> int:
        with readable(self.name):
            return int(run_query(self._scan.select(pl.len())).item())

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        def column(field: Field) -> pl.Expr:
            skipped = is_skipped(field, self._schema[self.columns[field.position]])
            return pl.repeat(None, pl.len()) if skipped else pl.nth(field.position)

        chosen = self._scan.select(column(field).alias(key) for key, field in fields.items())
        with readable(self.name):
            return nw.from_native(run_query(chosen).lazy() if collect else chosen)


def open_frame(data: Any) -> Store:
    """The store for any object that holds named columns."""
    if isinstance(data, nw.DataFrame | nw.LazyFrame):
        data = data.to_native()
    if isinstance(data, Mapping):
        return open_mapping(data)
    if isinstance(data, pl.LazyFrame):
        return ScanStore(data)
    if isinstance(data, pl.DataFrame):
        return MemoryStore(data.columns, data.to_series, data.height)
    if is_pandas(data, "DataFrame"):
        return _open_pandas(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return open_mapping({name: data[name] for name in data.dtype.names})
    # Asked of the type, since a Spark Connect frame takes any attribute for a column.
    if hasattr(type(data), "column_names") and hasattr(type(data), "column"):
        return MemoryStore(data.column_names, data.column, len(data))
    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise InputError(
            "The data must be a file's path, a dataframe or a dict of columns.",
            found=f"a value of type {type(data).__name__}",
            fix="call its report() method."
            if hasattr(type(data), "report")
            else "pass arrays by their role, as in evaluate(truth=y, score=p).",
        )
    if is_engine(frame):
        return EngineStore(frame.lazy())
    return open_frame(frame.lazy().collect())


def _open_pandas(data: Any) -> Store:
    """A store for a pandas frame. Named index levels count as columns, as ids are often there."""
    levels = [name for name in data.index.names if name is not None and name not in data.columns]
    width = data.shape[1]

    def column(at: int) -> Any:
        return data.iloc[:, at] if at < width else data.index.get_level_values(levels[at - width])

    store = MemoryStore([*data.columns, *levels], column, len(data))
    store.index = data.index
    return store


def is_column(values: Any) -> bool:
    """Whether this holds several values, as opposed to being one."""
    is_scalar = isinstance(values, str | bytes) or getattr(values, "shape", None) == ()
    return hasattr(values, "__len__") and not is_scalar


def open_mapping(data: Mapping[Any, Any]) -> Store:
    """A dict of columns. Entries that are single values are an error only if asked for."""
    columns = list(data.values())
    sized = {repr(str(name)): values for name, values in data.items() if is_column(values)}
    check_lengths({name: len(values) for name, values in sized.items()})
    store = MemoryStore(data, columns.__getitem__, max(map(len, sized.values()), default=0))
    store.index = shared_index({name: index_of(values) for name, values in sized.items()})
    return store


def open_records(records: Sequence[Mapping[Any, Any]]) -> Store:
    """A dict for each row; a key that a row lacks is a missing value."""
    headers = list(dict.fromkeys(key for record in records for key in record))
    return MemoryStore(headers, lambda at: [row.get(headers[at]) for row in records], len(records))


def check_lengths(lengths: Mapping[str, int], fix: str = "give one value for each row.") -> None:
    """Refuse columns that cannot be rows of one table."""
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {rows:,}" for name, rows in list(lengths.items())[:12])
        raise InputError("The inputs have different lengths.", found=counts, fix=fix)


def shared_index(indexes: Mapping[str, Any]) -> Any:
    """The one pandas index that these have, or None; pairing by position is unsafe otherwise."""
    present = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in present[1:]:
        first_name, first = present[0]
        if not index.equals(first) and index.tolist() != first.tolist():
            pairs = enumerate(zip(first, index, strict=True), start=1)
            row, (left, right) = next(
                each for each in pairs if repr(each[1][0]) != repr(each[1][1])
            )
            raise InputError(
                f"The pandas indexes of {first_name} and {name} disagree.",
                found=f"{left!r} against {right!r} at row {row}",
                fix="align them with .reindex(), or pass .to_numpy() to pair rows by position.",
            )
    return present[0][1] if present else None
