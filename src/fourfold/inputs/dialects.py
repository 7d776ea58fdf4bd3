"""The one function that Narwhals lacks, in each engine's own words: a hash."""

from typing import Any

import narwhals as nw

# Rows or clusters are hashed into this many buckets, which intervals then treat as their units.
UNITS = 4096


def with_units(frame: nw.LazyFrame[Any], key: str, seed: int) -> nw.LazyFrame[Any]:
    """Add `unit`, the bucket of each row's key."""
    native = frame.to_native()
    if frame.implementation.is_polars():
        import polars as pl

        native = native.with_columns(unit=(pl.col(key).hash(seed) % UNITS).cast(pl.Int32))
    elif frame.implementation.is_duckdb():
        native = native.project(f'*, (hash("{key}", {seed}) % {UNITS})::INTEGER AS unit')
    else:
        native = native.selectExpr("*", f"int(pmod(xxhash64(`{key}`, {seed}), {UNITS})) AS unit")
    hashed: nw.LazyFrame[Any] = nw.from_native(native)
    return hashed
