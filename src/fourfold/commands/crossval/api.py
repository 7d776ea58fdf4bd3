"""Cross-validate one estimator, or compare several on the same folds."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from inspect import signature
from typing import Any, TypeAlias, Unpack, overload

import narwhals as nw
import numpy as np

from fourfold.analyses.folds.compute import with_refits
from fourfold.checks.gate import requirements_of
from fourfold.checks.run import examine
from fourfold.commands.compare.api import Comparison
from fourfold.commands.compare.compute import compare_reports
from fourfold.commands.crossval.command import COMMAND
from fourfold.commands.crossval.examples import Examples, check_examples
from fourfold.commands.crossval.refitting import (
    Refit,
    named_estimators,
    refit_all,
    scored_training_rows,
)
from fourfold.commands.crossval.splits import Split, copies_across, make_splits
from fourfold.errors import CallError, InputError, missing_extra, option, plural
from fourfold.io.opening import open_table
from fourfold.io.table import InputTable, Kind, Request
from fourfold.measures.context import Context
from fourfold.prepare.pipeline import prepare
from fourfold.prepare.result import Repeats, SplitChecks
from fourfold.report.estimators import Answers
from fourfold.report.pipeline import contexts, report_on
from fourfold.report.report import Report, finished
from fourfold.report.result import ReportResult
from fourfold.spec.aliases import Column, Estimator, Features, Splitter, Values
from fourfold.spec.entry import entry_point, unexpected_keyword
from fourfold.spec.keywords import CrossValidateKeywords
from fourfold.spec.notes import Note
from fourfold.spec.options import Options, options_of
from fourfold.spec.parameters import READING
from fourfold.spec.roles import OUTPUTS, Outputs, Roles, roles_of

Estimators: TypeAlias = Sequence[Estimator] | Mapping[str, Estimator]
Folding: TypeAlias = int | Splitter | Iterable[tuple[Values, Values]]

_PREDICTS_ITSELF = "it makes its own predictions on its own folds"
_LATE_LABELS = "the models would be fitted on the very labels that are not yet mature"
# Why `evaluate`'s other keywords have no place here, and what to do instead.
_NOT_TAKEN = {
    "truth": ("the truth is y", "pass it as y."),
    **dict.fromkeys([*OUTPUTS, "model"], (_PREDICTS_ITSELF, "leave it out, or use evaluate.")),
    **dict.fromkeys(["split", "fold"], (_PREDICTS_ITSELF, "give the folds as cv=.")),
    **dict.fromkeys(["matures", "as_of"], (_LATE_LABELS, "leave the newest rows out of X and y.")),
    **dict.fromkeys(READING, ("it reads no file", "leave it out.")),
}


@overload
def cross_validate(
    estimator: Estimators,
    X: Features,
    y: Values,
    *,
    cv: Folding = ...,
    repeats: int = ...,
    groups: Column | None = ...,
    n_jobs: int | None = ...,
    **given: Unpack[CrossValidateKeywords],
) -> Comparison: ...
@overload
def cross_validate(
    estimator: Estimator,
    X: Features,
    y: Values,
    *,
    cv: Folding = ...,
    repeats: int = ...,
    groups: Column | None = ...,
    n_jobs: int | None = ...,
    **given: Unpack[CrossValidateKeywords],
) -> Report: ...
@entry_point(
    COMMAND.parameters,
    usage="ff.cross_validate(estimator, X, y, cv=5, groups=groups)",
    refuses_unknown=False,
)
def cross_validate(
    estimator: "Estimator | Estimators",
    X: "Features",
    y: "Values",
    *,
    cv: "Folding" = 5,
    repeats: int = 1,
    groups: "Column | None" = None,
    n_jobs: int | None = None,
    **given: Unpack[CrossValidateKeywords],
) -> Report | Comparison:
    """Fit a copy of the estimator on each fold, and report on the rows that it did not see.

    The roles and options after `n_jobs` are `evaluate`'s, and a role may name a column of X.

    Parameters
    ----------
    estimator
        A scikit-learn-style estimator; or a list or a mapping of two or more, to compare.
    X, y
        The inputs, and the truth of each row.
    cv
        A number of shuffled, stratified folds, a splitter, or pairs of training and test rows.
    repeats
        How many times to shuffle and split, where `cv` is a number.
    groups
        Rows that share this stay in one fold. It is also the `cluster`, unless that is given.
    n_jobs
        How many folds to fit at once; -1 for every core.
    time
        When each row happened, for the periods, drift and the intervals. It does not order the
        folds: pass a splitter such as `TimeSeriesSplit` as `cv` for that.

    Returns
    -------
    Report or Comparison
        A report whose `folds` holds each fold; for two or more estimators, a comparison on the
        same folds.

    Examples
    --------
    >>> import fourfold as ff
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(200, random_state=0)
    >>> report = ff.cross_validate(LogisticRegression(), X, y, cv=4)
    >>> report.rows, len(report.folds.folds)
    (200, 4)
    """
    _check_keywords(given)
    if find_spec("sklearn") is None:
        raise missing_extra("scikit-learn", "sklearn")
    if n_jobs is not None and not (isinstance(n_jobs, int | np.integer) and n_jobs):
        raise InputError(f"n_jobs cannot be {n_jobs!r}.", fix="give a count, or -1 for every core.")
    estimators = named_estimators(estimator)
    requirements_of(given.get("require"), comparing=len(estimators) > 1)
    roles, options = roles_of(given), options_of(given)
    roles = replace(roles, truth=y, cluster=groups if roles.cluster is None else roles.cluster)
    examples = check_examples(list(estimators.values()), X, roles, groups, options)
    X, truth, classes = examples.X, examples.truth, examples.options.classes
    whole, seed = examples.columns.get("groups"), options.seed
    splits = make_splits(cv, repeats, X, truth, whole, stratify=bool(classes), seed=seed)
    fits = refit_all(
        estimators, X, truth, splits, groups=whole, classes=classes, seed=seed, n_jobs=n_jobs
    )
    done = iter(_with_progress(fits, len(estimators) * len(splits)))
    refits = {name: [next(done) for _ in splits] for name in estimators}
    each, reports = _reports(examples, splits, refits)
    if len(reports) == 1:
        return finished(Report.of(reports[0]), given)
    return finished(Comparison.of(examine(compare_reports(each, reports))), given)


def _check_keywords(given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if name not in (*COMMAND.parameters, *_NOT_TAKEN):
            raise unexpected_keyword("cross_validate()", name, signature(cross_validate).parameters)
        if name in _NOT_TAKEN and value is not None:
            why, fix = _NOT_TAKEN[name]
            raise CallError(f"cross_validate takes no {option(name)}, as {why}.", fix=fix)


def _with_progress(fits: Iterable[Refit], total: int) -> list[Refit]:
    if not (sys.stderr and sys.stderr.isatty()):
        return list(fits)
    from rich.console import Console
    from rich.progress import track

    return list(track(fits, "Fitting folds", total, console=Console(stderr=True), transient=True))


def _reports(
    examples: Examples, splits: Sequence[Split], refits: Mapping[str, Sequence[Refit]]
) -> tuple[list[Context], list[ReportResult]]:
    """Each estimator's report on its held-out rows, and the context that it came from.

    A row counts once, with its first prediction: an average would be another, better model.
    """
    options, tests = examples.options, [split.test for split in splits]
    rows, first, times = np.unique(np.concatenate(tests), return_index=True, return_counts=True)
    repeats = int(times.max()) if times.min() == times.max() else 1

    def outputs(part: str, chosen: Any = slice(None)) -> list[Outputs]:
        return [
            Answers.stacked([getattr(fit, part) for fit in fits])
            .take(chosen)
            .outputs(name, options.classes, options.threshold is not None)
            for name, fits in refits.items()
        ]

    table, roles, priced = examples.held_out(rows, outputs("test", first))
    notes = _notes(len(splits), times, len(examples.truth))
    pooled = _contexts(table, roles, priced, [*notes, *_looking_ahead(examples, splits)])
    tested = _contexts(*examples.by_fold(tests, outputs("test")))
    scored = [scored_training_rows(split, options.seed) for split in splits]
    trained = _contexts(*examples.by_fold(scored, outputs("training")))
    sizes = [len(split.training) for split in splits]
    reports = [
        with_refits(report_on(context, table, roles), test, training, sizes, repeats)
        for context, test, training in zip(pooled, tested, trained, strict=True)
    ]
    if copies := copies_across(examples.X, examples.truth, splits):
        reports = [_with_copies(report, copies, max(sizes)) for report in reports]
    return pooled, list(map(examine, reports))


def _looking_ahead(examples: Examples, splits: Sequence[Split]) -> list[Note]:
    """A note, where some model was trained on rows later than those that it predicted."""
    time = examples.roles.time
    if time is None:
        return []
    table = open_table(examples.X if isinstance(time, str) else None)
    read = table.read({"time": Request(time, Kind.TIME, "time")})
    order = read.frame.collect()["time"].rank("dense").cast(nw.Float64).to_numpy()
    if not any(
        np.fmax.reduce(order[split.training]) > np.fmin.reduce(order[split.test])
        for split in splits
    ):
        return []
    text = (
        "Some models were trained on rows later than those that they predicted, so the figures "
        "may flatter a model that will predict the future."
    )
    return [Note("cross-validated", text)]


def _with_copies(report: ReportResult, copies: Repeats, training_rows: int) -> ReportResult:
    hygiene = replace(
        report.hygiene or SplitChecks(), training_rows=training_rows, on_both_sides=(copies,)
    )
    return replace(report, hygiene=hygiene)


def _contexts(
    table: InputTable, roles: Roles, options: Options, notes: Sequence[Note] = ()
) -> list[Context]:
    sample = prepare(table, roles, options)
    return contexts(replace(sample, notes=(*notes, *sample.notes)), options)


def _notes(folds: int, times: Any, rows: int) -> list[Note]:
    """The notes on the folds. `times` is how often each row was held out, if it ever was."""
    notes = [f"Cross-validated on {folds:,} folds: no row was predicted by a model trained on it."]
    if times.max() > 1:
        notes.append("A row held out more than once counts once, with its first prediction.")
    if len(times) < rows:
        notes.append(f"No fold held out {plural(rows - len(times), 'row')}, so they are left out.")
    return [Note("cross-validated", text) for text in notes]
