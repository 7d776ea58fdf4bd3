"""Compare models on the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, Unpack

import numpy as np

from fourfold.checks.gate import requirements_of
from fourfold.checks.run import examine
from fourfold.commands.compare.command import COMMAND
from fourfold.commands.compare.compute import compare_reports
from fourfold.commands.compare.models import open_models
from fourfold.commands.compare.result import ComparisonResult
from fourfold.errors import InputError, first_few, option
from fourfold.prepare.columns import are_names
from fourfold.prepare.pipeline import prepare
from fourfold.records import recast
from fourfold.report.output import NO_FILE, Origin
from fourfold.report.pipeline import contexts, report_on
from fourfold.report.report import GatedResult, Report, finished
from fourfold.report.saving import to_document
from fourfold.spec.aliases import Data
from fourfold.spec.entry import entry_point
from fourfold.spec.keywords import CompareKeywords
from fourfold.spec.options import options_of
from fourfold.spec.parameters import reading_of
from fourfold.spec.roles import OUTPUTS, Outputs, roles_of


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(GatedResult, ComparisonResult):
    """Several models on the same rows, which `compare` returns. Print it to read it.

    Its attributes are the keys of its JSON, such as `verdict`, `winner` and `differences`.

    Examples
    --------
    >>> import fourfold as ff
    >>> guesses = {"old": [0, 1, 1, 0], "new": [0, 1, 0, 0]}
    >>> comparison = ff.compare(truth=[0, 1, 0, 1], prediction=guesses)
    >>> comparison.verdict, comparison.models["new"].metrics["accuracy"].value
    ('not proven', 0.75)
    """

    _record = ComparisonResult

    models: Mapping[str, Report]
    """Each model's own report, by its name."""

    @classmethod
    def of(cls, record: ComparisonResult, origin: Origin = NO_FILE) -> Self:
        """The comparison that holds a computed record. For fourfold's own commands."""
        models = {name: Report.of(report, origin) for name, report in record.models.items()}
        return recast(record, cls, origin=origin, models=models)

    def _plain(self) -> ComparisonResult:
        models = {name: report._plain() for name, report in self.models.items()}
        return recast(self, ComparisonResult, models=models)

    def to_dict(self) -> dict[str, Any]:
        """The comparison as strict JSON values.

        Returns
        -------
        dict
            What is undefined is None. Each of `models` is a whole report, to be saved by itself.

        Examples
        --------
        >>> import fourfold as ff
        >>> comparison = ff.compare(grade={"old": [0, 1, 0], "new": [1, 1, 0]})
        >>> comparison.to_dict()["models"]["new"] == comparison.models["new"].to_dict()
        True
        """
        models = {name: report.to_dict() for name, report in self.models.items()}
        return to_document(recast(self, ComparisonResult, models={})) | {"models": models}


@entry_point(
    COMMAND.parameters,
    usage='ff.compare(truth=y_test, prediction={"old": old_pred, "new": new_pred}), with score= '
    'for probabilities; or, for columns, ff.compare(data, truth="label", score=["old", "new"])',
)
def compare(data: "Data | None" = None, **given: Unpack[CompareKeywords]) -> Comparison:
    """Set each model against the first, on the same rows: is the difference real?

    The first model named in the call is the one to beat, whichever of `score`, `prediction` and
    `grade` names it. The other roles and options are `evaluate`'s.

    Parameters
    ----------
    data
        A path, a glob, any dataframe or a dict of columns. With a list or a mapping of inputs and
        one column's name, each input is a model.
    score, prediction, grade
        A list of column names, or a mapping from a model's name to its column, its values, or its
        columns for many classes.
    confidence
        One for each `prediction`, in their order or by the models' names.

    Returns
    -------
    Comparison
        The verdict, each difference with its interval, and each model's own report.

    Examples
    --------
    >>> import fourfold as ff
    >>> grades = {"old": [1] * 50 + [0] * 50, "new": [1] * 70 + [0] * 30}
    >>> comparison = ff.compare(grades, grade=["old", "new"])
    >>> comparison.verdict, comparison.winner
    ('better', 'new')
    """
    requirements_of(given.get("require"), comparing=True)
    # In the order of the call, since the first model named is the one to beat.
    outputs = {role: columns for role, columns in given.items() if role in OUTPUTS}
    confidence, options = outputs.pop("confidence", None), options_of(given)
    table, models = open_models(data, outputs, **reading_of(given))
    roles = roles_of(given, *_with_confidence(models, confidence))
    each = contexts(prepare(table, roles, options), options)
    result = compare_reports(each, [report_on(context, table, roles) for context in each])
    return finished(Comparison.of(examine(result), Origin(table.paths)), given)


def _with_confidence(models: tuple[Outputs, ...], given: Any) -> tuple[Outputs, ...]:
    """The models, each with its confidence. One name serves all where each has its own file."""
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
            f"Each {option('confidence')} belongs to one model's {option('prediction')}.",
            found=f"predictions for {first_few(names) or 'no model'}",
            fix="give one for each, in the same order (in Python, or a mapping by model name).",
        )
    return tuple(replace(model, confidence=given.get(model.name)) for model in models)
