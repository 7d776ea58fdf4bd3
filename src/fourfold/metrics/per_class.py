"""Precision, recall and the F-scores: of one class, of each, or averaged."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fourfold.engine.counts import ClassCounts
from fourfold.engine.rows import Array
from fourfold.measures.catalog import counts
from fourfold.measures.catalog.counts import average as mean_over_classes
from fourfold.measures.spec import MetricSpec
from fourfold.metrics.kernels.confusion import against_the_rest, class_counts
from fourfold.metrics.undefined import explain_classes, warn
from fourfold.metrics.validation import targets
from fourfold.metrics.validation.arrays import check_choice, check_number

_ADVICE = " Set zero_division to use a number instead."
_IN_AVERAGE = " In the average such a class counts as 0 if it has true rows; else it is left out."


@dataclass(frozen=True, eq=False)
class Chosen:
    """The classes that were asked for."""

    labels: Sequence[Any]
    each: ClassCounts
    support: Array

    @classmethod
    def of(cls, rows: targets.Paired, labels: Sequence[Any]) -> "Chosen":
        margins = class_counts(rows.truth, rows.prediction, len(rows.labels), rows.weight)
        if labels == rows.labels:
            return cls(labels, against_the_rest(margins), margins[1])
        padded = np.zeros((3, len(rows.labels) + 1), dtype=margins.dtype)
        padded[:, :-1] = margins
        picked = padded.take(targets.places_of(labels, rows.labels), axis=1)
        caught, support, flagged = picked.astype(float)
        total = float(np.add.reduce(margins[1]))
        return cls(labels, ClassCounts.from_margins(caught, support, flagged, total), picked[1])

    def measure(
        self, metric: MetricSpec, average: str | None, zero_division: Any, quiet: bool = False
    ) -> Any:
        """An array with a value for each class if `average` is None, else a float."""
        values = np.atleast_1d(metric(self.each.pooled() if average == "micro" else self.each))
        averaged = average in ("macro", "weighted")
        if zero_division != "warn":
            values[np.isnan(values)] = zero_division
        elif not quiet:
            labels = ["the classes together"] if average == "micro" else self.labels
            explain_classes(metric, values, labels, False, _IN_AVERAGE * averaged + _ADVICE)
        if not averaged:
            return values if average is None else float(values[0])
        if zero_division == "warn":
            values = counts.to_average(metric, self.each)
        mean = float(mean_over_classes(values, self.support if average == "weighted" else 1.0))
        if mean != mean and zero_division != "warn":
            return float(mean_over_classes(values))
        if mean != mean and not quiet and not np.isnan(values).any():
            warn(f"Weighted {metric.title} is undefined (NaN): the classes have no true rows.")
        return mean


def check_zero_division(zero_division: Any) -> None:
    if not (isinstance(zero_division, float | np.floating) and np.isnan(zero_division)):
        check_choice("zero_division", zero_division, ("warn", 0, 1, np.nan))


def _chosen(
    rows: targets.Paired, labels: Any, pos_label: Any, average: str | None, zero_division: Any
) -> Chosen:
    check_choice("average", average, ("binary", "micro", "macro", "weighted", None))
    check_zero_division(zero_division)
    if average == "binary":
        targets.check_two_classes(
            rows.labels, "set average to 'macro', 'weighted', 'micro' or None."
        )
        targets.check_positive(pos_label, rows.labels)
        return Chosen.of(rows, [pos_label])
    if pos_label not in (None, 1):
        warn(f"pos_label is ignored with average={average!r}; use labels instead.", UserWarning)
    return Chosen.of(rows, rows.labels if labels is None else targets.declared(labels, rows.labels))


def _f_score(beta: float) -> MetricSpec:
    check_number("beta", beta, 0, np.inf)
    if beta in (0, np.inf):
        return counts.recall if beta else counts.precision
    return replace(counts.f1, title=f"F{beta:g}", formula=lambda each: counts.fbeta(each, beta))


def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = 1.0,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> tuple[Any, Any, Any, Array | None]:
    """Precision, recall, the F-score and the number of true rows, together.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    beta
        How many times as much recall counts as precision.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    pos_label
        The positive class.
    average
        "binary" for `pos_label` alone; "micro", "macro" or "weighted" over the classes; None for
        each class.
    warn_for
        The metrics to warn of where they are undefined.
    sample_weight
        A weight for each row.
    zero_division
        The value to use where there is none: 0, 1 or NaN. "warn" gives NaN and a warning.

    Returns
    -------
    tuple
        Four arrays with a value for each class; with an `average`, three floats and None.

    Examples
    --------
    >>> from fourfold.metrics import precision_recall_fscore_support
    >>> precision_recall_fscore_support([0, 1, 1, 0], [0, 1, 0, 1], average="binary")
    (0.5, 0.5, 0.5, None)
    """
    metrics = {"precision": counts.precision, "recall": counts.recall, "f-score": _f_score(beta)}
    rows = targets.paired(y_true, y_pred, sample_weight)
    chosen = _chosen(rows, labels, pos_label, average, zero_division)
    precision, recall, f_score = [
        chosen.measure(metric, average, zero_division, quiet=name not in warn_for)
        for name, metric in metrics.items()
    ]
    return precision, recall, f_score, chosen.support if average is None else None


def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """Precision: of the rows flagged, the share that were truly positive.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    pos_label
        The positive class.
    average
        "binary" for `pos_label` alone; "micro", "macro" or "weighted" over the classes; None for
        each class.
    sample_weight
        A weight for each row.
    zero_division
        The value to use where there is none: 0, 1 or NaN. "warn" gives NaN and a warning.

    Returns
    -------
    float or numpy.ndarray
        NaN if nothing was flagged. One value for each class if `average` is None.

    Examples
    --------
    >>> from fourfold.metrics import precision_score
    >>> precision_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0])
    1.0
    """
    rows = targets.paired(y_true, y_pred, sample_weight)
    chosen = _chosen(rows, labels, pos_label, average, zero_division)
    return chosen.measure(counts.precision, average, zero_division)


def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """Recall, or sensitivity: of the positives, the share that were caught.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    pos_label
        The positive class.
    average
        "binary" for `pos_label` alone; "micro", "macro" or "weighted" over the classes; None for
        each class.
    sample_weight
        A weight for each row.
    zero_division
        The value to use where there is none: 0, 1 or NaN. "warn" gives NaN and a warning.

    Returns
    -------
    float or numpy.ndarray
        NaN if there are no positives. One value for each class if `average` is None.

    Examples
    --------
    >>> from fourfold.metrics import recall_score
    >>> recall_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0])
    0.5
    """
    rows = targets.paired(y_true, y_pred, sample_weight)
    chosen = _chosen(rows, labels, pos_label, average, zero_division)
    return chosen.measure(counts.recall, average, zero_division)


def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """The F1 score: the harmonic mean of precision and recall.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    pos_label
        The positive class.
    average
        "binary" for `pos_label` alone; "micro", "macro" or "weighted" over the classes; None for
        each class.
    sample_weight
        A weight for each row.
    zero_division
        The value to use where there is none: 0, 1 or NaN. "warn" gives NaN and a warning.

    Returns
    -------
    float or numpy.ndarray
        NaN with no positives and nothing flagged. One value for each class if `average` is None.

    Examples
    --------
    >>> from fourfold.metrics import f1_score
    >>> round(f1_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0]), 3)
    0.667
    """
    rows = targets.paired(y_true, y_pred, sample_weight)
    chosen = _chosen(rows, labels, pos_label, average, zero_division)
    return chosen.measure(counts.f1, average, zero_division)


def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """The F-beta score: a weighted harmonic mean of precision and recall.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_pred
        The predicted label of each row.
    beta
        How many times as much recall counts as precision.
    labels
        The classes to report on, in order. All of them, sorted, if left out.
    pos_label
        The positive class.
    average
        "binary" for `pos_label` alone; "micro", "macro" or "weighted" over the classes; None for
        each class.
    sample_weight
        A weight for each row.
    zero_division
        The value to use where there is none: 0, 1 or NaN. "warn" gives NaN and a warning.

    Returns
    -------
    float or numpy.ndarray
        One value for each class if `average` is None.

    Examples
    --------
    >>> from fourfold.metrics import fbeta_score
    >>> round(fbeta_score([0, 1, 1, 1, 1], [0, 1, 1, 0, 0], beta=2), 3)
    0.556
    """
    rows = targets.paired(y_true, y_pred, sample_weight)
    chosen = _chosen(rows, labels, pos_label, average, zero_division)
    return chosen.measure(_f_score(beta), average, zero_division)
