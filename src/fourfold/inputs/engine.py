"""The back end for rows that stay in an engine: one Narwhals group-by for Polars, DuckDB, Spark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.tally.rows import Array, Column, Expr
from fourfold.tally.table import Tally, row_sums


class EngineRows:
    def __getitem__(self, name: str) -> Column:
        return nw.col(name)

    def abs(self, values: Column) -> Column:
        return values.abs()

    def log(self, values: Column) -> Column:
        return values.log()

    def exp(self, values: Column) -> Column:
        return values.exp()

    def clip(self, values: Column, low: float, high: float) -> Column:
        return values.clip(float(low), float(high))

    def where(self, condition: Column, then: Column, otherwise: Column) -> Column:
        return nw.when(condition).then(then).otherwise(otherwise)

    def number(self, values: Column) -> Column:
        return values.cast(nw.Float64)

    def floor(self, values: Column) -> Column:
        # Engines differ on how a cast rounds, so round first.
        return values.floor().cast(nw.Int64)

    def bin(self, values: Column, edges: Sequence[float] | Array) -> Column:
        passed = [(values >= float(edge)).cast(nw.Int32) for edge in edges]
        return nw.sum_horizontal(passed) if passed else values.is_null().cast(nw.Int32)

    def lookup(self, codes: Column, table: Sequence[float] | Array) -> Column:
        return codes.replace_strict(
            range(len(table)), [float(value) for value in table], return_dtype=nw.Float64
        )


ROWS = EngineRows()


@dataclass(frozen=True, eq=False)
class EngineSource:
    frame: nw.LazyFrame[Any]
    exact: bool

    @property
    def weighted(self) -> bool:
        return "weight" in self.frame.collect_schema()

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        most: Mapping[str, Expr] | None = None,
    ) -> Tally:
        terms = {name: expr(ROWS) for name, expr in (sums or {}).items()}
        if self.weighted:
            weight = nw.col("weight")
            terms = {"squares": weight, **terms}
            terms = {"weight": weight, **{name: term * weight for name, term in terms.items()}}
        parts = {
            "k": {name: expr(ROWS) for name, expr in keys.items()},
            "s": terms,
            "m": {name: expr(ROWS) for name, expr in (most or {}).items()},
        }
        aliases = {part: [f"{part}{i}" for i in range(len(exprs))] for part, exprs in parts.items()}
        named = {
            alias: expr
            for part, exprs in parts.items()
            for alias, expr in zip(aliases[part], exprs.values(), strict=True)
        }
        frame = self.frame.select(**named) if named else self.frame
        totals = [nw.len().alias("rows"), *map(nw.sum, aliases["s"]), *map(nw.max, aliases["m"])]
        reduced = frame.group_by(aliases["k"]).agg(totals) if keys else frame.select(totals)
        found = fetch(reduced.filter(nw.col("rows") > 0))

        def arrays(part: str) -> dict[str, Array]:
            return dict(zip(parts[part], (found[alias] for alias in aliases[part]), strict=True))

        rows = row_sums(found["rows"].astype(np.int64))
        return Tally(arrays("k"), {**rows, **arrays("s")}, arrays("m")).by(*keys)

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> dict[str, Array]:
        shown = {name: expr(ROWS) for name, expr in show.items()}
        frame = self.frame.select(_by=by(ROWS), _row=nw.col("row"), **shown)
        found = fetch(frame.top_k(count, by=["_by", "_row"], reverse=[False, True]))
        order = np.lexsort([found["_row"], -found["_by"]])
        return {name: found[name][order] for name in show}

    def where(self, condition: Expr) -> "EngineSource":
        return replace(self, frame=self.frame.filter(condition(ROWS)))

    def assign(self, columns: Mapping[str, Expr]) -> "EngineSource":
        added = {name: expr(ROWS) for name, expr in columns.items()}
        return replace(self, frame=self.frame.with_columns(**added))


def collect(frame: nw.LazyFrame[Any]) -> nw.DataFrame[Any]:
    """Run a query whose answer is small. Polars streams it, so memory stays flat."""
    if frame.implementation.is_polars():
        return frame.collect(engine="streaming")
    return frame.collect(backend="polars")


def fetch(frame: nw.LazyFrame[Any]) -> dict[str, Array]:
    return {series.name: series.to_numpy() for series in collect(frame).iter_columns()}
