"""Fit a fresh copy of an estimator on each fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.contenders import MOST_MODELS
from fourfold.inputs.estimators import Answers, answers_of, check_methods, name_of
from fourfold.inputs.folding import Split
from fourfold.tally.rows import Array

# The training score needs no more rows than this, and a slow model should not pay for them.
MOST_SCORED_TRAINING_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Refit:
    """What one estimator said on one fold."""

    test: Answers
    training: Answers


def named_estimators(given: Any) -> dict[str, Any]:
    """One estimator, a list of them, or a mapping from names to them."""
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
    if len(split.training) <= MOST_SCORED_TRAINING_ROWS:
        return split.training
    random = np.random.default_rng(seed)
    return np.sort(random.choice(split.training, MOST_SCORED_TRAINING_ROWS, replace=False))


def take(values: Any, rows: Array) -> Any:
    """Those rows of an array, a list, a sparse matrix, a series or a dataframe."""
    from sklearn.utils import _safe_indexing

    return _safe_indexing(values, rows)


def refit_all(
    estimators: Mapping[str, Any],
    X: Any,
    truth: Array,
    splits: Sequence[Split],
    *,
    classes: Sequence[Any] | None,
    seed: int,
    n_jobs: int | None,
) -> Iterator[Refit]:
    """Each estimator's folds in turn, as they finish."""
    from sklearn.utils.parallel import Parallel, delayed

    yield from Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(_refit)(estimator, X, truth, split, classes, seed, f"{name} on fold {number}")
        for name, estimator in estimators.items()
        for number, split in enumerate(splits, start=1)
    )


def _refit(
    estimator: Any,
    X: Any,
    truth: Array,
    split: Split,
    classes: Sequence[Any] | None,
    seed: int,
    what: str,
) -> Refit:
    def inputs(rows: Array) -> Any:
        """A precomputed kernel or distance has a column for each training row."""
        chosen = take(X, rows)
        return chosen[:, split.training] if _pairwise(estimator) else chosen

    try:
        model = _fresh(estimator, seed)
        model.fit(inputs(split.training), truth[split.training])
        parts = split.test, scored_training_rows(split, seed)
        return Refit(*(answers_of(model, inputs(rows), classes) for rows in parts))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Could not fit and test {what}.",
            found=f"{type(error).__name__}: {error}",
            fix="check that the estimator fits X and y by itself, and that every fold's training "
            "rows are enough for it.",
        ) from error


def _fresh(estimator: Any, seed: int) -> Any:
    """An unfitted copy, seeded wherever the user left its randomness open."""
    from sklearn.base import clone

    model = clone(estimator, safe=False)
    settings = model.get_params() if hasattr(model, "get_params") else {}
    unset = [key for key in settings if key.endswith("random_state") and settings[key] is None]
    if unset:
        model.set_params(**{key: (seed + place) % 2**32 for place, key in enumerate(unset)})
    return model


def _pairwise(estimator: Any) -> bool:
    try:
        return bool(estimator.__sklearn_tags__().input_tags.pairwise)
    except AttributeError:
        return False
