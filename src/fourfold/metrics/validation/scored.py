"""Labels with scores or probabilities, as `fourfold.metrics` is given them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.engine.rows import Array
from fourfold.errors import InputError
from fourfold.metrics.validation import arrays, targets
from fourfold.metrics.validation.coding import Coded, code_labels


@dataclass(frozen=True, eq=False)
class Scored:
    truth: Coded
    scores: Array
    """One column, or one for each class. Floats, unless they are integers too large for one."""
    weight: Array | None
    name: str

    def positives(self, pos_label: Any, labels: Any = None, greater: bool = False) -> Array:
        """For one column of scores and at most two classes."""
        fix = f"pass {self.name} with a column for each class."
        targets.check_two_classes(self.truth.labels, fix)
        return targets.positive_rows(self.truth, pos_label, labels, greater)

    def by_column(self, labels: Any) -> Coded:
        return targets.by_column(self.truth, self.scores.shape[1], labels)


def ranked(y_true: Any, y_score: Any, sample_weight: Any, table: bool = True) -> Scored:
    """Scores may be any numbers, infinities included."""
    rows = _scored(y_true, y_score, sample_weight, "y_score")
    if rows.scores.ndim == 2 and (rows.scores.shape[1] == 2 or not table):
        raise InputError(
            "y_score must be one column, the positive class's.",
            found=f"shape {rows.scores.shape}",
            fix="pick that column, as in model.predict_proba(X)[:, 1].",
        )
    arrays.check_present(rows.scores, rows.name)
    return rows


def probable(y_true: Any, y_proba: Any, sample_weight: Any) -> Scored:
    rows = _scored(y_true, y_proba, sample_weight, "y_proba")
    arrays.check_probabilities(rows.scores, rows.name)
    return rows


def _scored(y_true: Any, given: Any, sample_weight: Any, name: str) -> Scored:
    arrays.check_same_rows({"y_true": y_true, name: given, "sample_weight": sample_weight})
    truth, scores = code_labels(y_true, "y_true"), arrays.as_numbers(given, name, table=True)
    if scores.dtype.kind != "f" and max(int(scores.max()), -int(scores.min())) <= 2**53:
        scores = scores.astype(float)
    if scores.ndim == 1:
        scores = np.ascontiguousarray(scores)
    return Scored(truth, scores, arrays.as_weights(sample_weight), name)


def check_one_against_one(rows: Scored, average: str | None) -> None:
    arrays.check_choice("with multi_class='ovo', average", average, ("macro", "weighted"))
    if rows.weight is not None:
        raise InputError("multi_class='ovo' takes no sample_weight.", fix="use multi_class='ovr'.")


def check_class_probabilities(rows: Scored) -> None:
    arrays.check_finite({rows.name: rows.scores})
    if (bad := arrays.rows_not_summing_to_one(rows.scores, 1e-5)).any():
        fix = "pass each class's probability, as from predict_proba."
        raise arrays.bad_rows(rows.name, "scores that do not sum to 1", bad, fix)
