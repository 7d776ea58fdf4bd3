"""The few column functions that Narwhals lacks, in each engine's own words.

Each takes a frame and a column's name, and gives the frame with more columns.
"""

from collections.abc import Mapping, Sequence
from hashlib import md5
from typing import Any

import narwhals as nw
import polars as pl
from narwhals.typing import IntoDType

Frame = nw.LazyFrame[Any]

# Rows or clusters are hashed into this many buckets, which intervals then treat as their units.
UNITS = 4096


def with_id_number(frame: Frame, name: str, key: str, portable: bool) -> Frame:
    """A whole number for each id: itself if it is one, whatever type holds it, or else a hash.

    MD5 is the one hash that all engines share. Polars has to borrow it from Python, which is
    slow, so it uses its own unless the result is to be `portable`.
    """
    dtype = frame.collect_schema()[key]
    if dtype == nw.Datetime:
        frame, key, dtype = with_seconds(frame, key), "seconds", nw.Float64()
    text = nw.col(key).cast(nw.String)
    if dtype.is_float():
        small = nw.when(nw.col(key).abs() < 2.0**62).then(nw.col(key))
        whole = small.cast(nw.Int64).cast(nw.String)
        text = nw.when(small == small.floor()).then(whole).otherwise(text)
    own = pl.col("_text")
    number = own.cast(pl.Int64, strict=False)
    if not dtype.is_integer() or dtype in (nw.UInt64, nw.Int128):
        others = pl.when(number.is_null()).then(own)
        hashed = others.map_batches(_md5_numbers, pl.Int64, is_elementwise=True)
        number = pl.coalesce(number, hashed if portable else (own.hash() // 2).cast(pl.Int64))
    # DuckDB would round 0.5 to a whole number, and so merge clusters.
    digits = "try_cast(regexp_extract(_text, '^[-+]?[0-9]+$') AS BIGINT)"
    return _added(
        frame.with_columns(_text=text),
        name,
        number,
        duckdb=f"coalesce({digits}, ('0x' || left(md5(_text), 14))::BIGINT)",
        spark="coalesce(try_cast(_text AS BIGINT), bigint(conv(left(md5(_text), 14), 16, 10)))",
    )


def _md5_numbers(texts: pl.Series) -> pl.Series:
    distinct = texts.drop_nulls().unique()
    numbers = [
        int.from_bytes(md5(text.encode(), usedforsecurity=False).digest()[:7])
        for text in distinct.to_list()
    ]
    return texts.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)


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
    """Add `table[code]`, for the integer codes in column `key`."""
    listed = ", ".join(map(_literal, table))
    return _added(
        frame,
        name,
        pl.col(key).replace_strict(range(len(table)), table, return_dtype=pl.Float64),
        duckdb=f"[{listed}][{key} + 1]",
        spark=f"array({listed})[int({key})]",
    )


def recoded(frame: Frame, values: nw.Expr, table: Mapping[Any, Any], dtype: IntoDType) -> nw.Expr:
    """table[value], or null, for a table of whole numbers from 0 up.

    Narwhals lacks this for Spark Connect, where each binary digit is looked up in a set.
    """
    if not frame.implementation.is_pyspark_connect():
        return values.replace_strict(table, default=None, return_dtype=dtype)
    number = nw.when(values.is_in(list(table))).then(nw.lit(0, nw.Int64))
    digits = [
        values.is_in(having).cast(nw.Int64) * (1 << place)
        for place in range(max(table.values()).bit_length())
        if (having := [key for key, code in table.items() if code >> place & 1])
    ]
    return (number + nw.sum_horizontal(digits) if digits else number).cast(dtype)


def with_seconds(frame: Frame, key: str) -> Frame:
    """Add `seconds`: the dates as seconds since 1970, on the clock that they were written by."""
    start = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
    time = pl.col(key)
    if getattr(frame.collect_schema()[key], "time_zone", None):
        time = time.dt.replace_time_zone(None)
    return _added(
        frame,
        "seconds",
        time.dt.timestamp("ms") / 1000,
        duckdb=f'epoch_ms("{key}"::TIMESTAMP) / 1000',
        spark=f"timestampdiff(MILLISECOND, {start}, CAST(`{key}` AS TIMESTAMP_NTZ)) / 1000D",
    )


def with_keys_and_values(frame: Frame, key: str, fields: tuple[str, str] | None) -> Frame:
    """Add the lists `_keys`, as text, and `_values`: of a map, or of these fields of structs."""
    if fields is None:
        entries = f"map_entries({key})"
        frame = _added(frame, "_entries", pl.col(key).map.entries(), duckdb=entries, spark=entries)
        key, fields = "_entries", ("key", "value")
    label, score = (pl.element().struct.field(name) for name in fields)
    own_label, own_score = (f"one.{quoted(frame, name)}" for name in fields)
    lists = {
        "_keys": (label.cast(pl.String), f"CAST({own_label} AS STRING)"),
        "_values": (score, own_score),
    }
    return _all_added(
        frame,
        {
            name: (
                pl.col(key).list.eval(polars),
                f"list_transform({key}, lambda one: {sql})",
                f"transform({key}, one -> {sql})",
            )
            for name, (polars, sql) in lists.items()
        },
    )


def with_elements(frame: Frame, names: Sequence[str]) -> Frame:
    """Add the first elements of the list `_values`; null where it is too short."""
    values = pl.col("_values").list
    return _all_added(
        frame,
        {
            name: (values.get(at, null_on_oob=True), f"_values[{at + 1}]", f"get(_values, {at})")
            for at, name in enumerate(names)
        },
    )


def with_entries(frame: Frame, wanted: Mapping[str, str]) -> Frame:
    """Add the element of `_values` that stands where `_keys` has each text; else null."""
    keys, columns = pl.col("_keys").list, {}
    for name, text in wanted.items():
        at = pl.when(keys.contains(pl.lit(text))).then(
            keys.eval(pl.element() == text).list.arg_max()
        )
        # In hexadecimal, as the engines escape text differently.
        code = text.encode().hex()
        columns[name] = (
            pl.col("_values").list.get(at, null_on_oob=True),
            f"_values[list_position(_keys, decode(unhex('{code}')))]",
            f"get(_values, int(array_position(_keys, string(X'{code}'))) - 1)",
        )
    return _all_added(frame, columns)


def _literal(number: float) -> str:
    """A double in SQL. It is cast from text, since both engines read a bare 0.1 as a decimal."""
    return f"CAST('{repr(number).replace('inf', 'Infinity').replace('nan', 'NaN')}' AS DOUBLE)"


def quoted(frame: Frame, name: str) -> str:
    """A name in DuckDB's or Spark's SQL, both of which would read a dot in it as a path."""
    mark = '"' if frame.implementation.is_duckdb() else "`"
    return mark + name.replace(mark, mark * 2) + mark


def _added(frame: Frame, name: str, polars: pl.Expr, *, duckdb: str, spark: str) -> Frame:
    return _all_added(frame, {name: (polars, duckdb, spark)})


def _all_added(frame: Frame, columns: Mapping[str, tuple[pl.Expr, str, str]]) -> Frame:
    """Add columns, each given as an expression for Polars, for DuckDB and for Spark."""
    native = frame.to_native()
    if frame.implementation.is_polars():
        native = native.with_columns(**{name: forms[0] for name, forms in columns.items()})
    elif frame.implementation.is_duckdb():
        listed = ", ".join(f"{forms[1]} AS {name}" for name, forms in columns.items())
        native = native.project(f"*, {listed}")
    else:
        native = native.selectExpr(
            "*", *(f"{forms[2]} AS {name}" for name, forms in columns.items())
        )
    added: Frame = nw.from_native(native)
    return added
