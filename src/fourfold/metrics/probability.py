"""Losses of predicted probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fourfold.engine.rows import Array, Rows
from fourfold.errors import InputError
from fourfold.measures import losses
from fourfold.measures.catalog import means
from fourfold.metrics.kernels.totals import totals
from fourfold.metrics.undefined import warn
from fourfold.metrics.validation import scored
from fourfold.metrics.validation.arrays import check_choice, rows_not_summing_to_one


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
    labels: ArrayLike | None = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The Brier score: the mean squared difference between the probabilities and what happened.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_proba
        The positive class's probability for each row, or a column for each class.
    sample_weight
        A weight for each row.
    pos_label
        The positive class.
    labels
        The class of each column of `y_proba`, in order.
    scale_by_half
        The sum over the classes is halved if this is true; "auto" halves it for two.

    Returns
    -------
    float
        0 for certain and right on every row.

    Examples
    --------
    >>> from fourfold.metrics import brier_score_loss
    >>> round(brier_score_loss([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.7]), 3)
    0.205
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    rows = scored.probable(y_true, y_proba, sample_weight)
    sums = totals(_squared, _columns(rows, pos_label, labels), rows.weight)
    over_classes = float(means.brier(sums)) * (2 if rows.scores.ndim == 1 else 1)
    if scale_by_half == "auto":
        scale_by_half = rows.scores.shape[1:] in ((), (2,))
    return over_classes / 2 if scale_by_half else over_classes


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    y_pred: Any = "deprecated",
    pos_label: Any = None,
) -> float:
    """Log loss, or cross-entropy: the mean negative log of the chance given to what happened.

    Parameters
    ----------
    y_true
        The true label of each row.
    y_proba
        The positive class's probability for each row, or a column for each class.
    normalize
        If false, the sum is given.
    sample_weight
        A weight for each row.
    labels
        The class of each column of `y_proba`, in order.
    y_pred
        Another name for `y_proba`.
    pos_label
        The positive class.

    Returns
    -------
    float
        In nats.

    Examples
    --------
    >>> from fourfold.metrics import log_loss
    >>> round(log_loss([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.7]), 3)
    0.574
    """
    if not isinstance(y_pred, str):
        if y_proba is not None:
            raise InputError("y_pred is another name for y_proba.", fix="pass only one of them.")
        y_proba = y_pred
    rows = scored.probable(y_true, y_proba, sample_weight)
    sums = totals(_row_log_loss, _columns(rows, pos_label, labels), rows.weight)
    return float(means.log_loss(sums)) if normalize else sums["surprise"]


def _columns(rows: scored.Scored, pos_label: Any, labels: Any) -> dict[str, Array]:
    if rows.scores.ndim == 1:
        return {"truth": rows.positives(pos_label, labels, greater=True), "score": rows.scores}
    truth = rows.by_column(labels).codes
    if rows_not_summing_to_one(rows.scores, np.finfo(rows.scores.dtype).eps ** 0.5).any():
        warn("The probabilities in y_proba do not sum to one in every row.", UserWarning)
    return {"truth": truth, "score": rows.scores}


def _squared(rows: Rows) -> Mapping[str, Array]:
    truth, score = rows["truth"], rows["score"]
    if score.ndim == 1:
        return {"squared": losses.squared_error(rows, rows.number(truth), score)}
    errors = score.astype(float)
    errors[np.arange(len(truth)), truth] -= 1
    return {"squared": np.einsum("ij,ij->i", errors, errors)}


def _row_log_loss(rows: Rows) -> Mapping[str, Array]:
    truth, score = rows["truth"], rows["score"]
    if score.ndim == 1:
        chance = losses.chance_of_truth(rows, truth, score)
    else:
        chance = rows.number(score[np.arange(len(truth)), truth])
    return {"surprise": losses.log_loss(rows, chance)}
