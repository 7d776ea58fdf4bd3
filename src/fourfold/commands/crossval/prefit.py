"""Refuse to cross-validate a model that brings what it has learned into every fold.

It may have been fitted on the rows that a fold holds out, and nothing in it says which rows it saw.
A frozen transformer that needs no truth, such as an embedding, cannot leak the truth, and may stay.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from fourfold.commands.crossval.fitting import FoldData
from fourfold.commands.crossval.splits import Split
from fourfold.errors import InputError
from fourfold.report.estimators import estimator_type, parts_of

_LEAST_CORRELATION = 0.1

_UNFITTED = (
    "pass it unfitted, with a fit() that starts afresh. If it was fitted on other rows, test it "
    "with evaluate(model=, X=), or add its output to X as a column."
)


def refuse_frozen(name: str, fresh: Any) -> None:
    """Refuse a frozen or prefit part, as far as can be told without fitting. `fresh` is a clone."""
    from sklearn.base import clone

    for part in parts_of(fresh):
        settings = getattr(part, "__dict__", {}) if hasattr(part, "fit") else {}
        cv = settings.get("cv")
        if settings.get("prefit") is True or (isinstance(cv, str) and cv == "prefit"):
            _refuse(name, f"{type(part).__name__} is set to use a prefit (frozen) model")
    for kept in _kept_by_cloning(fresh):
        if hasattr(kept, "get_params") and clone(kept) is kept:
            for part in filter(_supervised, list(parts_of(kept))[1:] or [kept]):
                _refuse(name, f"its frozen {type(part).__name__} cannot be refitted")


def refuse_warm_start(name: str, fresh: Any, fold: FoldData) -> None:
    """Refuse a model whose `fit` keeps some of what it had learned.

    A model that is not scikit-learn's can only be copied as it is. If it comes fitted, a trial on a
    false truth must show that fitting replaces all that it knew.
    """
    every = np.arange(len(fold.truth))
    whole = replace(fold, split=Split(every, every))
    if not _comes_fitted(fresh, whole):
        return
    misled, informed = deepcopy(fresh), deepcopy(fresh)
    before = [(part, _state(part)) for part in _fitted_parts(misled)]
    for part, _ in before:
        if getattr(part, "warm_start", False):
            _refuse(name, f"its prefit {type(part).__name__} has warm_start, so it stays frozen")
    values, codes = np.unique(fold.truth, return_inverse=True)
    replace(whole, truth=np.random.default_rng(0).permutation(values[::-1][codes])).fit(misled)
    remaining = {id(part): part for part in parts_of(misled)}
    for part, state in before:
        if id(part) in remaining and _state(part) == state:
            _refuse(name, f"its prefit {type(part).__name__} is frozen: fit() leaves it as it was")
    whole.fit(informed)
    states = []
    for model in (misled, informed):
        fold.fit(model)
        states.append([_state(kept, _not_scikit_learn) for kept in _kept_by_cloning(model)])
    if states[0] != states[1]:
        _refuse(name, "it is prefit, and fit() is not shown to undo that, as with a warm start")


def _comes_fitted(fresh: Any, whole: FoldData) -> bool:
    """Whether a clone is already fitted.

    An object that follows no convention is fitted if its predictions already track the truth.
    """
    parts = _fitted_parts(fresh)
    if hasattr(fresh, "get_params"):
        return bool(parts)
    if any(hasattr(part, "get_params") for part in parts):
        return True
    try:
        predictions = np.ravel(deepcopy(fresh).predict(whole.inputs(fresh, whole.split.test)))
        ranks = [np.unique(each, return_inverse=True)[1] for each in (predictions, whole.truth)]
        correlation = np.min(np.corrcoef(np.stack(ranks))) if ranks[0].any() else 0
    except Exception:  # an unfitted object may fail in any way
        return False
    return bool(correlation > max(3 / math.sqrt(len(predictions)), _LEAST_CORRELATION))


def _refuse(name: str, why: str) -> NoReturn:
    raise InputError(
        f"{name} cannot be cross-validated: it is already fitted, perhaps on the rows held out.",
        found=why,
        fix=_UNFITTED,
    )


def _kept_by_cloning(value: Any) -> Iterator[Any]:
    """The parts of a clone that were copied whole or shared, not built anew from parameters."""
    from sklearn.base import BaseEstimator

    usual = BaseEstimator.__sklearn_clone__
    if isinstance(value, type):
        return
    if hasattr(value, "get_params") and getattr(type(value), "__sklearn_clone__", usual) is usual:
        value = value.get_params(deep=False)
    if type(value) in (dict, list, tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _kept_by_cloning(inner)
    else:
        yield value


def _fitted_parts(fresh: Any) -> list[Any]:
    parts = (part for kept in _kept_by_cloning(fresh) for part in parts_of(kept))
    return [part for part in parts if _supervised(part) and _fitted(part)]


def _supervised(part: Any) -> bool:
    """Whether fitting it uses the truth."""
    if not (hasattr(part, "fit") or hasattr(part, "predict")) or isinstance(part, type):
        return False
    if not hasattr(part, "__sklearn_tags__"):
        return hasattr(part, "predict")
    with suppress(AttributeError):
        if part.__sklearn_tags__().target_tags.required:
            return True
    return estimator_type(part) in ("classifier", "regressor") or hasattr(part, "score_func")


def _fitted(part: Any) -> bool:
    """Whether a part has been fitted.

    By scikit-learn's convention, a name that ends in an underscore; or else by holding data.
    """
    attributes = getattr(part, "__dict__", {})
    learned = (
        value for name, value in attributes.items() if name.endswith("_") and name != "classes_"
    )
    if any(map(_substantial, learned)):
        return True
    if hasattr(part, "get_params"):
        return bool(getattr(part, "__sklearn_is_fitted__", bool)())
    return any(_substantial(value) for value in parts_of(part) if isinstance(value, np.ndarray))


def _substantial(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return bool(np.count_nonzero(value))
    return bool(value) if isinstance(value, list | dict | int | float) else value is not None


def _not_scikit_learn(part: Any) -> bool:
    """Whether a part is not one of scikit-learn's.

    Its own estimators start afresh at each fit, though not always with the same result.
    """
    return not hasattr(part, "__sklearn_tags__")


def _state(model: Any, entered: Callable[[Any], bool] | None = None) -> str:
    """A digest of the numbers and text that a model holds."""
    from joblib import hash as digest

    plain = np.ndarray | np.generic | float | int | str | bytes | bytearray
    return str(digest([part for part in parts_of(model, entered) if isinstance(part, plain)]))
