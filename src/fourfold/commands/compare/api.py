"""Compare models on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from fourfold.checks.gate import requirements_of
from fourfold.checks.run import examine
from fourfold.commands.compare.compute import compare_reports
from fourfold.commands.compare.models import open_models
from fourfold.commands.compare.result import ComparisonResult
from fourfold.errors import InputError, first_few
from fourfold.prepare.columns import are_names
from fourfold.prepare.pipeline import prepare
from fourfold.report.pipeline import contexts, report_on
from fourfold.report.report import GatedResult, Report
from fourfold.spec.options import check_options
from fourfold.spec.roles import Outputs, Roles

_OUTPUTS = ("score", "prediction", "grade")


class Comparison(GatedResult[ComparisonResult]):
    """What `compare` returns: `verdict`, `winner`, `differences`, and each model's report."""

    @property
    def models(self) -> dict[str, Report]:
        return {name: Report(result, self.inputs) for name, result in self.result.models.items()}


def compare(
    data: Any = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    require: str | Sequence[str] = (),
    title: str | None = None,
    positive_name: str | None = None,
    **settings: Any,
) -> Comparison:
    """Set each model against the first, on the same rows.

    `score`, `prediction` and `grade` each take a list of column names, or a mapping from a
    model's name to its column, its values, or its columns for many classes. With a list of files
    and one column name, each file is a model. `confidence` takes one for each `prediction`, in
    their order or by the models' names. The other roles and options are `evaluate`'s.
    """
    requirements = requirements_of(require, comparing=True)
    given = {
        field.name: settings.pop(field.name, None)
        for field in fields(Roles)
        if field.name != "models"
    }
    confidence = settings.pop("confidence", None)
    # In the order of the call, since the first model named is the one to beat.
    outputs = {role: settings.pop(role) for role in list(settings) if role in _OUTPUTS}
    options = check_options(**settings)
    table, models = open_models(data, outputs, sheet=sheet, encoding=encoding, on=given["id"])
    roles = Roles(_with_confidence(models, confidence), **given)
    each = contexts(prepare(table, roles, options), options)
    result = compare_reports(each, [report_on(context, table, roles) for context in each])
    comparison = Comparison(examine(result), table.paths).with_requirements(requirements)
    return comparison.with_words(title=title, positive_name=positive_name)


def _with_confidence(models: tuple[Outputs, ...], given: Any) -> tuple[Outputs, ...]:
    """One column's name serves every model where each has its own file."""
    if given is None:
        return models
    labelled = [model for model in models if model.prediction is not None]
    names = [model.name for model in labelled]
    if not isinstance(given, Mapping):
        several = are_names(given) or (isinstance(given, list | tuple) and np.ndim(given[:1]) > 1)
        values = list(given) if several else [given]
        if are_names(values) and len(values) == 1 and len({one.part for one in labelled}) > 1:
            values *= len(names)
        given = dict(zip(names, values, strict=True)) if len(values) == len(names) else {}
    given = {str(name): value for name, value in given.items()}
    if not given or not given.keys() <= set(names):
        raise InputError(
            "Each --confidence belongs to one model's --prediction.",
            found=f"predictions for {first_few(names) or 'no model'}",
            fix="give one for each, in the same order (in Python, or a mapping by model name).",
        )
    return tuple(replace(model, confidence=given.get(model.name)) for model in models)
