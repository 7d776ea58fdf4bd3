"""The rows of a cross-validation, checked before any fitting, and predictions on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.commands.crossval.fitting import take
from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few, plural
from fourfold.io.frames import check_lengths
from fourfold.io.opening import open_table
from fourfold.io.table import InputTable, Kind, Request
from fourfold.prepare.columns import are_names, price_columns
from fourfold.prepare.pipeline import prepare
from fourfold.report.estimators import estimator_type, scoring
from fourfold.spec.options import Options
from fourfold.spec.roles import Outputs, Roles
from fourfold.tasks.registry import TASKS, task_of_estimator


@dataclass(frozen=True, eq=False)
class Examples:
    """The features, the truth and the roles of a cross-validation, checked."""

    X: Any
    truth: Array
    """As the user gave it, since that is what the estimator is fitted on."""
    roles: Roles
    options: Options
    """With the task, and any classes, filled in."""
    columns: Mapping[str, Array]
    """The weights, prices, groups and clusters that were given; the last two as codes."""

    def held_out(self, rows: Array, models: Sequence[Outputs]) -> tuple[InputTable, Roles, Options]:
        """The input for a report on these ascending rows. X's columns are there to slice by."""
        roles = replace(self.roles, models=tuple(models))
        if len(rows) == len(self.truth):
            return _table(self.X), roles, self.options
        names = ("truth", "weight", "by", "cluster", "time", "id")
        roles = replace(roles, **{name: self._at(getattr(roles, name), rows) for name in names})
        if roles.id is None and not hasattr(roles.truth, "iloc"):
            roles = replace(roles, id=rows + 1)
        return _table(take(self.X, rows) if _is_frame(self.X) else None), roles, self._priced(rows)

    def by_fold(
        self, folds: Sequence[Array], models: Sequence[Outputs]
    ) -> tuple[InputTable, Roles, Options]:
        """The input for measuring each fold: their rows end to end, so a row may come up again."""
        rows = np.concatenate(folds)
        weight, cluster = (
            self.columns[name][rows] if name in self.columns else None
            for name in ("weight", "cluster")
        )
        fold = np.repeat(np.arange(1, len(folds) + 1), list(map(len, folds)))
        roles = Roles(tuple(models), self.truth[rows], weight, cluster=cluster, fold=fold)
        return _table(None), roles, self._priced(rows)

    def _priced(self, rows: Array) -> Options:
        if (costs := self.options.costs) is None:
            return self.options
        prices: dict[str, Any] = {
            str(price.name): self.columns[key][rows] for key, price in price_columns(costs).items()
        }
        return replace(self.options, costs=replace(costs, **prices))

    def _at(self, role: Any, rows: Array) -> Any:
        """A role for just these rows. Values are cut down to them; columns' names stay."""
        listed = isinstance(role, list | tuple) and len(role) != len(self.truth)
        if role is None or isinstance(role, str) or (listed and are_names(role)):
            return role
        if isinstance(role, Mapping):
            return {name: self._at(values, rows) for name, values in role.items()}
        return [self._at(values, rows) for values in role] if listed else take(role, rows)


def check_examples(
    estimators: Sequence[Any], X: Any, roles: Roles, groups: Any, options: Options
) -> Examples:
    """Check the rows and the roles, and settle the task and the classes.

    Whatever `evaluate` would refuse is refused here, before any time is spent on fitting.
    """
    X, truth = _indexable(X), np.asarray(roles.truth)
    if truth.ndim == 0 or truth.shape[1:] not in ((), (1,)):
        raise InputError(
            "y must hold one true value for each row.",
            fix="pass the values of one column, and leave that column out of X.",
        )
    if truth.ndim == 2:
        truth = truth.ravel()  # a pandas frame keeps its index, to be checked against X's
        given = roles.truth.iloc[:, 0] if hasattr(roles.truth, "iloc") else truth
        roles = replace(roles, truth=given)
    check_lengths({"X": X.shape[0] if hasattr(X, "shape") else len(X), "y": len(truth)})
    table = _table(X)
    columns = _read(table, roles, groups, options)
    truth = np.asarray(truth.tolist()) if truth.dtype == object else truth
    kinds = set(map(estimator_type, estimators))
    scored = all(map(scoring, estimators))
    if {"classifier", "regressor"} <= kinds:
        raise InputError("Classifiers and regressors cannot be compared with each other.")
    classifies = not (options.task or "regressor" in kinds) and ("classifier" in kinds or scored)
    count = len(np.unique(truth)) if classifies else None
    named = options.task or task_of_estimator(count, "regressor" in kinds)
    # A model that cannot predict until it is fitted may turn out to give scores too.
    may_score = all(scoring(one) or not hasattr(one, "predict") for one in estimators)
    scores = (
        np.full(len(truth), 0.5)
        if may_score and named and TASKS[named].reader.boolean_truth
        else None
    )
    trial = replace(roles, models=(Outputs("trial", scores, truth),))
    task = prepare(table, trial, replace(options, task=named)).task
    classes = tuple(np.unique(truth).tolist()) if task.reader.has_classes else None
    if classes and len(classes) < 2:
        raise InputError(f"y holds only one class, {classes[0]!r}, so there is nothing to learn.")
    return Examples(X, truth, roles, replace(options, task=task.name, classes=classes), columns)


def _read(table: InputTable, roles: Roles, groups: Any, options: Options) -> dict[str, Array]:
    requests = {
        "truth": Request(roles.truth, Kind.LABEL, "y"),
        "groups": Request(groups, Kind.KEY, "groups"),
        "cluster": Request(roles.cluster, Kind.KEY, "cluster"),
        "weight": Request(roles.weight, Kind.NUMBER, "weight"),
    }
    requests |= {key: price.request for key, price in price_columns(options.costs).items()}
    requests = {key: request for key, request in requests.items() if request.value is not None}
    frame, columns = table.read(requests).frame.collect(), {}
    for key, request in requests.items():
        if len(empty := frame[key].is_null().arg_true().to_numpy()):
            raise InputError(
                f"{request.role} has no value in {plural(len(empty), 'row')}.",
                found=f"first at rows {first_few(empty[:6] + 1)}",
                fix="fill them in, or leave those rows out of X and y.",
            )
        if key != "truth":
            values = frame[key].rank("dense") - 1 if request.kind is Kind.KEY else frame[key]
            columns[key] = values.to_numpy().astype(int if request.kind is Kind.KEY else float)
    return columns


def _indexable(X: Any) -> Any:
    if not (hasattr(X, "shape") or isinstance(X, list | tuple)):
        raise InputError(
            f"X cannot be a {type(X).__name__}.",
            fix="pass an array, a sparse matrix, a list or a dataframe that is held in memory.",
        )
    return X.tocsr() if hasattr(X, "tocsr") else X


def _is_frame(X: Any) -> bool:
    return isinstance(nw.from_native(X, pass_through=True), nw.DataFrame)


def _table(X: Any) -> InputTable:
    return open_table(X if _is_frame(X) else None)
