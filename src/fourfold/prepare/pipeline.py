"""From opened data and its roles to a checked sample."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import narwhals as nw

from fourfold.engine.dialects import Frame, with_seconds
from fourfold.engine.query import collect, engine_errors
from fourfold.engine.source import Source
from fourfold.errors import InputError
from fourfold.io.opening import scannable
from fourfold.io.table import Columns, InputTable
from fourfold.measures.result import Label
from fourfold.prepare.columns import ColumnPlan, plan_columns
from fourfold.prepare.features import feature
from fourfold.prepare.history import History
from fourfold.prepare.maturity import matured
from fourfold.prepare.profile import Profile
from fourfold.prepare.rereading import as_class_codes, read_planned
from fourfold.prepare.sample import Feature, Sample, TaskColumns
from fourfold.prepare.screening import Screened, screen, screen_prices
from fourfold.prepare.sourcing import source_of
from fourfold.prepare.splits import rows_apart
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.spec.roles import Roles
from fourfold.tasks.registry import task_of_columns


def prepare(table: InputTable, roles: Roles, options: Options) -> Sample:
    return _prepared(table, roles, options, plan_columns(table, roles, options.costs))


def _prepared(table: InputTable, roles: Roles, options: Options, planned: ColumnPlan) -> Sample:
    with engine_errors():
        read, wanted, notes = read_planned(table, planned)
        read, dated = _with_time(scannable(read))
    read, young, maturity_notes = matured(read, dated, options.matures, options.as_of)
    screened = screen(read, list(wanted.requests), options.missing == "drop")
    found, truth = screened.found, screened.found.contents.get("truth")
    if as_typed := as_class_codes(table, wanted, found, options):
        requests = {**planned.requests, **as_typed}
        return _prepared(table, roles, options, replace(planned, requests=requests))
    task, why = task_of_columns(found, wanted, options)
    inferred = [Note("task-inferred", why, shareable=True)] if why else []
    parts = task.reader.columns(found, wanted, options, _model_names(roles, wanted, read.names))
    options.check_task(task.name, [model.name for model in parts.models if not model.scores])
    unlabelled = _unlabelled(screened, parts, read.in_memory, options.seed)
    if task.reader.boolean_truth:
        screened = screen_prices(screened, parts.columns["truth"], options.missing == "drop")
        found = screened.found
    features, codes = _features(found, wanted)
    parts = replace(parts, columns={**parts.columns, **codes})
    history = task.reader.history(read, parts, table.columns) if "time" in found.contents else None
    if history:
        parts = replace(parts, notes=(*parts.notes, *history.notes))
    source, rows, training, apart = _sources(found, parts, history, read.in_memory, options.seed)
    return Sample(
        source,
        task,
        rows,
        parts.models,
        classes=parts.classes,
        name=table.name,
        truth_name=read.names.get("truth") or read.names["grade0"],
        id_name=read.names.get("id")
        or ("index" if "index" in read.frame.collect_schema() else None),
        truth_range=(truth.low, truth.high) if truth and not parts.classes else (0.0, 1.0),
        notes=(*notes, *maturity_notes, *screened.notes, *inferred, *parts.notes),
        left_out=screened.left_out + young,
        clustered="cluster" in found.contents,
        timed="time" in found.contents,
        dated=dated,
        features=tuple(one for key, one in features.items() if key != "fold"),
        fold=features.get("fold"),
        training=training,
        apart=apart,
        split_name=read.names.get("split", "split"),
        unlabelled=unlabelled,
        hygiene=screened.hygiene,
    )


def _model_names(roles: Roles, wanted: ColumnPlan, names: Mapping[str, str]) -> list[str]:
    def own_name(number: int) -> str:
        scores = list(wanted.scores[number])
        nested = isinstance(roles.models[number].score, str)
        scores = scores if len(scores) == 1 or nested else []
        keys = [*scores, f"prediction{number}", f"grade{number}"]
        return next((names[key] for key in keys if key in names), "model")

    return [model.name or own_name(number) for number, model in enumerate(roles.models)]


def _with_time(read: Columns) -> tuple[Columns, bool]:
    """The columns with `time` as a number and `instant` as given, and whether it held dates."""
    dtype = read.frame.collect_schema().get("time")
    if dtype is None:
        return read, False
    read = replace(read, frame=read.frame.with_columns(instant=nw.col("time")))
    if dtype.is_numeric():
        return read, False
    frame = with_seconds(read.frame, "time").drop("time").rename({"seconds": "time"})
    return replace(read, frame=frame), True


def _features(found: Profile, wanted: ColumnPlan) -> tuple[dict[str, Feature], dict[str, nw.Expr]]:
    """The columns that group rows, the folds among them, and the expression for each."""
    named = {**wanted.features, **({"fold": None} if "fold" in found.contents else {})}
    features, codes = {}, {}
    for key, name in named.items():
        if made := feature(found, key, name or found.names[key], key in wanted.searched):
            features[key], codes[key] = made
    return features, codes


def _computed(frame: Frame, columns: Mapping[str, nw.Expr], parts: TaskColumns) -> Frame:
    frame = frame.with_columns(**columns)
    for name, expr in parts.derived.items():
        frame = frame.with_columns(expr.alias(name))
    return frame


def _unlabelled(
    screened: Screened, parts: TaskColumns, in_memory: bool, seed: int
) -> Source | None:
    """The test rows that have outputs and no truth. Their `truth` column means nothing."""
    if (frame := screened.unlabelled) is None or not parts.classes:
        return None
    given = screened.found.contents
    outputs = [key for key in given if key.startswith(("score", "prediction", "confidence"))]
    frame = frame.drop_nulls(outputs)
    frame = frame.filter(~nw.col("training")) if "split" in given else frame
    any_label = collect(screened.found.frame.select(nw.col("truth").max())).item()
    frame = frame.with_columns(truth=nw.lit(any_label, given["truth"].dtype))
    columns = dict(parts.columns)
    if "time" in given:
        columns["time"] = nw.col("time").cast(nw.Float64).fill_null(-math.inf)
    frame, names = _computed(frame, columns, parts), [*columns, *parts.derived]
    # An answer that no labelled row has is none of the classes.
    for key in (key for key in columns if key.startswith("prediction")):
        if frame.collect_schema()[key] != nw.Boolean:
            frame = frame.with_columns(nw.col(key).fill_null(len(parts.classes)))
    source, rows = source_of(frame, None, columns=names, in_memory=in_memory, seed=seed)
    return source if rows else None


def _sources(
    found: Profile, parts: TaskColumns, history: History | None, in_memory: bool, seed: int
) -> tuple[Source, int, Source | None, dict[Label, Source]]:
    """The rows to report on, how many they are, any training rows, and other test sets."""
    numbers = [key for key in found.contents if key.startswith(("weight", "price", "time"))]
    columns = {**parts.columns, **{key: nw.col(key).cast(nw.Float64) for key in numbers}}
    frame, names = _computed(found.frame, columns, parts), [*columns, *parts.derived]
    if history:
        frame, names = history.with_previous(frame), [*names, "previous", "has_previous"]
    make = partial(source_of, columns=names, in_memory=in_memory, seed=seed)
    if "split" not in found.contents:
        return *make(frame, found.rows), None, {}
    source, rows = make(frame.filter(~nw.col("training")), None)
    if not rows:
        raise InputError(
            "No test row is left to evaluate.", fix="check the truth of the test rows."
        )
    training, trained = make(frame.filter(nw.col("training")), None)
    apart = {label: make(part, None)[0] for label, part in rows_apart(frame).items()}
    return source, rows, training if trained else None, apart
