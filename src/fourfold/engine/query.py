"""The back end for rows that stay in an engine: one Narwhals group-by for Polars, DuckDB, Spark."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.dialects import Frame, with_bin, with_lookup
from fourfold.engine.progress import WATCHED
from fourfold.engine.rows import Array, Column, Expr, column
from fourfold.engine.tally import Tally, row_sums
from fourfold.errors import InputError

# An exact tally of distinct scores is as large as the rows, and rows must not reach the driver.
MOST_EXACT_IN_ENGINE = 100_000

_ENGINES = {"polars", "duckdb", "_duckdb", "pyspark", "py4j", "grpc"}
_SCRATCH = (f"_step{number}" for number in count())


class EngineRows:
    """Expressions on `frame`, which gains a column for each step that needs an engine's dialect."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def __getitem__(self, name: str) -> Column:
        return nw.col(name)

    def abs(self, values: Column) -> Column:
        return values.abs()

    def log(self, values: Column) -> Column:
        return values.log()

    def exp(self, values: Column) -> Column:
        return values.exp()

    def clip(self, values: Column, low: float, high: float) -> Column:
        return self.number(values).clip(float(low), float(high))

    def where(self, condition: Column, then: Column, otherwise: Column) -> Column:
        then, otherwise = (
            branch.item() if isinstance(branch, np.generic) else branch
            for branch in (then, otherwise)
        )
        return nw.when(condition).then(then).otherwise(otherwise)

    def number(self, values: Column) -> Column:
        return values.cast(nw.Float64)

    def floor(self, values: Column) -> Column:
        # Engines differ on how a cast rounds, so round first.
        return values.floor().cast(nw.Int64)

    def bin(self, values: Column, edges: Sequence[float] | Array) -> Column:
        if not len(edges):
            return values.is_null().cast(nw.Int64)
        distinct, repeats = np.unique(np.asarray(edges, dtype=float), return_counts=True)
        passed = self._step(with_bin, self.number(values), distinct)
        if len(distinct) == len(edges):
            return passed
        return self.floor(self.lookup(passed, np.append(0, np.cumsum(repeats))))

    def lookup(self, codes: Column, table: Sequence[float] | Array) -> Column:
        return self._step(with_lookup, codes.cast(nw.Int64), np.asarray(table, dtype=float))

    def _step(self, add: Callable[..., Frame], values: Column, table: Array) -> Column:
        given, found = next(_SCRATCH), next(_SCRATCH)
        self.frame = add(self.frame.with_columns(values.alias(given)), found, given, table.tolist())
        return nw.col(found)


class _NamesRead(EngineRows):
    """A dry run of expressions, to learn which columns they read."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def __getitem__(self, name: str) -> Column:
        self.names.add(name)
        return super().__getitem__(name)

    def _step(self, add: Callable[..., Frame], values: Column, table: Array) -> Column:
        return values


@dataclass(eq=False)
class Fingerprint:
    """A count and a checksum that every scan must repeat, so that sums of unlike rows never mix."""

    columns: Sequence[str] = ()
    rows: int | None = None
    checksum: float | None = None

    def term(self) -> nw.Expr:
        """Squared, so that it also changes when the same values are paired differently."""
        values = [nw.col(name).cast(nw.Float64) for name in self.columns] or [nw.lit(0.0)]
        return nw.sum_horizontal(values).clip(-1e100, 1e100) ** 2

    def check(self, rows: int, checksum: float) -> None:
        self.rows = rows if self.rows is None else self.rows
        self.checksum = checksum if self.checksum is None else self.checksum
        if rows == self.rows and not abs(checksum - self.checksum) > 1e-9 * checksum:
            return
        sizes = f"{self.rows:,} rows in one scan and {rows:,} in another"
        raise InputError(
            "The rows change from one scan of the query to the next, as they do with a random "
            "sample, a LIMIT that cuts through ties, or a table that is being written to.",
            found=sizes if rows != self.rows else f"{rows:,} rows each time, with other values",
            fix="save the query's result as a table or as Parquet, and pass that.",
        )


@dataclass(frozen=True, eq=False)
class EngineSource:
    frame: Frame
    exact: bool
    with_units: Callable[[], Frame] | None = None
    """The frame with its `unit` column, which costs a sort and so is added only where needed."""
    fingerprint: Fingerprint = field(default_factory=Fingerprint)

    @cached_property
    def weighted(self) -> bool:
        return "weight" in self.frame.collect_schema()

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        maxima: Mapping[str, Expr] | None = None,
    ) -> Tally:
        rows = self._rows_for([*keys.values(), *(sums or {}).values(), *(maxima or {}).values()])
        # As floats, since a sum of integers overflows in one engine and is a decimal in another.
        terms = {name: rows.number(expr(rows)) for name, expr in (sums or {}).items()}
        if self.weighted:
            weight = nw.col("weight")
            terms = {"squares": weight, **terms}
            terms = {"weight": weight, **{name: term * weight for name, term in terms.items()}}
        parts = (
            {name: expr(rows) for name, expr in keys.items()},
            {**terms, "_checksum": self.fingerprint.term()},
            {name: rows.number(expr(rows)) for name, expr in (maxima or {}).items()},
        )
        counts, (found, summed, largest) = _aggregate(rows.frame, *parts)
        self.fingerprint.check(int(counts.sum()), float(summed.pop("_checksum").sum()))
        found = {name: _widened(values) for name, values in found.items()}
        return Tally(found, {**row_sums(counts), **summed}, largest).by(*keys)

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> dict[str, list[Any]]:
        rows = self._rows_for([by, *show.values()])
        shown = {name: expr(rows) for name, expr in {"_by": by, **show}.items()}
        return largest_rows(rows.frame.select(**shown), count)

    def where(self, condition: Expr) -> "EngineSource":
        def filtered(rows: EngineRows) -> Frame:
            kept = condition(rows)
            return rows.frame.filter(kept)

        fresh = Fingerprint(self.fingerprint.columns)
        return replace(self._then(filtered, [condition]), fingerprint=fresh)

    def assign(self, columns: Mapping[str, Expr]) -> "EngineSource":
        def widened(rows: EngineRows) -> Frame:
            added = {name: expr(rows) for name, expr in columns.items()}
            return rows.frame.with_columns(**added)

        source = self._then(widened, columns.values())
        if columns.keys().isdisjoint(self.fingerprint.columns):
            return source
        return replace(source, fingerprint=replace(self.fingerprint, checksum=None))

    def _then(self, step: Callable[[EngineRows], Frame], exprs: Iterable[Expr]) -> "EngineSource":
        later = cache(lambda: step(self._rows_for([column("unit")])))
        return replace(self, frame=step(self._rows_for(exprs)), with_units=later)

    def _rows_for(self, exprs: Iterable[Expr]) -> EngineRows:
        read = _NamesRead()
        for expr in exprs:
            expr(read)
        return EngineRows(
            self.with_units() if self.with_units and "unit" in read.names else self.frame
        )


def largest_rows(frame: Frame, count: int) -> dict[str, list[Any]]:
    """The other columns of the rows where the first is largest. They break ties, in their order."""
    by, *others = frame.collect_schema()
    found = collect(first_rows(frame, count, {by: True, **dict.fromkeys(others, False)}))
    return {name: found[name].to_list() for name in others}


def first_rows(frame: Frame, count: int, descending: Mapping[str, bool]) -> Frame:
    """A sort with a limit, which every engine runs as a small heap."""
    return frame.sort(list(descending), descending=list(descending.values())).head(count)


def collect(frame: Frame) -> nw.DataFrame[Any]:
    """Run a query whose answer is small. Polars streams it, so memory stays flat."""
    if progress := WATCHED.get():
        progress.begin_scan()
    with engine_errors():
        if frame.implementation.is_polars():
            return frame.collect(engine="streaming")
        return frame.collect(backend="polars")


def fetch(frame: Frame) -> dict[str, Array]:
    return {series.name: series.to_numpy() for series in collect(frame).iter_columns()}


def count_rows(frame: Frame) -> int:
    return int(collect(frame.select(nw.len())).item())


@contextmanager
def engine_errors() -> Iterator[None]:
    """A lazy input is first read in the middle of a scan, so that is where its damage shows."""
    try:
        yield
    except (Exception, pl.exceptions.PanicException) as error:
        homes = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
        if homes & _ENGINES or isinstance(error, OSError | nw.exceptions.NarwhalsError):
            raise damaged(None, error) from error
        raise


def _aggregate(frame: Frame, *parts: Mapping[str, nw.Expr]) -> tuple[Array, list[dict[str, Array]]]:
    """Group by the first part, sum the second and take the maxima of the third."""
    keys, sums, maxima = aliases = [
        [f"c{number}_{place}" for place in range(len(part))] for number, part in enumerate(parts)
    ]
    exprs = [expr for part in parts for expr in part.values()]
    frame = frame.select(**dict(zip([*keys, *sums, *maxima], exprs, strict=True)))
    totals = [nw.len().alias("rows"), *map(nw.sum, sums), *map(nw.max, maxima)]
    found = _grouped(frame, keys, totals)
    return found["rows"].astype(np.int64), [
        {name: found[alias] for name, alias in zip(part, names, strict=True)}
        for part, names in zip(parts, aliases, strict=True)
    ]


def _grouped(frame: Frame, keys: Sequence[str], totals: Sequence[nw.Expr]) -> dict[str, Array]:
    if len(keys) == 2 and frame.implementation.is_polars():
        (number, flag), schema = keys, frame.collect_schema()
        if schema[number] == nw.Int64 and schema[flag] == nw.Boolean:
            # A cell and a class, as in the main scan, which one key makes a tenth faster.
            packed = nw.col(number) * 2 + nw.col(flag).cast(nw.Int64)
            found = _grouped(frame.with_columns(packed), [number], totals)
            return {**found, number: found[number] >> 1, flag: found[number] & 1 == 1}
    reduced = frame.group_by(keys).agg(totals) if keys else frame.select(totals)
    return fetch(reduced.filter(nw.col("rows") > 0))


def _widened(key: Array) -> Array:
    return key.astype(np.int64) if key.dtype.kind in "iu" else key


def damaged(name: str | None, error: BaseException) -> InputError:
    """The error for data that its format's reader gave up on."""
    return InputError(
        f"Cannot read {name or 'the data'}.",
        found=repr(str(error).strip().partition("\n")[0][:200]),
        fix="check that it is complete and that you may read it, or save it again.",
    )
