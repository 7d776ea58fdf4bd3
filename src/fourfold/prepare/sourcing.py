"""From a checked frame to the source that analyses scan: arrays in memory, or the engine."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.engine import query as engine
from fourfold.engine.bucketing import hashed_columns, row_units, with_cluster_units, with_row_units
from fourfold.engine.dialects import Frame
from fourfold.engine.memory import ArraySource
from fourfold.engine.query import EngineSource, Fingerprint, count_rows
from fourfold.engine.source import Source
from fourfold.io import table


def source_of(
    frame: Frame, rows: int | None, *, columns: Sequence[str], in_memory: bool, seed: int
) -> tuple[Source, int]:
    """The source and its rows, which are counted if they are not given."""
    schema = frame.collect_schema()
    if "index" in schema and "id" not in schema:
        frame = frame.with_columns(id=nw.col("index"))
    rows = count_rows(frame) if rows is None else rows
    if "cluster" in schema:
        with_units = partial(with_cluster_units, frame, rows, seed)
    else:
        with_units = partial(with_row_units, frame, columns, rows, seed)
    if not in_memory:
        most = table.MOST_ROWS_IN_MEMORY
        if not frame.implementation.is_polars():
            most = min(most, engine.MOST_EXACT_IN_ENGINE)
        # Seconds since 1970 would drown the other columns.
        checked = Fingerprint([name for name in hashed_columns(columns) if name != "time"], rows)
        return EngineSource(frame, rows <= most, cache(with_units), checked), rows

    def series(rows: Frame, name: str) -> pl.Series:
        found: pl.Series = rows.select(name).collect(engine="in-memory")[name].to_native()
        return found

    # Streaming would cut each column into pieces, which NumPy would have to copy together again.
    whole: pl.DataFrame = frame.select(columns).collect(engine="in-memory").to_native()
    held = {one.name: one.to_numpy() for one in whole.iter_columns()}
    later: dict[str, Callable[[], Any]] = {
        "row": lambda: series(frame, "row").to_numpy(),
        "id": lambda: series(frame, "id"),
        "unit": partial(row_units, whole, seed),
    }
    if "cluster" in schema:
        later["unit"] = lambda: series(with_units(), "unit").to_numpy()
    return ArraySource({**held, **later}, rows), rows
