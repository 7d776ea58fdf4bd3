"""Compare models on the same rows."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from fourfold.analysis.comparison import compare_reports
from fourfold.analysis.report import studies
from fourfold.api.evaluate import report_on
from fourfold.api.judged import Judged
from fourfold.api.report import Report
from fourfold.findings import examine
from fourfold.findings.gate import requirements_of
from fourfold.inputs.contenders import open_models
from fourfold.inputs.options import check_options
from fourfold.inputs.preparing import prepare
from fourfold.inputs.roles import Roles
from fourfold.results.comparison import ComparisonResult

_OUTPUTS = ("score", "prediction", "grade", "confidence")


class Comparison(Judged[ComparisonResult]):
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
    and one column name, each file is a model. The other roles and options are `evaluate`'s.
    """
    requirements = requirements_of(require, comparing=True)
    given = {
        field.name: settings.pop(field.name, None)
        for field in fields(Roles)
        if field.name != "models"
    }
    # In the order of the call, since the first model named is the one to beat.
    outputs = {role: settings.pop(role) for role in list(settings) if role in _OUTPUTS}
    options = check_options(**settings)
    table, models = open_models(data, outputs, sheet=sheet, encoding=encoding, on=given["id"])
    roles = Roles(models, **given)
    each = studies(prepare(table, roles, options), options)
    result = compare_reports(each, [report_on(study, table, roles) for study in each])
    comparison = Comparison(examine(result), table.paths).with_requirements(requirements)
    return comparison.with_words(title=title, positive_name=positive_name)
