"""The few column functions that Narwhals lacks, in each engine's own words.

Each takes a frame and a column's name, and gives the frame with one more column.
"""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import polars as pl

Frame = nw.LazyFrame[Any]

# Rows or clusters are hashed into this many buckets, which intervals then treat as their units.
UNITS = 4096

_PRIME = 2**31 - 1


def with_units(frame: Frame, key: str, seed: int) -> Frame:
    """Add `unit`, the bucket of each row's key.

    Whole numbers are mixed by a polynomial that never leaves 64 bits, so every engine, and every
    version of it, gives the same buckets. Only other text needs the engine's own hash.
    """
    if key == "row":
        number = nw.col(key).cast(nw.Int64) % _PRIME
    else:  # as text, so that the id 7 falls in one bucket whatever format held it
        text = pl.col(key).cast(pl.String)
        # DuckDB would round 0.5 to a whole number, and so merge clusters.
        whole = f"try_cast(regexp_extract({key}::TEXT, '^-?[0-9]+$') AS BIGINT)"
        frame = _added(
            frame,
            "unit",
            pl.coalesce(text.cast(pl.Int64, strict=False), (text.hash() // 2).cast(pl.Int64)),
            duckdb=f"coalesce({whole}, (hash({key}::TEXT) >> 1)::BIGINT)",
            spark=f"coalesce(try_cast(string({key}) AS BIGINT), xxhash64(string({key})))",
        )
        number = (nw.col("unit") % _PRIME + _PRIME) % _PRIME
    shift = (seed * 1_220_703_125 + 907_633_385) % _PRIME
    frame = frame.with_columns(unit=(number * 1_583_458_089 + shift) % _PRIME)
    mixed = nw.col("unit")
    frame = frame.with_columns(unit=(mixed * mixed + 742_938_285) % _PRIME)
    return frame.with_columns(unit=(mixed * mixed % _PRIME % UNITS).cast(nw.Int32))


def with_bin(frame: Frame, name: str, key: str, edges: Sequence[float]) -> Frame:
    """How many of the distinct ascending edges each value reaches, by binary search."""

    def search(low: int, high: int) -> str:
        if low == high:
            return str(low)
        middle = (low + high) // 2
        below, above = search(low, middle), search(middle + 1, high)
        return f"CASE WHEN {key} < {_literal(edges[middle])} THEN {below} ELSE {above} END"

    sql = f"CAST({search(0, len(edges))} AS BIGINT)"
    binned = pl.col(key).bin_intervals(edges, labels=False).cast(pl.Int64)
    return _added(frame, name, binned, duckdb=sql, spark=sql)


def with_lookup(frame: Frame, name: str, key: str, table: Sequence[float]) -> Frame:
    """table[code]."""
    listed = ", ".join(map(_literal, table))
    return _added(
        frame,
        name,
        pl.col(key).replace_strict(range(len(table)), table, return_dtype=pl.Float64),
        duckdb=f"[{listed}][{key} + 1]",
        spark=f"array({listed})[int({key})]",
    )


def with_seconds(frame: Frame, key: str) -> Frame:
    """Dates become seconds since 1970, on the clock that they were written by."""
    start = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
    moment = pl.col(key)
    if getattr(frame.collect_schema()[key], "time_zone", None):
        moment = moment.dt.replace_time_zone(None)
    return _added(
        frame,
        "seconds",
        moment.dt.timestamp("ms") / 1000,
        duckdb=f'epoch_ms("{key}"::TIMESTAMP) / 1000',
        spark=f"timestampdiff(MILLISECOND, {start}, CAST(`{key}` AS TIMESTAMP_NTZ)) / 1000D",
    )


def _literal(number: float) -> str:
    """As text, since both engines read a bare 0.1 as a decimal."""
    return f"CAST('{repr(number).replace('inf', 'Infinity').replace('nan', 'NaN')}' AS DOUBLE)"


def _added(frame: Frame, name: str, polars: pl.Expr, *, duckdb: str, spark: str) -> Frame:
    native = frame.to_native()
    if frame.implementation.is_polars():
        native = native.with_columns(polars.alias(name))
    elif frame.implementation.is_duckdb():
        native = native.project(f"*, {duckdb} AS {name}")
    else:
        native = native.selectExpr("*", f"{spark} AS {name}")
    added: Frame = nw.from_native(native)
    return added
