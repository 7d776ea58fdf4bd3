"""Row numbers that run from 1 in the order of a scan. They label rows, and decide no figure."""

import narwhals as nw
import numpy as np

from fourfold.engine.dialects import Frame, with_lookup
from fourfold.engine.query import fetch

# Spark numbers the rows of each partition from the partition's number times this.
_PARTITION = 1 << 33


def without_gaps(frame: Frame) -> Frame:
    """The same rows, with Spark's `row` column counting on from one partition to the next."""
    if not frame.implementation.is_spark_like():
        return frame
    frame = frame.with_columns(_part=(nw.col("row") / _PARTITION).floor().cast(nw.Int64))
    found = fetch(frame.group_by("_part").agg(nw.len()))
    sizes = np.bincount(found["_part"], found["len"], minlength=1)
    # A later scan may be cut into more partitions than this one was.
    frame = frame.with_columns(nw.col("_part").clip(0, len(sizes)))
    frame = with_lookup(frame, "_before", "_part", [0.0, *np.cumsum(sizes).tolist()])
    row = nw.col("row") % _PARTITION + nw.col("_before").cast(nw.Int64)
    return frame.with_columns(row=row).drop("_part", "_before")
