"""From a checked frame to the source that analyses scan: arrays in memory, or the engine."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.engine import query as engine
from fourfold.engine.bucketing import hashed_columns, row_units, with_cluster_units, with_row_units
from fourfold.engine.dialects import Frame
from fourfold.engine.memory import ArraySource
from fourfold.engine.query import EngineSource, Fingerprint, collect, count_rows
from fourfold.engine.source import Source
from fourfold.errors import InputError
from fourfold.io import table
from fourfold.measures.result import Label
from fourfold.prepare.columns import OUTPUT_ROLES, ColumnPlan
from fourfold.prepare.history import History
from fourfold.prepare.profile import Profile
from fourfold.prepare.sample import TaskColumns
from fourfold.prepare.screening import Screened
from fourfold.prepare.splits import rows_apart


@dataclass(frozen=True, eq=False)
class Sources:
    """The rows of a sample, parted by its split."""

    reported: Source
    rows: int
    """How many are reported on."""
    training: Source | None = None
    apart: Mapping[Label, Source] = field(default_factory=dict)
    """Each other set of test rows, by its label."""


def sources_of(
    profile: Profile,
    plan: ColumnPlan,
    task_columns: TaskColumns,
    history: History | None,
    in_memory: bool,
    seed: int,
) -> Sources:
    """The sources over the screened rows."""
    numbers = [key for key, column in plan.columns.items() if column.role.as_float]
    columns = {**task_columns.columns, **{key: nw.col(key).cast(nw.Float64) for key in numbers}}
    frame = _computed(profile.frame, columns, task_columns.derived)
    names = [*columns, *task_columns.derived]
    if history:
        frame, names = history.with_previous(frame), [*names, "previous", "has_previous"]
    make = partial(source_of, columns=names, in_memory=in_memory, seed=seed)
    if "split" not in plan.columns:
        return Sources(*make(frame, profile.rows))
    source, rows = make(frame.filter(~nw.col("training")), None)
    if not rows:
        raise InputError(
            "No test row is left to evaluate.", fix="check the truth of the test rows."
        )
    training, training_rows = make(frame.filter(nw.col("training")), None)
    apart = {label: make(part, None)[0] for label, part in rows_apart(frame).items()}
    return Sources(source, rows, training if training_rows else None, apart)


def unlabelled_source(
    screened: Screened, plan: ColumnPlan, task_columns: TaskColumns, in_memory: bool, seed: int
) -> Source | None:
    """The test rows that have outputs and no truth. Their `truth` column means nothing."""
    if (frame := screened.unlabelled) is None or not task_columns.classes:
        return None
    frame = frame.drop_nulls(list(plan.with_role(*OUTPUT_ROLES)))
    frame = frame.filter(~nw.col("training")) if "split" in plan.columns else frame
    any_label = collect(screened.profile.frame.select(nw.col("truth").max())).item()
    frame = frame.with_columns(truth=nw.lit(any_label, screened.profile.contents["truth"].dtype))
    columns = dict(task_columns.columns)
    if "time" in plan.columns:
        columns["time"] = nw.col("time").cast(nw.Float64).fill_null(-math.inf)
    frame = _computed(frame, columns, task_columns.derived)
    # An answer that no labelled row has is none of the classes.
    for key in plan.with_role("prediction"):
        if frame.collect_schema()[key] != nw.Boolean:
            frame = frame.with_columns(nw.col(key).fill_null(len(task_columns.classes)))
    names = [*columns, *task_columns.derived]
    source, rows = source_of(frame, None, columns=names, in_memory=in_memory, seed=seed)
    return source if rows else None


def _computed(
    frame: Frame, columns: Mapping[str, nw.Expr], derived: Mapping[str, nw.Expr]
) -> Frame:
    frame = frame.with_columns(**columns)
    for name, expr in derived.items():
        frame = frame.with_columns(expr.alias(name))
    return frame


def source_of(
    frame: Frame, rows: int | None, *, columns: Sequence[str], in_memory: bool, seed: int
) -> tuple[Source, int]:
    """A source over these columns, and its number of rows, which is counted if not given."""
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
        values: pl.Series = rows.select(name).collect(engine="in-memory")[name].to_native()
        return values

    # Streaming would cut each column into pieces, which NumPy would have to copy together again.
    whole: pl.DataFrame = frame.select(columns).collect(engine="in-memory").to_native()
    arrays = {one.name: one.to_numpy() for one in whole.iter_columns()}
    deferred: dict[str, Callable[[], Any]] = {
        "row": lambda: series(frame, "row").to_numpy(),
        "id": lambda: series(frame, "id"),
        "unit": partial(row_units, whole, seed),
    }
    if "cluster" in schema:
        deferred["unit"] = lambda: series(with_units(), "unit").to_numpy()
    return ArraySource({**arrays, **deferred}, rows), rows
