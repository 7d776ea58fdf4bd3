"""Row numbers, from 1 in the order of a scan, by which messages and reports name a row.

Nothing assumes that they are the same in the next scan: `query.row_numbers_hold` checks those
that are shown, and `query.Fingerprint` those that buckets depend on.
"""

import narwhals as nw
import numpy as np

from fourfold.engine.dialects import Frame, with_lookup
from fourfold.engine.query import ROW, fetch

# Spark numbers the rows of each partition from the partition's number times this.
_PARTITION = 1 << 33


def numbered(frame: Frame, name: str = ROW) -> Frame:
    """Add each row's number, which costs nothing until it is selected. Spark's have gaps."""
    native = frame.to_native()
    if frame.implementation.is_duckdb():
        native = native.project(f'*, row_number() over () AS "{name}"')
    elif frame.implementation.is_spark_like():
        native = native.selectExpr("*", f"monotonically_increasing_id() + 1 AS `{name}`")
    else:
        native = native.with_row_index(name, offset=1)
    with_numbers: Frame = nw.from_native(native)
    return with_numbers


def without_gaps(frame: Frame) -> Frame:
    """The same rows, with Spark's `row` column counting on from one partition to the next.

    The partitions are measured in a scan of their own. If a later scan is cut otherwise, some of
    its rows lie past the end of a measured partition, and their numbers are null.
    """
    if not frame.implementation.is_spark_like():
        return frame
    frame = frame.with_columns(_part=(nw.col(ROW) / _PARTITION).floor().cast(nw.Int64))
    partitions = fetch(frame.group_by("_part").agg(nw.len()))
    sizes = np.append(np.bincount(partitions["_part"], partitions["len"], minlength=1), 0)
    frame = frame.with_columns(nw.col("_part").clip(0, len(sizes) - 1))
    frame = with_lookup(frame, "_size", "_part", sizes.tolist())
    frame = with_lookup(frame, "_before", "_part", (np.cumsum(sizes) - sizes).tolist())
    within = nw.col(ROW) % _PARTITION
    row = nw.when(within <= nw.col("_size")).then(within + nw.col("_before").cast(nw.Int64))
    return frame.with_columns(row.alias(ROW)).drop("_part", "_size", "_before")
