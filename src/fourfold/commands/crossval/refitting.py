"""Fit a fresh copy of an estimator on each fold."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.commands.compare.models import MOST_MODELS
from fourfold.commands.crossval.fitting import FoldData
from fourfold.commands.crossval.prefit import refuse_frozen, refuse_warm_start
from fourfold.commands.crossval.splits import Split
from fourfold.engine.rows import Array
from fourfold.errors import InputError
from fourfold.report.estimators import Answers, answers_of, check_methods, name_of, settings_of

# The training score needs no more rows than this, and a slow model should not pay for them.
MOST_SCORED_TRAINING_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Refit:
    """One estimator's outputs on one fold: for its test rows, and for its training rows."""

    test: Answers
    training: Answers


def named_estimators(given: Any) -> dict[str, Any]:
    """The estimators by unique name, from one estimator, a list of them, or a mapping."""
    if isinstance(given, Mapping):
        names, estimators = [str(name) for name in given], list(given.values())
    else:
        estimators = list(given) if isinstance(given, list | tuple) else [given]
        names = list(map(name_of, estimators))
    if not 1 <= len(estimators) <= MOST_MODELS:
        raise InputError(f"Give 1 to {MOST_MODELS} estimators, not {len(estimators):,}.")
    for estimator in estimators:
        check_methods(estimator, "fit", "predict")
    return {
        f"{name} ({place})" if names.count(name) > 1 else name: estimator
        for place, (name, estimator) in enumerate(zip(names, estimators, strict=True), start=1)
    }


def scored_training_rows(split: Split, seed: int) -> Array:
    """The training rows on which a fold is also scored: all of them, or a seeded sample."""
    if len(split.training) <= MOST_SCORED_TRAINING_ROWS:
        return split.training
    random = np.random.default_rng(seed)
    return np.sort(random.choice(split.training, MOST_SCORED_TRAINING_ROWS, replace=False))


def refit_all(
    estimators: Mapping[str, Any],
    X: Any,
    truth: Array,
    splits: Sequence[Split],
    *,
    groups: Array | None,
    classes: Sequence[Any] | None,
    seed: int,
    n_jobs: int | None,
) -> Iterator[Refit]:
    """Fit and test every estimator on every fold. Yields each estimator's folds in turn."""
    from sklearn.utils.parallel import Parallel, delayed

    folds = [FoldData(X, truth, groups, split) for split in splits]
    for name, estimator in estimators.items():
        with _reporting_failure(f"{name} on fold 1"):
            fresh = _fresh(estimator, seed)
            refuse_frozen(name, fresh)
            refuse_warm_start(name, fresh, folds[0])
    yield from Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(_refit)(estimator, fold, classes, seed, f"{name} on fold {number}")
        for name, estimator in estimators.items()
        for number, fold in enumerate(folds, start=1)
    )


def _refit(
    estimator: Any, fold: FoldData, classes: Sequence[Any] | None, seed: int, what: str
) -> Refit:
    with _reporting_failure(what):
        model = _fresh(estimator, seed)
        fold.fit(model)
        parts = fold.split.test, scored_training_rows(fold.split, seed)
        return Refit(*(answers_of(model, fold.inputs(model, rows), classes) for rows in parts))


@contextmanager
def _reporting_failure(what: str) -> Iterator[None]:
    """Turn any error that the user's estimator raises into an InputError."""
    from sklearn.exceptions import NotFittedError

    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Could not fit and test {what}.",
            found=f"{type(error).__name__}: {error}",
            fix="have its fit() train every part, since a prefit or frozen one is not kept."
            if isinstance(error, NotFittedError)
            else "check that the estimator fits X and y by itself, and that every fold's training "
            "rows are enough for it.",
        ) from error


def _fresh(estimator: Any, seed: int) -> Any:
    """An unfitted copy, seeded wherever the user left its randomness open."""
    from sklearn.base import clone

    model = clone(estimator, safe=False)
    settings = settings_of(model)
    unset = [key for key in settings if key.endswith("random_state") and settings[key] is None]
    if unset:
        model.set_params(**{key: (seed + place) % 2**32 for place, key in enumerate(unset)})
    return model
