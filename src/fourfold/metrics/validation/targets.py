"""Which labels `fourfold.metrics` is to measure, which is positive, and which column is whose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few
from fourfold.metrics.validation.arrays import as_array, as_weights, check_same_rows
from fourfold.metrics.validation.coding import Coded, code_labels

MOST_IN_A_MATRIX = 25_000
"""Classes in a confusion matrix, which then takes 5 GB."""

_WORDS = (("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"), ("0", "1"), ("-1", "1"))


@dataclass(frozen=True, eq=False)
class Paired:
    """True and predicted codes, into one ascending list of labels."""

    truth: Array
    prediction: Array
    labels: Sequence[Any]
    weight: Array | None


def paired(
    y_true: Any, y_pred: Any, sample_weight: Any, names: tuple[str, str] = ("y_true", "y_pred")
) -> Paired:
    check_same_rows({names[0]: y_true, names[1]: y_pred, "sample_weight": sample_weight})
    truth, prediction = code_labels(y_true, names[0]), code_labels(y_pred, names[1])
    if truth.labels != prediction.labels:
        _check_same_kind(truth.labels, names[0], prediction.labels, names[1])
        labels = sorted({*truth.labels, *prediction.labels})
        if type(truth.labels[0]) is not type(prediction.labels[0]):
            labels = np.array(labels).tolist()  # True beside 2 is 1
        truth, prediction = truth.recoded(labels), prediction.recoded(labels)
    return Paired(truth.codes, prediction.codes, truth.labels, as_weights(sample_weight))


def comparable(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[Array, Array, Array | None]:
    """Two arrays that are equal where the labels are. Most arrays need no coding for that."""
    if type(y_true) is type(y_pred) is np.ndarray and y_true.ndim == y_pred.ndim == 1:
        kinds = y_true.dtype.kind + y_pred.dtype.kind
        if kinds == "UU" or not kinds.strip("biu"):
            check_same_rows({"y_true": y_true, "y_pred": y_pred, "sample_weight": sample_weight})
            return y_true, y_pred, as_weights(sample_weight)
    rows = paired(y_true, y_pred, sample_weight)
    return rows.truth, rows.prediction, rows.weight


def _check_same_kind(first: Sequence[Any], name: str, second: Sequence[Any], other: str) -> None:
    if any(isinstance(first[0], text) != isinstance(second[0], text) for text in (str, bytes)):
        raise InputError(
            f"{name} and {other} hold different kinds of label.",
            found=f"{first_few(first)} against {first_few(second)}",
            fix="use numbers in both, or text in both.",
        )


def declared(labels: Any, seen: Sequence[Any]) -> list[Any]:
    """The `labels` argument, in the order given."""
    coded = code_labels(labels, "labels") if np.size(labels) else None
    if coded is None or len(coded.labels) < len(coded.codes):
        raise InputError(
            "labels must name one or more classes, each once.",
            found=first_few(as_array(labels, "labels").tolist()) or "none",
            fix="list each class once, or leave labels out.",
        )
    _check_same_kind(seen, "The data", coded.labels, "labels")
    return [coded.labels[code] for code in coded.codes.tolist()]


def places_of(labels: Sequence[Any], seen: Sequence[Any]) -> Array:
    """Where each label is among those seen; one past the end if it is not."""
    places = {label: place for place, label in enumerate(seen)}
    return np.array([places.get(label, len(seen)) for label in labels])


def check_matrix_size(classes: int) -> None:
    if classes > MOST_IN_A_MATRIX:
        raise InputError(
            f"A confusion matrix holds at most {MOST_IN_A_MATRIX:,} classes.",
            found=f"{classes:,}",
            fix="check that these are labels and not ids, or use precision_recall_fscore_support.",
        )


def check_in_truth(labels: Sequence[Any], rows: Paired) -> None:
    wanted = np.zeros(len(rows.labels) + 1, dtype=bool)
    wanted[places_of(labels, rows.labels)] = True
    if not wanted[rows.truth[0]] and not wanted.take(rows.truth).any():
        raise InputError(
            "None of labels occurs in the truth.",
            found=first_few(labels),
            fix="name at least one class that does.",
        )


def check_two_classes(labels: Sequence[Any], fix: str) -> None:
    if len(labels) > 2:
        raise InputError(
            f"The data has {len(labels):,} classes where two are expected.",
            found=first_few(labels),
            fix=fix,
        )


def check_positive(pos_label: Any, labels: Sequence[Any]) -> None:
    """With a single class in the data, the positive one may be absent."""
    could_be = len(labels) == 1 and isinstance(pos_label, str) == isinstance(labels[0], str)
    if pos_label is None or not np.isscalar(pos_label) or not (could_be or pos_label in labels):
        raise InputError(
            f"pos_label={pos_label!r} is not a valid label.",
            found=f"the labels {first_few(labels)}",
            fix="name the positive class with pos_label.",
        )


def positive_rows(truth: Coded, pos_label: Any, labels: Any = None, greater: bool = False) -> Array:
    """The rows of the class that one column of scores is for.

    Unless it is named, that is the second of `labels`, or the second of a conventional pair such
    as 0/1 or no/yes, or, if `greater` allows, the greater of two numbers.
    """
    classes = truth.labels
    if labels is not None:
        classes = by_column(truth, 2, labels).labels
        pos_label = classes[1] if pos_label is None else pos_label
    if pos_label is not None:
        check_positive(pos_label, classes)
        return truth.rows_of(pos_label)
    is_text = isinstance(classes[0], str)
    spelled = tuple(label.casefold() for label in classes) if is_text else tuple(classes)
    for pair in _WORDS if is_text else ((0, 1), (-1, 1)):
        if spelled in (pair, pair[1:]):
            return truth.rows_of(classes[-1])
        if spelled == pair[:1]:
            return truth.rows_of(None)
    if greater and len(classes) == 2 and not isinstance(classes[0], str | bytes):
        return truth.rows_of(classes[1])
    raise InputError(
        "It is not clear which class the scores are for.",
        found=f"the labels {first_few(classes)}",
        fix=f"name it, as in pos_label={classes[-1]!r}; in a scorer, give that to make_scorer.",
    )


def by_column(truth: Coded, columns: int, labels: Any) -> Coded:
    """Coded by column of the scores: in the order of `labels`, else sorted like predict_proba."""
    classes = truth.labels if labels is None else declared(labels, truth.labels)
    if unknown := set(truth.labels) - set(classes):
        raise InputError(
            "y_true holds classes that are not in labels.",
            found=first_few(sorted(unknown)),
            fix="list every class in labels, in the order of the score columns.",
        )
    if len(classes) != columns:
        raise InputError(
            f"The scores are for {columns:,} classes, but "
            f"{'y_true' if labels is None else 'labels'} has {len(classes):,}.",
            found=first_few(classes),
            fix="pass a column for each class, and name them in order: labels=model.classes_.",
        )
    return truth.recoded(classes)
