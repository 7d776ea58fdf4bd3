"""Ask a fitted scikit-learn-style model for its predictions. scikit-learn itself is not needed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from inspect import getclosurevars
from numbers import Number
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few
from fourfold.spec.options import Options
from fourfold.spec.roles import Outputs
from fourfold.tasks.registry import task_of_estimator

# Labels may differ from the highest score on this many rows just through tied votes.
_TIED_VOTES = 2


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model said of some rows."""

    predictions: Array
    scores: Array | None = None
    """One column for each class."""
    probabilities: bool = False

    @classmethod
    def stacked(cls, parts: Sequence["Answers"]) -> "Answers":
        scores = [part.scores for part in parts if part.scores is not None]
        return cls(
            np.concatenate([part.predictions for part in parts]),
            np.concatenate(scores) if len(scores) == len(parts) else None,
            all(part.probabilities for part in parts),
        )

    def take(self, rows: Array) -> "Answers":
        scores = None if self.scores is None else self.scores[rows]
        return replace(self, predictions=self.predictions[rows], scores=scores)

    def outputs(self, name: str, classes: Sequence[Any] | None, cut: bool) -> Outputs:
        """These answers as a model's outputs.

        Its own labels count, unless there is a `cut` or they are just the cut at 0.5.
        """
        scores = self.scores
        if scores is not None and classes is not None and len(classes) == 2:
            second = self.predictions == classes[1]
            plain = np.array_equal(second, scores[:, 1] >= 0.5) and not (scores == 0.5).any()
            cut = cut or (self.probabilities and plain)
        return Outputs(name, scores, None if cut and scores is not None else self.predictions)


def predict(model: Any, X: Any, outputs: Outputs, options: Options) -> tuple[Outputs, Options]:
    """The model's outputs on X, and the options with the task and the classes that it implies."""
    if model is None or X is None:
        raise InputError("model= and X= go together.", fix="pass the fitted model and its inputs.")
    if any(given is not None for given in (outputs.score, outputs.prediction, outputs.grade)):
        raise InputError(
            "Both a model and its predictions were given.",
            fix="pass either model= with X=, or score= or prediction=.",
        )
    check_methods(model, "predict")
    given = getattr(model, "classes_", None) if options.classes is None else options.classes
    classes = None if given is None else _listed(given)
    try:
        answers = answers_of(model, X, classes)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name_of(model)} could not predict from X.",
            found=f"{type(error).__name__}: {error}",
            fix="pass a fitted model, and X with the columns that it was fitted on.",
        ) from error
    count = None if classes is None else len(classes)
    task = options.task or task_of_estimator(count, estimator_type(model) == "regressor")
    outputs = answers.outputs(name_of(model), classes, options.threshold is not None)
    options = replace(options, task=task, classes=None if classes is None else tuple(classes))
    return _indexed(outputs, X.index, classes) if hasattr(X, "iloc") else outputs, options


def _indexed(outputs: Outputs, index: Any, classes: Sequence[Any] | None) -> Outputs:
    """The outputs with X's pandas index, so a truth in another order is refused, not mispaired."""
    import pandas as pd

    if outputs.prediction is not None:
        return replace(outputs, prediction=pd.Series(outputs.prediction, index))
    return replace(outputs, score=pd.DataFrame(outputs.score, index, classes))


def answers_of(model: Any, X: Any, classes: Sequence[Any] | None) -> Answers:
    """A model's labels and scores on X.

    The scores come in the order of `classes`, which may hold some that it never saw.
    """
    predictions = np.asarray(model.predict(X))
    if predictions.shape[1:] not in ((), (1,)):
        raise InputError(
            f"{name_of(model)} predicts several values for each row.",
            fix="evaluate one output at a time, passing its column as prediction= or score=.",
        )
    probabilities = hasattr(model, "predict_proba")
    known = getattr(model, "classes_", classes)
    if not scoring(model) or (known is None and not probabilities):  # such as an outlier detector
        return Answers(predictions.ravel())
    scores = np.asarray(model.predict_proba(X) if probabilities else model.decision_function(X))
    if known is not None and len(known) == 1:  # it saw one class, and scores only that
        if classes is None or len(classes) == 1:
            return Answers(predictions.ravel())
    elif scores.shape[1:] in ((), (1,)):
        scores = scores.ravel()
        scores = np.column_stack([1 - scores if probabilities else -scores, scores])
    elif not probabilities and _one_versus_one(model, scores, predictions.ravel(), _listed(known)):
        return Answers(predictions.ravel())
    if known is not None and classes is not None:
        scores = _in_order(scores, _listed(known), classes, probabilities)
    return Answers(predictions.ravel(), scores, probabilities)


def _in_order(scores: Array, known: list[Any], classes: Sequence[Any], chances: bool) -> Array:
    """A column of scores for each of `classes`. An unseen one has no chance, or the least score."""
    places = {label: place for place, label in enumerate(classes)}
    if strays := [label for label in known if label not in places]:
        raise InputError(
            "The model knows classes that are not among the classes given.",
            found=first_few(strays),
            fix="leave classes= out, or list every class.",
        )
    if known == list(classes):
        return scores
    lowest = 0 if chances else scores.min() - 1
    ordered = np.full((len(scores), len(classes)), lowest, dtype=scores.dtype)
    ordered[:, [places[label] for label in known]] = scores
    return ordered


def scoring(model: Any) -> bool:
    """Whether it gives scores as well as labels."""
    return hasattr(model, "predict_proba") or hasattr(model, "decision_function")


def _one_versus_one(model: Any, margins: Array, predictions: Array, known: list[Any]) -> bool:
    """Whether the margins are those of each pair of classes, not a score for each class.

    Three classes have three pairs, so there the model's labels tell: they follow either the
    highest column or the pairs' votes. Where the rows are too few for that, its settings do.
    """
    if margins.shape[1] != len(known):
        return True
    if len(known) != 3:
        return False
    winners = np.where(margins > 0, [0, 0, 1], [1, 2, 2])
    votes = (winners[:, :, None] == np.arange(3)).sum(1)
    by_votes, by_highest = (
        np.count_nonzero(np.asarray(known)[each.argmax(1)] == predictions)
        for each in (votes, margins)
    )
    if not 0 <= by_votes - by_highest <= _TIED_VOTES:
        return bool(by_votes > by_highest)
    return any(getattr(part, "decision_function_shape", "") == "ovo" for part in parts_of(model))


def parts_of(model: Any, entered: Callable[[Any], bool] | None = None) -> Iterator[Any]:
    """The model, and all that it holds at any depth; with `entered`, only within those parts."""
    waiting, seen = [model], {}
    while waiting:
        yield (part := waiting.pop())
        if id(part) not in seen and (entered is None or entered(part)):
            seen[id(part)] = part
            waiting += _contents(part)


def _contents(part: Any) -> list[Any]:
    if part is None or isinstance(part, np.ndarray | np.generic | str | Number | type | ModuleType):
        return []
    if isinstance(part, MethodType):
        return [part.__self__]
    if isinstance(part, FunctionType):
        with suppress(ValueError):  # a cell of its closure may be empty
            used = getclosurevars(part)
            named = (*used.nonlocals.values(), *used.globals.values())
            return [value for value in named if hasattr(value, "fit")]
    if isinstance(part, dict | list | tuple):
        return list(part.values() if isinstance(part, dict) else part)
    with suppress(TypeError):  # a compiled type shows its contents only for pickling, if at all
        return list(vars(part).values()) if hasattr(part, "__dict__") else [part.__getstate__()]
    return []


def estimator_type(model: Any) -> str | None:
    """Such as `classifier` or `regressor`, where the model says."""
    try:
        return str(model.__sklearn_tags__().estimator_type)
    except AttributeError:
        return getattr(model, "_estimator_type", None)


def settings_of(model: Any) -> dict[str, Any]:
    """The parameters that can be set, at every depth."""
    return (
        dict(model.get_params())
        if hasattr(model, "set_params") and hasattr(model, "get_params")
        else {}
    )


def name_of(model: Any) -> str:
    """The class name of the estimator that predicts, inside any pipeline or search."""
    return type(_last_step(model)).__name__


def check_methods(model: Any, *methods: str) -> None:
    """Refuse what is no predictive model with these methods.

    Its class is asked too, as a wrapper, such as a stack, may offer one only once it is fitted.
    """
    if isinstance(model, type):
        raise InputError(
            f"{model.__name__} is a class, not a model.", fix=f"pass {model.__name__}()."
        )
    if not all(hasattr(model, method) or hasattr(type(model), method) for method in methods):
        raise InputError(
            f"A model needs {' and '.join(f'{name}()' for name in methods)}, which this "
            f"{type(model).__name__} lacks.",
            fix="pass a scikit-learn-style estimator, and fit it first if it is for evaluate.",
        )
    if estimator_type(model) in ("clusterer", "density_estimator", "DensityEstimator"):
        raise InputError(
            f"{name_of(model)} predicts clusters, whose numbers are arbitrary, not classes.",
            fix="give each cluster a class, and pass those to evaluate as prediction=.",
        )


def _last_step(model: Any) -> Any:
    model = getattr(model, "best_estimator_", model)
    steps = getattr(model, "steps", None)
    return _last_step(steps[-1][1]) if isinstance(steps, list) and steps else model


def _listed(classes: Any) -> list[Any]:
    return list(classes.tolist() if isinstance(classes, np.ndarray) else classes)
