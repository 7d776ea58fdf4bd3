"""A report's calibration, with the map that corrects new scores."""

from typing import Any, SupportsFloat

import numpy as np

from fourfold.analyses.calibration.result import Calibration
from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few
from fourfold.measures.losses import EPSILON
from fourfold.measures.result import Label
from fourfold.prepare.fresh import from_confidence
from fourfold.prepare.result import Derivation
from fourfold.records import record
from fourfold.spec.aliases import Column, Data
from fourfold.stats.logistic import LogisticFit, from_log_odds, log_odds


@record
class Calibrator(Calibration):
    """A report's `calibration`: how far its scores are true probabilities, and a map to `apply`.

    Its attributes are the keys of `calibration` in the JSON.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> round(report.calibration.claimed, 2), report.calibration.observed
    (0.45, 0.5)
    """

    derivation: Derivation | None = None
    """Set where the report's scores came from a predicted label and its confidence."""
    labels: tuple[Label | None, ...] = (0, 1)
    """The negative class, then the positive one."""

    def apply(
        self,
        scores: Data | SupportsFloat | None = None,
        *,
        prediction: Column | None = None,
        confidence: Column | None = None,
    ) -> Array:
        """The same model's scores for new rows, as probabilities that fitted the report's rows.

        A higher score never gets a lower probability, and none is exactly 0 or 1.

        Parameters
        ----------
        scores
            The positive class's score for each new row. Where the report read a confidence: a
            table with both its columns.
        prediction, confidence
            Where the report read a confidence, in place of that table.

        Returns
        -------
        numpy.ndarray
            The positive class's probability for each row.

        Examples
        --------
        >>> import fourfold as ff
        >>> truth = [1] * 10 + [0] * 90 + [1] * 50 + [0] * 50
        >>> report = ff.evaluate(truth=truth, score=[0.3] * 100 + [0.9] * 100)
        >>> report.calibration.apply([0.3, 0.9]).round(1).tolist()
        [0.1, 0.5]
        """
        fitted = self.recalibration
        if fitted is None:
            raise InputError(
                "There is no recalibration map, as the report's rows hold only one class, or it "
                "was shared without rows.",
                fix="use the full report, on rows that hold both classes.",
            )
        if self.derivation:
            scores = from_confidence(self.derivation, self.labels, scores, prediction, confidence)
        elif prediction is not None or confidence is not None:
            raise InputError("The report read no confidence.", fix="pass the scores alone.")
        values = _probabilities(scores)
        if fitted.method == "isotonic":
            return np.asarray(np.interp(values, fitted.scores, fitted.probabilities))
        claimed = log_odds(values.clip(np.finfo(float).tiny, 1 - EPSILON))
        chances = from_log_odds(LogisticFit(fitted.intercept, fitted.slope).at(claimed))
        return np.clip(chances, EPSILON, 1 - EPSILON)


def _probabilities(scores: Any) -> Array:
    fix = "pass one score for each row: the positive class's, from 0 to 1."
    try:
        values = np.asarray(scores, dtype=float)
    except (TypeError, ValueError):
        raise InputError("The scores to recalibrate are not numbers.", fix=fix) from None
    if values.ndim > 1 and values.shape[1:] != (1,):
        raise InputError(f"The scores to recalibrate have the shape {values.shape}.", fix=fix)
    if len(bad := np.flatnonzero(~((values >= 0) & (values <= 1)))):
        raise InputError(
            "Some scores to recalibrate are missing, or are not probabilities.",
            found=f"{first_few(values.flat[bad[:6]])} at rows {first_few(bad[:6] + 1)}",
            fix=fix,
        )
    return values
