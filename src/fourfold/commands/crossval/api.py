"""Cross-validate one estimator, or compare several on the same folds."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from fourfold.analyses.folds.compute import with_refits
from fourfold.checks.gate import requirements_of
from fourfold.checks.run import examine
from fourfold.commands.compare.api import Comparison
from fourfold.commands.compare.compute import compare_reports
from fourfold.commands.crossval.examples import Examples, check_examples
from fourfold.commands.crossval.refitting import (
    Refit,
    named_estimators,
    refit_all,
    scored_training_rows,
)
from fourfold.commands.crossval.splits import Split, copies_across, make_splits
from fourfold.errors import InputError, missing_extra, plural
from fourfold.io.table import InputTable
from fourfold.measures.context import Context
from fourfold.prepare.pipeline import prepare
from fourfold.prepare.result import Repeats, SplitChecks
from fourfold.report.estimators import Answers
from fourfold.report.pipeline import contexts, report_on
from fourfold.report.report import Report
from fourfold.report.result import ReportResult
from fourfold.spec.costs import Costs
from fourfold.spec.notes import Note
from fourfold.spec.options import Options, check_options
from fourfold.spec.roles import Outputs, Roles


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    costs: Costs | None = None,
    n_jobs: int | None = None,
    weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    id: Any = None,
    require: str | Sequence[str] = (),
    title: str | None = None,
    positive_name: str | None = None,
    **settings: Any,
) -> Any:
    """Fit a copy of the estimator on each fold, and report on the rows that it did not see.

    Returns a `Report` whose `folds` holds each fold; for a list or a mapping of estimators, a
    `Comparison` on the same folds. `cv` is a number of shuffled, stratified folds, a splitter or
    index pairs. `groups` stay whole. The other roles and options, such as `positive`, `threshold`,
    `level` and `seed`, are `evaluate`'s; a role may name a column of X.
    """
    if find_spec("sklearn") is None:
        raise missing_extra("scikit-learn", "sklearn")
    if n_jobs is not None and not (isinstance(n_jobs, int | np.integer) and n_jobs):
        raise InputError(f"n_jobs cannot be {n_jobs!r}.", fix="give a count, or -1 for every core.")
    estimators = named_estimators(estimator)
    requirements = requirements_of(require, comparing=len(estimators) > 1)
    roles = Roles((), y, weight, by, groups if cluster is None else cluster, id=id)
    options = check_options(costs=costs, **settings)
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
    output: Report | Comparison = (
        Comparison(examine(compare_reports(each, reports))) if each[1:] else Report(reports[0])
    )
    output = output.with_requirements(requirements)
    return output.with_words(title=title, positive_name=positive_name)


def _with_progress(fits: Iterable[Refit], total: int) -> list[Refit]:
    if not (sys.stderr and sys.stderr.isatty()):
        return list(fits)
    from rich.console import Console
    from rich.progress import track

    return list(track(fits, "Fitting folds", total, console=Console(stderr=True), transient=True))


def _reports(
    examples: Examples, splits: Sequence[Split], refits: Mapping[str, Sequence[Refit]]
) -> tuple[list[Context], list[ReportResult]]:
    """A row counts once, with its first prediction: an average would be another, better model."""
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
    pooled = _studies(table, roles, priced, _notes(len(splits), times, len(examples.truth)))
    tested = _studies(*examples.by_fold(tests, outputs("test")))
    scored = [scored_training_rows(split, options.seed) for split in splits]
    trained = _studies(*examples.by_fold(scored, outputs("training")))
    sizes = [len(split.training) for split in splits]
    reports = [
        with_refits(report_on(context, table, roles), test, training, sizes, repeats)
        for context, test, training in zip(pooled, tested, trained, strict=True)
    ]
    if copies := copies_across(examples.X, examples.truth, splits):
        reports = [_with_copies(report, copies, max(sizes)) for report in reports]
    return pooled, list(map(examine, reports))


def _with_copies(report: ReportResult, copies: Repeats, training_rows: int) -> ReportResult:
    hygiene = replace(
        report.hygiene or SplitChecks(), training_rows=training_rows, on_both_sides=(copies,)
    )
    return replace(report, hygiene=hygiene)


def _studies(
    table: InputTable, roles: Roles, options: Options, notes: Sequence[Note] = ()
) -> list[Context]:
    sample = prepare(table, roles, options)
    return contexts(replace(sample, notes=(*notes, *sample.notes)), options)


def _notes(folds: int, times: Any, rows: int) -> list[Note]:
    """`times` is how often each row was held out, of those that ever were."""
    notes = [f"Cross-validated on {folds:,} folds: no row was predicted by a model trained on it."]
    if times.max() > 1:
        notes.append("A row held out more than once counts once, with its first prediction.")
    if len(times) < rows:
        notes.append(f"No fold held out {plural(rows - len(times), 'row')}, so they are left out.")
    return [Note("cross-validated", text) for text in notes]
