"""Evaluate one model."""

from collections.abc import Sequence
from typing import Any

from fourfold.checks.gate import requirements_of
from fourfold.io.opening import open_table
from fourfold.prepare.pipeline import prepare
from fourfold.report.pipeline import contexts, report_on
from fourfold.report.report import Report
from fourfold.spec.costs import Costs
from fourfold.spec.options import check_options
from fourfold.spec.roles import Outputs, Roles


def evaluate(
    data: Any = None,
    *,
    truth: Any = None,
    score: Any = None,
    prediction: Any = None,
    confidence: Any = None,
    grade: Any = None,
    weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    time: Any = None,
    id: Any = None,
    split: Any = None,
    fold: Any = None,
    model: Any = None,
    X: Any = None,
    task: str | None = None,
    positive: Any = None,
    classes: Any = None,
    threshold: float | None = None,
    sweep: Any = None,
    top: Any = None,
    costs: Costs | None = None,
    capacity: int | str | None = None,
    min_precision: float | str | None = None,
    min_recall: float | str | None = None,
    prevalence: float | str | None = None,
    tolerance: float | str | None = None,
    matures: float | str | None = None,
    as_of: Any = None,
    missing: str | None = None,
    level: float | str | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    require: str | Sequence[str] = (),
    title: str | None = None,
    positive_name: str | None = None,
) -> Report:
    """Report on one model's predictions, with a baseline and an interval beside every number.

    `data` is a path, a glob or any dataframe. Each role (`truth` to `fold`) is a column's name in
    it, or the values themselves. In place of predictions, pass a fitted `model` and its inputs `X`.
    Raises `InputError`, with the fix, for anything that cannot be used as it is.
    """
    requirements = requirements_of(require, comparing=False)
    outputs = Outputs(None, score, prediction, grade, confidence)
    if model is not None or X is not None:
        from fourfold.report.estimators import predict

        outputs, task, classes = predict(model, X, outputs, task, classes, threshold)
    options = check_options(
        task=task,
        positive=positive,
        classes=classes,
        threshold=threshold,
        sweep=sweep,
        top=top,
        costs=costs,
        capacity=capacity,
        min_precision=min_precision,
        min_recall=min_recall,
        prevalence=prevalence,
        tolerance=tolerance,
        matures=matures,
        as_of=as_of,
        missing=missing,
        level=level,
        seed=seed,
    )
    table = open_table(data, sheet=sheet, encoding=encoding, on=id)
    roles = Roles((outputs,), truth, weight, by, cluster, time, id, split, fold)
    [context] = contexts(prepare(table, roles, options), options)
    report = Report(report_on(context, table, roles), table.paths)
    return report.with_requirements(requirements).with_words(
        title=title, positive_name=positive_name
    )
