"""ROC-AUC and average precision, for two classes or many."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Steps
from fourfold.measures.catalog import counts
from fourfold.measures.catalog.ranking import average_precision, roc_auc
from fourfold.measures.spec import MetricSpec
from fourfold.metrics.kernels.partial import partial_roc_auc
from fourfold.metrics.kernels.steps import steps_of
from fourfold.metrics.undefined import explain_classes, explained
from fourfold.metrics.validation import scored
from fourfold.metrics.validation.arrays import check_choice, check_number
from fourfold.metrics.validation.coding import Coded

_AVERAGES = ("macro", "weighted", "micro", None)


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> Any:
    """The area under the ROC curve: the chance that a positive scores above a negative.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_score
        The positive class's score for each row, or a column for each class.
    average
        For many classes: "macro", "weighted" or "micro"; None for each class.
    sample_weight
        A weight for each row.
    max_fpr
        Measure only up to this false-alarm rate, as the standardised partial area.
    multi_class
        With a column for each class, "ovr" (one against the rest) or "ovo" (each pair).
    labels
        The class of each column of `y_score`, in order.
    pos_label
        The positive class. Text labels other than no/yes and false/true need it.

    Returns
    -------
    float or numpy.ndarray
        NaN if the truth has only one class. One value for each class if `average` is None.

    Examples
    --------
    >>> from fourfold.metrics import roc_auc_score
    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.7])
    0.75
    """
    check_choice("average", average, (*_AVERAGES, "samples"))
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    formula: Callable[[Steps], Values] = roc_auc
    if max_fpr is not None and max_fpr != 1:
        check_number("max_fpr", max_fpr, 1e-300, 1)
        formula = partial(partial_roc_auc, limit=max_fpr)
    rows = scored.ranked(y_true, y_score, sample_weight)
    if rows.scores.ndim == 1:
        if len(rows.truth.labels) == 1:
            return explained(roc_auc, np.nan)
        positives = rows.positives(pos_label, labels, greater=True)
        return explained(roc_auc, formula(steps_of(rows.scores, positives, rows.weight)))
    check_choice("with more than two classes, multi_class", multi_class, ("ovr", "ovo"))
    check_choice("with more than two classes, max_fpr", max_fpr, (None, 1))
    scored.check_class_probabilities(rows)
    if multi_class == "ovo":
        return _one_against_one(rows, rows.by_column(labels), average)
    return _one_against_the_rest(roc_auc, rows, rows.by_column(labels), average)


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> Any:
    """Average precision (PR-AUC): the mean precision at each positive's score.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_score
        The positive class's score for each row, or a column for each class.
    average
        For many classes: "macro", "weighted" or "micro"; None for each class.
    pos_label
        The positive class.
    sample_weight
        A weight for each row.
    labels
        The class of each column of `y_score`, in order.

    Returns
    -------
    float or numpy.ndarray
        NaN if there are no positives. One value for each class if `average` is None.

    Examples
    --------
    >>> from fourfold.metrics import average_precision_score
    >>> round(average_precision_score([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.7]), 3)
    0.833
    """
    check_choice("average", average, (*_AVERAGES, "samples"))
    rows = scored.ranked(y_true, y_score, sample_weight)
    if rows.scores.ndim == 1:
        steps = steps_of(rows.scores, rows.positives(pos_label, labels), rows.weight)
        return explained(average_precision, average_precision(steps))
    check_choice("with more than two classes, pos_label", pos_label, (1,))
    return _one_against_the_rest(average_precision, rows, rows.by_column(labels), average)


def _one_against_the_rest(
    metric: MetricSpec, rows: scored.Scored, truth: Coded, average: str | None
) -> Any:
    check_choice("with more than two classes, average", average, _AVERAGES)
    classes = len(truth.labels)
    if average == "micro":
        own = truth.codes[:, None] == np.arange(classes)
        weight = None if rows.weight is None else rows.weight.repeat(classes)
        return explained(metric, metric(steps_of(rows.scores.ravel(), own.ravel(), weight)))
    values, support = np.empty(classes), np.empty(classes)
    for code in range(classes):
        column = np.ascontiguousarray(rows.scores[:, code])
        steps = steps_of(column, truth.codes == code, rows.weight)
        values[code], support[code] = metric(steps), steps.positives
    explain_classes(metric, values, truth.labels, averaged=average is not None)
    if average is None:
        return values
    return float(counts.average(values, support if average == "weighted" else 1.0))


def _one_against_one(rows: scored.Scored, truth: Coded, average: str | None) -> float:
    """The mean over pairs of classes, each judged by both of its columns (Hand and Till)."""
    scored.check_one_against_one(rows, average)
    sizes = np.bincount(truth.codes, minlength=len(truth.labels))
    groups = np.split(rows.scores[truth.codes.argsort(kind="stable")], sizes.cumsum()[:-1])

    def against(own: int, other: int) -> Values:
        scores = np.concatenate([groups[own][:, own], groups[other][:, own]])
        return roc_auc(steps_of(scores, np.arange(len(scores)) < sizes[own]))

    pairs = list(combinations(np.flatnonzero(sizes).tolist(), 2))
    if not pairs:
        return explained(roc_auc, np.nan)
    explain_classes(roc_auc, np.where(sizes > 0, 0.0, np.nan), truth.labels, averaged=True)
    values = np.array([against(first, second) + against(second, first) for first, second in pairs])
    support = sizes[np.array(pairs)].sum(axis=1) if average == "weighted" else 1.0
    return float(counts.average(values / 2, support))
