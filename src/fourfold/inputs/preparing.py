"""From opened data and its roles to a checked sample."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import narwhals as nw

from fourfold.errors import InputError
from fourfold.inputs import table as limits
from fourfold.inputs.binary import binary_columns
from fourfold.inputs.dialects import with_units
from fourfold.inputs.engine import EngineSource, collect
from fourfold.inputs.features import feature
from fourfold.inputs.labels import plain_label
from fourfold.inputs.memory import ArraySource
from fourfold.inputs.multiclass import multiclass_columns
from fourfold.inputs.options import Options
from fourfold.inputs.quantities import graded_columns, regression_columns
from fourfold.inputs.roles import Plan, Roles, plan
from fourfold.inputs.sample import Sample
from fourfold.inputs.splits import check_hygiene, mark_training
from fourfold.inputs.survey import Frame, Survey, require_finite, survey, usable_rows
from fourfold.inputs.table import Columns, Table
from fourfold.inputs.tasks import infer_task
from fourfold.results.estimate import Label
from fourfold.tally.rows import Array
from fourfold.tally.source import Source

_READERS = {
    "binary": binary_columns,
    "multiclass": multiclass_columns,
    "regression": regression_columns,
    "graded": graded_columns,
}


def prepare(table: Table, roles: Roles, options: Options) -> Sample:
    wanted = plan(table, roles, options.costs)
    read = table.read(wanted.requests)
    frame, dated = _with_time(read.frame)
    keys = [key for key in wanted.requests if key != "id"]
    needed = [key for key in keys if not key.startswith(("truth", "by", "split"))]
    notes, split = list(read.notes), "split" in keys
    if split:
        frame, note = mark_training(survey(frame, ["split"], read.names))
        notes.append(note)
    hygiene = check_hygiene(frame, {key: read.names[key] for key in wanted.requests}, split)
    if split:  # a file often holds no predictions for its training rows
        gaps = nw.any_horizontal(nw.col(needed).is_null(), ignore_nulls=False)
        frame = frame.filter(~(nw.col("training") & gaps))
    everything = survey(frame, keys, read.names)
    if not everything.rows:
        raise InputError("The data has no rows.", fix="check the file or the query.")
    _check_truths_agree(everything)
    found, left_out = usable_rows(everything, needed, options.missing == "drop")
    for key in needed:
        if key.startswith(("price", "time")):
            require_finite(found, key)
    task, why = infer_task(found, wanted, options)
    parts = _READERS[task](found, wanted, options, _model_names(roles, wanted, read.names))
    options.check_task(task, all(model.scores for model in parts.models))
    features = [
        feature(found, key, name or read.names[key], key in wanted.searched)
        for key, name in wanted.features.items()
    ]
    fold = feature(found, "fold", read.names["fold"]) if "fold" in keys else None
    columns = {**parts.columns, **{part[0].column: part[1] for part in [*features, fold] if part}}
    columns |= {
        key: nw.col(key).cast(nw.Float64)
        for key in keys
        if key.startswith(("weight", "price", "time"))
    }
    frame = found.frame.with_columns(**columns)
    for name, expr in parts.derived.items():
        frame = frame.with_columns(expr.alias(name))
    eager = [*columns, *parts.derived]
    if task == "regression" and "time" in keys:
        frame, eager = _with_previous(frame), [*eager, "previous", "has_previous"]
    make = partial(_source, eager=eager, read=read, seed=options.seed)
    source, rows = make(
        frame.filter(~nw.col("training")) if split else frame, None if split else found.rows
    )
    if not rows:
        raise InputError(
            "No test row is left to evaluate.", fix="check the truth of the test rows."
        )
    training, trained = make(frame.filter(nw.col("training")), None) if split else (None, 0)
    truth = found.contents.get("truth")
    return Sample(
        source,
        task,
        rows,
        parts.models,
        partial(_identify, read),
        classes=parts.classes,
        name=table.name,
        truth_name=read.names.get("truth") or read.names["grade0"],
        id_name=read.names.get("id"),
        truth_range=(truth.low, truth.high) if truth and task == "regression" else (0.0, 1.0),
        notes=(*notes, *left_out, *filter(None, [why]), *parts.notes),
        left_out=everything.rows - found.rows,
        clustered="cluster" in keys,
        timed="time" in keys,
        dated=dated,
        features=tuple(part[0] for part in features if part),
        fold=fold[0] if fold else None,
        training=training if trained else None,
        hygiene=hygiene,
    )


def _model_names(roles: Roles, wanted: Plan, names: Mapping[str, str]) -> list[str]:
    def own_name(number: int) -> str:
        scores = list(wanted.scores[number]) if len(wanted.scores[number]) == 1 else []
        keys = [*scores, f"prediction{number}", f"grade{number}"]
        return next((names[key] for key in keys if key in names), "model")

    return [model.name or own_name(number) for number, model in enumerate(roles.models)]


def _with_time(frame: Frame) -> tuple[Frame, bool]:
    """Dates become seconds on the clock that they were written by."""
    dtype = frame.collect_schema().get("time")
    if dtype is None or dtype.is_numeric():
        return frame, False
    moment = nw.col("time")
    if getattr(dtype, "time_zone", None):
        moment = moment.dt.replace_time_zone(None)
    return frame.with_columns(time=moment.dt.timestamp("ms") / 1000), True


def _with_previous(frame: Frame) -> Frame:
    """The truth of the row before, within the cluster if there is one."""
    within = ["cluster"] if "cluster" in frame.collect_schema() else []
    frame = frame.with_columns(
        previous=nw.col("truth").shift(1).over(*within, order_by=["time", "row"])
    )
    known = ~nw.col("previous").is_null()
    return frame.with_columns(has_previous=known, previous=nw.coalesce("previous", "truth"))


def _check_truths_agree(found: Survey) -> None:
    """Models from several files must have been tested on the same rows."""
    for key in found.contents:
        if key.startswith("truth") and key != "truth":
            pair = [nw.col(name) for name in ("truth", key)]
            if any(found.contents[name].dtype == nw.String for name in ("truth", key)):
                first, other = (values.cast(nw.String).str.to_lowercase() for values in pair)
                differ = first != other
            else:
                first, other = (values.cast(nw.Float64) for values in pair)
                differ = (first - other).abs() > 1e-6 * first.abs()
            if collect(found.frame.filter(differ).select(nw.len())).item():
                fix = "compare models on the same rows. If only their order differs, add --id."
                raise found.refuse(key, differ, "differs between the files", fix)


def _source(
    frame: Frame, rows: int | None, *, eager: Sequence[str], read: Columns, seed: int
) -> tuple[Source, int]:
    clustered = "cluster" in frame.collect_schema()
    if clustered:  # as text, so that the id 7 falls in one bucket whatever format held it
        frame = frame.with_columns(nw.col("cluster").cast(nw.String))
    frame = with_units(frame, "cluster" if clustered else "row", seed)
    if rows is None:
        rows = int(collect(frame.select(nw.len())).item())
    if not read.in_memory:
        return EngineSource(frame, exact=rows <= limits.MOST_ROWS_IN_MEMORY), rows

    def later(name: str) -> Callable[[], Array]:
        return lambda: frame.select(name).collect()[name].to_numpy()

    held = frame.select(eager).collect()
    columns = {series.name: series.to_numpy() for series in held.iter_columns()}
    return ArraySource({**columns, "row": later("row"), "unit": later("unit")}, rows), rows


def _identify(read: Columns, rows: Sequence[int]) -> list[Label]:
    key = next((key for key in ("id", "index") if key in read.frame.collect_schema()), None)
    if key is None:
        return list(rows)
    found = dict(collect(read.frame.filter(nw.col("row").is_in(rows)).select("row", key)).rows())
    return [row if found.get(row) is None else plain_label(found[row]) for row in rows]
