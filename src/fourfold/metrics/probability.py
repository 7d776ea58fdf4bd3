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
    """The mean squared difference between the probabilities and what happened.

    It is summed over the classes, then halved if `scale_by_half`; "auto" halves it for two.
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
    """The mean surprise at what happened; the sum if not `normalize`.

    `labels` names the columns of `y_proba` in order. `y_pred` is another name for `y_proba`.
    """
    if not isinstance(y_pred, str):
        if y_proba is not None:
            raise InputError("y_pred is another name for y_proba.", fix="pass only one of them.")
        y_proba = y_pred
    rows = scored.probable(y_true, y_proba, sample_weight)
    sums = totals(_surprise, _columns(rows, pos_label, labels), rows.weight)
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


def _surprise(rows: Rows) -> Mapping[str, Array]:
    truth, score = rows["truth"], rows["score"]
    if score.ndim == 1:
        chance = losses.chance_of_truth(rows, truth, score)
    else:
        chance = rows.number(score[np.arange(len(truth)), truth])
    return {"surprise": losses.log_loss(rows, chance)}
