"""The steps from an opened table and its roles to a checked `Sample`."""

from collections.abc import Mapping
from dataclasses import replace

from fourfold.engine.query import engine_errors
from fourfold.io.opening import scannable
from fourfold.io.table import InputTable
from fourfold.prepare.columns import ColumnPlan, ModelKeys, plan_columns
from fourfold.prepare.features import grouping_columns
from fourfold.prepare.maturity import matured
from fourfold.prepare.reading import as_class_codes, read_planned, with_time
from fourfold.prepare.sample import Sample
from fourfold.prepare.screening import screen
from fourfold.prepare.sourcing import sources_of, unlabelled_source
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.spec.roles import Outputs, Roles
from fourfold.tasks.registry import task_of_columns


def prepare(table: InputTable, roles: Roles, options: Options) -> Sample:
    """Read the columns that the roles name, screen the rows, infer the task, build the source."""
    return _prepared(table, roles, options, plan_columns(table, roles, options.costs))


def _prepared(table: InputTable, roles: Roles, options: Options, planned: ColumnPlan) -> Sample:
    with engine_errors():
        read, plan, notes = read_planned(table, planned)
        read, dated = with_time(scannable(read))
    read, immature, maturity_notes = matured(read, dated, options.matures, options.as_of)
    screened = screen(read, plan.columns, options.missing == "drop")
    if as_typed := as_class_codes(plan, screened.profile, options):
        replanned = replace(planned, columns={**planned.columns, **as_typed})
        return _prepared(table, roles, options, replanned)
    truth = screened.profile.contents.get("truth")
    task, why = task_of_columns(screened.profile, plan, options)
    inferred = [Note("task-inferred", why, shareable=True)] if why else []
    names = _model_names(roles, plan, read.names)
    task_columns = task.reader.columns(screened.profile, plan, options, names)
    options.check_task(task.name, [model.name for model in task_columns.models if not model.scores])
    unlabelled = unlabelled_source(screened, plan, task_columns, read.in_memory, options.seed)
    screened = task.reader.screen(screened, plan, task_columns, options)
    features, codes = grouping_columns(screened.profile, plan)
    task_columns = replace(task_columns, columns={**task_columns.columns, **codes})
    timed = "time" in plan.columns
    history = task.reader.history(read, task_columns, table.columns) if timed else None
    sources = sources_of(
        screened.profile, plan, task_columns, history, read.in_memory, options.seed
    )
    notes += [*maturity_notes, *screened.notes, *inferred, *task_columns.notes]
    return Sample(
        sources.reported,
        task,
        sources.rows,
        task_columns.models,
        classes=task_columns.classes,
        name=table.name,
        truth_name=read.names[plan.models[0].grade or "truth"],
        id_name=read.names.get("id")
        or ("index" if "index" in read.frame.collect_schema() else None),
        truth_range=(truth.low, truth.high) if truth and not task_columns.classes else (0.0, 1.0),
        notes=(*notes, *(history.notes if history else ())),
        left_out=screened.left_out + immature,
        clustered="cluster" in plan.columns,
        timed=timed,
        dated=dated,
        features=tuple(one for key, one in features.items() if key != "fold"),
        fold=features.get("fold"),
        training=sources.training,
        apart=sources.apart,
        split_name=read.names.get("split", "split"),
        unlabelled=unlabelled,
        hygiene=screened.split_checks,
    )


def _model_names(roles: Roles, plan: ColumnPlan, names: Mapping[str, str]) -> list[str]:
    """The name that each model was given, or else that of its one column of outputs."""

    def own_name(outputs: Outputs, keys: ModelKeys) -> str:
        one_column = len(keys.scores) == 1 or isinstance(outputs.score, str)
        candidates = [*(keys.scores if one_column else ()), keys.prediction, keys.grade]
        return next((names[key] for key in candidates if key), "model")

    models = zip(roles.models, plan.models, strict=True)
    return [outputs.name or own_name(outputs, keys) for outputs, keys in models]
