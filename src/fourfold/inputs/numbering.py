"""Row numbers that run from 1 and are the same in every scan.

Hash buckets, cross-fitting and the worst rows all rest on that. An engine keeps the order of a
plain scan, but promises none after a join, a group-by or a shuffle.
"""

import io
import re
from contextlib import redirect_stdout

import narwhals as nw
import numpy as np

from fourfold.inputs.dialects import Frame, with_lookup
from fourfold.inputs.engine import fetch
from fourfold.inputs.reading.engines import numbered

_POLARS_REORDERS = re.compile(r"JOIN(:|$)|maintain_order: false", re.MULTILINE)
_DUCKDB_REORDERS = re.compile(r"─ ([\w ]*Join|[\w ]*Group By|Window|Cross Product) ─")
# Inputs that were matched on an id have been sorted back into the first one's order, by this.
_JOINED_ON_IDS = "_row0"
# Spark numbers the rows of each partition from the partition's number times this.
_PARTITION = 1 << 33


def steadily_numbered(frame: Frame) -> Frame:
    """The same rows, with a `row` column that can be trusted."""
    if frame.implementation.is_spark_like():
        return _without_gaps(_pinned(frame))
    reorders = _POLARS_REORDERS if frame.implementation.is_polars() else _DUCKDB_REORDERS
    plan = frame.to_native().explain()
    if _JOINED_ON_IDS in plan or not reorders.search(plan):
        return frame
    # Numbered by their values: rows that still tie are alike in every column that is read.
    rest = frame.drop("row")
    ordered = rest.with_row_index("row", order_by=rest.collect_schema().names())
    return ordered.with_columns(nw.col("row") + 1)


def _pinned(frame: Frame) -> Frame:
    """Shuffled rows are kept on the executors, which also saves repeating the shuffle."""
    with redirect_stdout(io.StringIO()) as plan:
        frame.to_native().explain()
    if not re.search(r"(?<!Broadcast)Exchange ", plan.getvalue()):
        return frame
    return numbered(nw.from_native(frame.drop("row").to_native().localCheckpoint()))


def _without_gaps(frame: Frame) -> Frame:
    frame = frame.with_columns(_part=(nw.col("row") / _PARTITION).floor().cast(nw.Int64))
    found = fetch(frame.group_by("_part").agg(nw.len()))
    sizes = np.bincount(found["_part"], found["len"])
    frame = with_lookup(frame, "_before", "_part", (np.cumsum(sizes) - sizes).tolist())
    row = nw.col("row") % _PARTITION + nw.col("_before").cast(nw.Int64)
    return frame.with_columns(row=row).drop("_part", "_before")
