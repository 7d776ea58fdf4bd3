"""The back end for rows that stay in an engine: one Narwhals group-by for Polars, DuckDB, Spark."""

import math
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

ROW = "row"
"""The column of row numbers: from 1, in the order of one scan, and null where unknown."""
ROW_MARK = "_row_mark"
"""A function of the row number, present only where the buckets depend on that number."""

_ENGINES = {"polars", "duckdb", "_duckdb", "pyspark", "py4j", "grpc"}
_STEPS = count()
# A sum inside the user's query may differ in its last bits from scan to scan.
_ROUNDING = 1e-9
_SAVE_IT = "save the query's result as a table or as Parquet, and pass that."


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
        key, name = f"_step{next(_STEPS)}", f"_step{next(_STEPS)}"
        self.frame = add(self.frame.with_columns(values.alias(key)), name, key, table.tolist())
        return nw.col(name)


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
    order_checksum: float | None = None
    """Of the values with their row numbers, in the scans whose buckets depend on those."""

    def term(self) -> nw.Expr:
        """A row's part of the checksum: squared, so that pairing the values anew changes it."""
        values = [nw.col(name).cast(nw.Float64) for name in self.columns] or [nw.lit(0.0)]
        return nw.sum_horizontal(values).clip(-1e100, 1e100) ** 2

    def check(self, rows: int, checksum: float) -> None:
        """Refuse a scan whose rows are not those of the first."""
        self.rows = rows if self.rows is None else self.rows
        self.checksum = checksum if self.checksum is None else self.checksum
        if rows == self.rows and not abs(checksum - self.checksum) > _ROUNDING * checksum:
            return
        sizes = f"{self.rows:,} rows in one scan and {rows:,} in another"
        raise InputError(
            "The rows change from one scan of the query to the next, as they do with a random "
            "sample, a LIMIT that cuts through ties, or a table that is being written to.",
            found=sizes if rows != self.rows else f"{rows:,} rows each time, with other values",
            fix=_SAVE_IT,
        )

    def check_order(self, checksum: float, unnumbered_rows: int) -> None:
        """Refuse a scan that numbers the rows otherwise than the first did."""
        self.order_checksum = checksum if self.order_checksum is None else self.order_checksum
        if unnumbered_rows or abs(checksum - self.order_checksum) > _ROUNDING * checksum:
            raise InputError(
                "The order of the rows held in the first scans of the query and then changed, "
                "so equal rows can no longer be told apart.",
                fix=_SAVE_IT,
            )


@dataclass(frozen=True, eq=False)
class EngineSource:
    """A `Source` whose every answer is one query in the engine that holds the rows."""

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
        by_position = ROW_MARK in rows.frame.collect_schema()
        # As floats, since a sum of integers overflows in one engine and is a decimal in another.
        terms = {name: rows.number(expr(rows)) for name, expr in (sums or {}).items()}
        if self.weighted:
            weight = nw.col("weight")
            terms = {"squares": weight, **terms}
            terms = {"weight": weight, **{name: term * weight for name, term in terms.items()}}
        terms["_checksum"] = self.fingerprint.term()
        if by_position:
            terms["_order"] = self.fingerprint.term() * nw.col(ROW_MARK)
            terms["_unnumbered"] = rows.number(nw.col(ROW_MARK).is_null())
        parts = (
            {name: expr(rows) for name, expr in keys.items()},
            terms,
            {name: rows.number(expr(rows)) for name, expr in (maxima or {}).items()},
        )
        counts, (groups, summed, largest) = _aggregate(rows.frame, *parts)
        self.fingerprint.check(int(counts.sum()), float(summed.pop("_checksum").sum()))
        if by_position:
            order, unnumbered = (np.nansum(summed.pop(key)) for key in ("_order", "_unnumbered"))
            self.fingerprint.check_order(float(order), int(unnumbered))
        groups = {name: _widened(values) for name, values in groups.items()}
        return Tally(groups, {**row_sums(counts), **summed}, largest).by(*keys)

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> dict[str, list[Any]]:
        """The rows where `by` is largest. A `row` among them is None if a rescan moves them."""
        rows = self._rows_for([by, *show.values()])
        shown = {name: expr(rows) for name, expr in {"_by": by, **show}.items()}
        frame = rows.frame.select(**shown)
        top = largest_rows(frame, count)
        if ROW in top and not row_numbers_hold(frame, top):
            top[ROW] = [None] * len(top[ROW])
        return top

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
        return replace(
            source, fingerprint=Fingerprint(self.fingerprint.columns, self.fingerprint.rows)
        )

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
    top = collect(first_rows(frame, count, {by: True, **dict.fromkeys(others, False)}))
    return {name: top[name].to_list() for name in others}


def row_numbers_hold(frame: Frame, seen: Mapping[str, Sequence[Any]]) -> bool:
    """Whether another scan finds these few rows, given as columns, at the same row numbers.

    No engine promises an order after a join or a shuffle, and its plan does not say when one
    holds. A number is worth showing only if the user would find the row there again.
    """
    numbers = list(seen[ROW])
    if None in numbers:
        return False
    if not numbers:
        return True
    # One row of unknown number puts the numbers of the others in doubt.
    wanted = nw.col(ROW).is_in(numbers) | nw.col(ROW).is_null()
    again = collect(frame.select(*seen).filter(wanted).head(len(numbers) + 1))
    before = dict(zip(numbers, zip(*seen.values(), strict=True), strict=True))
    after = dict(zip(again[ROW].to_list(), again.rows(), strict=True))
    return before.keys() == after.keys() and all(
        all(map(_is_same, before[number], after[number])) for number in numbers
    )


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_ROUNDING) or (one != one and other != other)
    return one == other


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
    """A small query's answer, as an array for each column."""
    return {series.name: series.to_numpy() for series in collect(frame).iter_columns()}


def count_rows(frame: Frame) -> int:
    return int(collect(frame.select(nw.len())).item())


@contextmanager
def engine_errors() -> Iterator[None]:
    """Turn an engine's failure into an InputError.

    A lazy input is first read in the middle of a scan, so that is where its damage shows.
    """
    try:
        yield
    except (Exception, pl.exceptions.PanicException) as error:
        packages = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
        if packages & _ENGINES or isinstance(error, OSError | nw.exceptions.NarwhalsError):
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
    grouped = _grouped(frame, keys, totals)
    return grouped["rows"].astype(np.int64), [
        {name: grouped[alias] for name, alias in zip(part, names, strict=True)}
        for part, names in zip(parts, aliases, strict=True)
    ]


def _grouped(frame: Frame, keys: Sequence[str], totals: Sequence[nw.Expr]) -> dict[str, Array]:
    if len(keys) == 2 and frame.implementation.is_polars():
        (number, flag), schema = keys, frame.collect_schema()
        if schema[number] == nw.Int64 and schema[flag] == nw.Boolean:
            # A cell and a class, as in the main scan, which one key makes a tenth faster.
            packed = nw.col(number) * 2 + nw.col(flag).cast(nw.Int64)
            grouped = _grouped(frame.with_columns(packed), [number], totals)
            return {**grouped, number: grouped[number] >> 1, flag: grouped[number] & 1 == 1}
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
