"""The confusion matrix, and the metrics that sum it up in one number."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fourfold.engine.counts import ClassCounts, Counts
from fourfold.engine.rows import Array, Rows
from fourfold.measures.catalog import counts
from fourfold.metrics.kernels.confusion import against_the_rest, class_counts, confusion
from fourfold.metrics.kernels.partial import ordinal_kappa
from fourfold.metrics.kernels.totals import totals
from fourfold.metrics.undefined import explain_classes, explained, warn
from fourfold.metrics.validation import targets
from fourfold.metrics.validation.arrays import check_choice, check_number
from fourfold.stats.arithmetic import ratio

_AXES = {"true": 1, "pred": 0, "all": None}


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: str | None = None,
) -> Array:
    """The confusion matrix: how many rows of each true class were given each predicted class.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    sample_weight
        A weight for each row.
    normalize
        Divides by the total of each row ("true"), each column ("pred") or "all".

    Returns
    -------
    numpy.ndarray
        Rows are true classes and columns predicted ones, sorted or in the order of `labels`.

    Examples
    --------
    >>> from fourfold.metrics import confusion_matrix
    >>> confusion_matrix([0, 1, 1, 1, 1], [0, 1, 1, 0, 0]).tolist()
    [[1, 0], [2, 2]]
    """
    check_choice("normalize", normalize, (None, *_AXES))
    table = _table(targets.paired(y_true, y_pred, sample_weight), labels)
    if labels is None and len(table) == 1:
        warn("The data holds a single class. Pass labels to get the full matrix.", UserWarning)
    if normalize is None:
        whole = sample_weight is not None and np.asarray(sample_weight).dtype.kind in "biu"
        return table.astype(np.int64) if whole else table
    whole_of = table.sum(axis=_AXES[normalize], keepdims=True)
    if not whole_of.all():
        warn("Some shares in the confusion matrix are undefined (NaN): their class has no rows.")
    shares: Array = ratio(table, whole_of)
    return shares


def _table(rows: targets.Paired, labels: ArrayLike | None) -> Array:
    wanted = rows.labels if labels is None else targets.declared(labels, rows.labels)
    targets.check_matrix_size(len(wanted))
    if labels is not None:
        targets.check_in_truth(wanted, rows)
    if wanted == rows.labels:
        return confusion(rows.truth, rows.prediction, len(wanted), rows.weight)
    if len(rows.labels) <= 2 * len(wanted):
        table = confusion(rows.truth, rows.prediction, len(rows.labels), rows.weight)
        places = targets.places_of(wanted, rows.labels)
        seen = places < len(table)
        picked: Array = table.take(places, 0, mode="clip").take(places, 1, mode="clip")
        picked *= seen[:, None] & seen
        return picked
    # A few classes out of many: pool the others first, or their table could be huge.
    pooled = targets.places_of(rows.labels, wanted).astype(np.uint16)
    truth, prediction = pooled.take(rows.truth), pooled.take(rows.prediction)
    narrow = np.min_scalar_type(len(wanted))
    table = confusion(truth.astype(narrow), prediction.astype(narrow), len(wanted) + 1, rows.weight)
    return table[:-1, :-1].copy()


def _each_class(rows: targets.Paired) -> ClassCounts:
    margins = class_counts(rows.truth, rows.prediction, len(rows.labels), rows.weight)
    return against_the_rest(margins)


def _right(rows: Rows) -> Mapping[str, Array]:
    return {"right": rows["truth"] == rows["prediction"]}


def accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Accuracy: the share of rows that the model got right.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    normalize
        If false, their number is given.
    sample_weight
        A weight for each row.

    Returns
    -------
    float
        From 0 to 1, or that number.

    Examples
    --------
    >>> from fourfold.metrics import accuracy_score
    >>> accuracy_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0])
    0.6
    """
    truth, prediction, weight = targets.comparable(y_true, y_pred, sample_weight)
    sums = totals(_right, {"truth": truth, "prediction": prediction}, weight)
    if not normalize:
        return sums["right"]
    wrong = max(sums["weight"] - sums["right"], 0.0)
    return float(counts.accuracy(Counts(sums["right"], 0.0, wrong, 0.0)))


def balanced_accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    adjusted: bool = False,
) -> float:
    """Balanced accuracy: the mean recall of the classes in the truth.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    sample_weight
        A weight for each row.
    adjusted
        If true, it is rescaled so that chance scores 0.

    Returns
    -------
    float
        At most 1. NaN if the truth has only one class.

    Examples
    --------
    >>> from fourfold.metrics import balanced_accuracy_score
    >>> balanced_accuracy_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0])
    0.75
    """
    rows = targets.paired(y_true, y_pred, sample_weight)
    each = _each_class(rows)
    classes = int(np.count_nonzero(each.positives))
    if classes < 2:
        return explained(counts.balanced_accuracy, np.nan)
    recalls = counts.recall(each)
    if classes < len(recalls):
        explain_classes(counts.recall, recalls, rows.labels, averaged=True)
        recalls = recalls[each.positives > 0]
    score = float(np.add.reduce(recalls)) / classes
    return (score - 1 / classes) / (1 - 1 / classes) if adjusted else score


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Matthews correlation coefficient: the correlation between truth and prediction.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    sample_weight
        A weight for each row.

    Returns
    -------
    float
        From -1 to 1. NaN if either holds only one class.

    Examples
    --------
    >>> from fourfold.metrics import matthews_corrcoef
    >>> round(matthews_corrcoef([0, 1, 1, 1, 1], [0, 1, 1, 0, 0]), 3)
    0.408
    """
    rows = targets.paired(y_true, y_pred, sample_weight)
    return explained(counts.mcc, counts.mcc(_each_class(rows)))


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: str | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: Any = np.nan,
) -> float:
    """Cohen's kappa: agreement between two labellings, beyond chance.

    Parameters
    ----------
    y1
        One labeller's label for each row.
    y2
        The other's.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    weights
        "linear" or "quadratic" gives near misses part credit.
    sample_weight
        A weight for each row.
    replace_undefined_by
        The value to use where there is none.

    Returns
    -------
    float
        1 for full agreement, and 0 for that of chance.

    Examples
    --------
    >>> from fourfold.metrics import cohen_kappa_score
    >>> round(cohen_kappa_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0]), 3)
    0.286
    """
    check_choice("weights", weights, (None, "linear", "quadratic"))
    if replace_undefined_by == replace_undefined_by:
        check_number("replace_undefined_by", replace_undefined_by, -1, 1)
    rows = targets.paired(y1, y2, sample_weight, names=("y1", "y2"))
    if weights:
        kappa = ordinal_kappa(_table(rows, labels), 1 if weights == "linear" else 2)
    elif labels is None:
        kappa = counts.kappa(_each_class(rows))
    else:
        table = _table(rows, labels)
        margins = np.array([table.diagonal(), table.sum(axis=1), table.sum(axis=0)])
        kappa = counts.kappa(against_the_rest(margins))
    return explained(counts.kappa, kappa if kappa == kappa else replace_undefined_by)
