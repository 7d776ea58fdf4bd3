"""The ROC and precision-recall curves. A row is flagged when its score >= the threshold."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fourfold.engine.counts import Counts
from fourfold.engine.ranking import Steps
from fourfold.engine.rows import Array
from fourfold.measures.catalog import counts
from fourfold.metrics.kernels.steps import every_step
from fourfold.metrics.undefined import explained
from fourfold.metrics.validation import scored, targets


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """The ROC curve: recall against the false-alarm rate, at every threshold.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_score
        The positive class's score for each row.
    pos_label
        The positive class.
    sample_weight
        A weight for each row.
    drop_intermediate
        Whether to leave out points that do not change the curve's shape.

    Returns
    -------
    tuple of numpy.ndarray
        False-alarm rates, recalls and their falling thresholds, of which the first is infinity.

    Examples
    --------
    >>> from fourfold.metrics import roc_curve
    >>> curve = roc_curve([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.7])
    >>> [part.round(2).tolist() for part in curve]
    [[0.0, 0.0, 0.5, 0.5, 1.0], [0.0, 0.5, 0.5, 1.0, 1.0], [inf, 0.7, 0.6, 0.4, 0.1]]
    """
    thresholds, steps = _steps(y_true, y_score, pos_label, sample_weight)
    kept: Array | slice = slice(None)
    if drop_intermediate:  # a point is needed unless the moves to it and from it are the same
        kept = _with_ends(_bends(steps.caught) | _bends(steps.false_alarms), len(thresholds))
    at = _counts(steps, kept)
    rates = []
    for metric in (counts.false_alarm_rate, counts.recall):
        rate = metric(at)
        origin = 0 * explained(metric, rate[0])
        rates.append(np.concatenate([[origin], rate[::-1]]))
    return rates[0], rates[1], np.concatenate([[np.inf], thresholds[kept][::-1]])


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """The precision-recall curve, at every threshold.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_score
        The positive class's score for each row.
    pos_label
        The positive class.
    sample_weight
        A weight for each row.
    drop_intermediate
        Whether to leave out points that do not change the curve's shape.

    Returns
    -------
    tuple of numpy.ndarray
        Precisions, recalls and their rising thresholds. A last point, (1, 0), has no threshold.

    Examples
    --------
    >>> from fourfold.metrics import precision_recall_curve
    >>> curve = precision_recall_curve([0, 1, 1], [0.2, 0.9, 0.1])
    >>> [part.round(2).tolist() for part in curve]
    [[0.67, 0.5, 1.0, 1.0], [1.0, 0.5, 0.5, 0.0], [0.1, 0.2, 0.9]]
    """
    thresholds, steps = _steps(y_true, y_score, pos_label, sample_weight)
    kept: Array | slice = slice(None)
    if drop_intermediate:  # a point is needed where recall changes, and just before
        moves = steps.gained > 0
        kept = _with_ends(moves[1:-1] | moves[:-2], len(thresholds))
    at = _counts(steps, kept)
    recall = counts.recall(at)
    explained(counts.recall, recall[0])
    given = np.asarray(y_score).dtype
    thresholds = thresholds[kept].astype(given if given.kind in "biuf" else float, copy=False)
    return np.append(counts.precision(at), 1.0), np.append(recall, 0.0), thresholds


def _steps(y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any) -> tuple[Array, Steps]:
    rows = scored.ranked(y_true, y_score, sample_weight, table=False)
    return every_step(rows.scores, targets.positive_rows(rows.truth, pos_label), rows.weight)


def _counts(steps: Steps, kept: Array | slice) -> Counts:
    caught, false_alarms = steps.caught[kept], steps.false_alarms[kept]
    return Counts(caught, false_alarms, steps.positives - caught, steps.negatives - false_alarms)


def _bends(running: Array) -> Array:
    moves = running[1:] - running[:-1]
    bends: Array = moves[1:] != moves[:-1]
    return bends


def _with_ends(inner: Array, length: int) -> Array:
    kept = np.ones(length, dtype=bool)
    kept[1:-1] = inner
    return kept.nonzero()[0]
