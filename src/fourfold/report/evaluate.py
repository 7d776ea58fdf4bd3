"""Evaluate one model."""

from typing import Unpack

from fourfold.checks.gate import requirements_of
from fourfold.io.opening import open_table
from fourfold.prepare.pipeline import prepare
from fourfold.report.output import Origin
from fourfold.report.pipeline import contexts, report_on
from fourfold.report.report import Report, finished
from fourfold.spec.aliases import Data
from fourfold.spec.entry import entry_point
from fourfold.spec.keywords import EvaluateKeywords
from fourfold.spec.options import options_of
from fourfold.spec.parameters import reading_of, taken_by
from fourfold.spec.roles import outputs_of, roles_of


@entry_point(
    taken_by("report"),
    usage="ff.evaluate(truth=y_test, prediction=y_pred), with score= for probabilities; or, for "
    'columns, ff.evaluate(data, truth="label", score="score")',
)
def evaluate(data: "Data | None" = None, **given: Unpack[EvaluateKeywords]) -> Report:
    """Report on one model's predictions, with a baseline and an interval beside every number.

    Give the `truth` with a `score` or a `prediction`, or give a `grade` alone. Each role (`truth`
    to `fold`) is a column's name in `data`, or the values themselves. In place of predictions,
    pass a fitted `model` and its inputs `X`.

    Parameters
    ----------
    data
        A path, a glob, any dataframe or a dict of columns. Leave it out if every role is values.

    Returns
    -------
    Report
        Print it, read its `metrics`, `decision` and `findings`, or `save` it.

    Raises
    ------
    InputError
        With the fix, for anything that cannot be used as it is.

    Examples
    --------
    >>> import fourfold as ff
    >>> rows = {"churned": [0, 0, 1, 1], "risk": [0.1, 0.6, 0.4, 0.7]}
    >>> report = ff.evaluate(rows, truth="churned", score="risk", threshold=0.3)
    >>> report.metrics["recall"].value, report.counts.false_alarms
    (1.0, 1)
    """
    requirements_of(given.get("require"), comparing=False)
    outputs, options = outputs_of(given), options_of(given)
    model, X = given.get("model"), given.get("X")
    if model is not None or X is not None:
        from fourfold.report.estimators import predict

        outputs, options = predict(model, X, outputs, options)
    table, roles = open_table(data, **reading_of(given)), roles_of(given, outputs)
    [context] = contexts(prepare(table, roles, options), options)
    return finished(Report.of(report_on(context, table, roles), Origin(table.paths)), given)
