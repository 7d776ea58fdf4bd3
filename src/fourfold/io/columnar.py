"""Parquet and Arrow files."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from fourfold.engine.query import damaged
from fourfold.errors import missing_extra
from fourfold.io.content import BLOCK_BYTES, Content, source, start_of, stream
from fourfold.io.folders import partition_values

# A time zone such as +05:30 in an Arrow schema. Polars panics on a file that has one, whichever
# columns are asked for.
_ODD_OFFSET = re.compile(rb"\x06\0\0\0[-+]\d\d:(?!00)\d\d\0")


def scan_parquet(content: Content, name: str) -> pl.LazyFrame:
    """Scan one Parquet file. The folders above it give it no columns."""
    if _has_odd_offset(content):
        return _through_pyarrow(content, "parquet", name)
    return pl.scan_parquet(source(content), glob=False, hive_partitioning=False)


def scan_arrow(content: Content, name: str) -> pl.LazyFrame:
    """Scan Arrow's file format (Feather), or its stream format."""
    start = start_of(content, BLOCK_BYTES)
    is_file = start.startswith(b"ARROW1")
    if _ODD_OFFSET.search(start):
        return _through_pyarrow(content, "file" if is_file else "stream", name)
    if is_file:
        return pl.scan_ipc(source(content), glob=False, hive_partitioning=False)
    return pl.read_ipc_stream(start_of(content)).lazy()


def scan_parts(parts: Sequence[Path], folder: Path) -> pl.LazyFrame:
    """A folder's Parquet parts, with a column for each `key=value` level below the folder."""
    if _has_odd_offset(parts[0]):
        scans = [_through_pyarrow(part, "parquet", part.name) for part in parts]
    else:
        paths = [part.absolute() for part in parts]
        if all(part.parent == folder for part in parts):
            return pl.scan_parquet(paths, glob=False, hive_partitioning=False)
        scans = [pl.scan_parquet(path, glob=False, hive_partitioning=False) for path in paths]
    values = [partition_values(part, folder) for part in parts]
    own = scans[0].collect_schema()
    keys = [key for key in dict.fromkeys(key for each in values for key in each) if key not in own]
    return pl.concat(
        [
            scan.with_columns(pl.lit(each.get(key), pl.String).alias(key) for key in keys)
            for scan, each in zip(scans, values, strict=True)
        ],
        how="diagonal_relaxed",
    )


def _has_odd_offset(parquet: Content) -> bool:
    schema = pl.read_parquet_metadata(source(parquet)).get("ARROW:schema", "")
    try:
        return _ODD_OFFSET.search(base64.b64decode(schema)) is not None
    except ValueError:  # damaged, which the scan will report
        return False


def _through_pyarrow(content: Content, layout: str, name: str) -> pl.LazyFrame:
    """The whole table, with each time on its local clock."""
    try:
        from pyarrow import ArrowException, compute, ipc, parquet
    except ImportError as error:
        raise missing_extra("pyarrow", "duckdb") from error

    def local(column: Any) -> Any:
        return compute.local_timestamp(column) if getattr(column.type, "tz", None) else column

    readers = {"file": ipc.open_file, "stream": ipc.open_stream}
    try:
        with stream(content) as file:
            table = (
                parquet.read_table(file)
                if layout == "parquet"
                else readers[layout](file).read_all()
            )
        return pl.LazyFrame([pl.Series(key, local(table[key])) for key in table.column_names])
    except ArrowException as error:
        raise damaged(name, error) from error
