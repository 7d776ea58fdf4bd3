"""From a checked frame to the source that analyses scan: arrays in memory, or the engine."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import narwhals as nw

from fourfold.inputs import engine, table
from fourfold.inputs.dialects import Frame, with_units
from fourfold.inputs.engine import EngineSource, collect, count_rows
from fourfold.inputs.labels import plain_label
from fourfold.inputs.memory import ArraySource
from fourfold.inputs.numbering import steadily_numbered
from fourfold.inputs.progress import WATCHED
from fourfold.inputs.table import Columns
from fourfold.results.estimate import Label
from fourfold.tally.rows import Array
from fourfold.tally.source import Source


def scannable(read: Columns) -> Columns:
    """Make rows that were left in an engine fit to be scanned many times."""
    if read.in_memory:
        return read
    frame = steadily_numbered(read.frame)
    if (progress := WATCHED.get()) and frame.implementation.is_polars():
        frame = nw.from_native(progress.counted(frame.to_native()))
    return replace(read, frame=frame)


def source_of(
    frame: Frame, rows: int | None, *, columns: Sequence[str], in_memory: bool, seed: int
) -> tuple[Source, int]:
    """The source and its rows, which are counted if they are not given."""
    frame = with_units(frame, "cluster" if "cluster" in frame.collect_schema() else "row", seed)
    rows = count_rows(frame) if rows is None else rows
    if not in_memory:
        most = table.MOST_ROWS_IN_MEMORY
        if not frame.implementation.is_polars():
            most = min(most, engine.MOST_EXACT_IN_ENGINE)
        return EngineSource(frame, exact=rows <= most), rows

    def later(name: str) -> Callable[[], Array]:
        return lambda: collect(frame.select(name))[name].to_numpy()

    # Streaming would cut each column into pieces, which NumPy would have to copy together again.
    whole = frame.select(columns).collect(engine="in-memory")
    held = {one.name: one.to_numpy() for one in whole.iter_columns()}
    return ArraySource({**held, "row": later("row"), "unit": later("unit")}, rows), rows


def identify(frame: Frame, rows: Sequence[int]) -> list[Label]:
    """The user's id for each of these row numbers, or else the number itself."""
    key = next((key for key in ("id", "index") if key in frame.collect_schema()), None)
    if key is None or not len(rows):
        return list(rows)
    found = dict(collect(frame.filter(nw.col("row").is_in(rows)).select("row", key)).rows())
    return [row if found.get(row) is None else plain_label(found[row]) for row in rows]
