"""Metrics of how scores order the rows, whatever the threshold."""

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Steps
from fourfold.engine.rows import Array
from fourfold.engine.tally import all_ones
from fourfold.measures.spec import metric
from fourfold.stats.arithmetic import ratio


@metric("ROC-AUC", better="higher", undefined_when="the truth holds only one class")
def roc_auc(steps: Steps) -> Values:
    """The chance that a positive scores above a negative; a tie counts half."""
    pairs = steps.positives * steps.negatives
    lost = _over_positives(steps, steps.false_alarms) - _over_positives(steps, steps.tied) / 2
    return np.clip(ratio(pairs - lost, pairs), 0, 1)


@metric("PR-AUC", better="higher", undefined_when="there are no positives")
def average_precision(steps: Steps) -> Values:
    """The mean precision at each positive's score. Never the trapezoid, which flatters."""
    flagged = steps.caught + steps.false_alarms
    precision = np.divide(steps.caught, flagged, out=flagged)
    if steps.gained.ndim > 1 or not all_ones(steps.gained):
        precision[steps.gained == 0] = 0  # an empty bin above every row has no precision
    return np.minimum(ratio(_over_positives(steps, precision), steps.positives), 1)


macro_roc_auc = roc_auc.named("macro_roc_auc", "Macro ROC-AUC")
macro_average_precision = average_precision.named("macro_average_precision", "Macro PR-AUC")


def _over_positives(steps: Steps, values: Array) -> Values:
    if values.strides == (0,) and not values[:1].any():
        return 0.0
    if all_ones(steps.gained):
        return values.sum()
    return np.einsum("...i,...i->...", steps.gained, values)


def grid_error_bounds(steps: Steps) -> dict[str, float]:
    """How far each metric could move if the rows that share a grid cell were put in any order."""
    above, alarms_above = steps.caught - steps.gained, steps.false_alarms - steps.tied
    best = steps.caught / (steps.caught + alarms_above)
    worst = ratio(above, above + steps.false_alarms)
    spread = np.nan_to_num(best - worst)
    shared = _over_positives(steps, steps.tied)
    return {
        "roc_auc": float(ratio(shared, 2 * steps.positives * steps.negatives)),
        "average_precision": float(ratio(_over_positives(steps, spread), steps.positives)),
    }
