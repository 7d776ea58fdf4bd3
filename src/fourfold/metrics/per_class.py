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
    """Four arrays with a value for each class; with an `average`, three floats and None."""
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
    """Of the rows flagged, the share that were truly positive. NaN if nothing was flagged."""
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
    """Of the positives, the share that were caught. NaN if there are no positives."""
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
    """The harmonic mean of precision and recall. NaN with no positives and nothing flagged."""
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
    """Like `f1_score`, with recall counting `beta` times as much as precision."""
    rows = targets.paired(y_true, y_pred, sample_weight)
    chosen = _chosen(rows, labels, pos_label, average, zero_division)
    return chosen.measure(_f_score(beta), average, zero_division)
