"""Metrics of how scores order the rows, whatever the threshold."""

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Steps
from fourfold.engine.rows import Array
from fourfold.measures.catalog.counts import average
from fourfold.measures.spec import MacroRanking, RankingInterval, RankingMetric, metric
from fourfold.stats.arithmetic import ratio
from fourfold.stats.ranking import auc_bounds, auc_variance, precision_bounds, precision_variance


def _over_positives(steps: Steps, values: Array) -> Values:
    """The sum of a value for each step, over the positives."""
    if steps.one_each:
        return values.sum()
    return np.einsum("...i,...i->...", steps.gained, values)


def _tied_pairs(steps: Steps) -> Values:
    return 0.0 if steps.untied else _over_positives(steps, steps.tied)


def _auc_grid_bound(steps: Steps) -> Values:
    return ratio(_tied_pairs(steps), 2 * steps.positives * steps.negatives)


def _precision_grid_bound(steps: Steps) -> Values:
    above, alarms_above = steps.caught - steps.gained, steps.false_alarms - steps.tied
    best = steps.caught / (steps.caught + alarms_above)
    worst = ratio(above, above + steps.false_alarms)
    return ratio(_over_positives(steps, np.nan_to_num(best - worst)), steps.positives)


@metric(
    RankingMetric,
    "ROC-AUC",
    better="higher",
    undefined_when="the truth holds only one class",
    linear=True,
    baseline=lambda prevalence: 0.5,
    interval=RankingInterval(
        auc_variance, auc_bounds, "DeLong on the log-odds scale, widened by a score interval"
    ),
    grid_bound=_auc_grid_bound,
)
def roc_auc(steps: Steps) -> Values:
    """The chance that a positive scores above a negative; a tie counts half."""
    pairs = steps.positives * steps.negatives
    lost = _over_positives(steps, steps.false_alarms) - _tied_pairs(steps) / 2
    return np.minimum(np.maximum(ratio(pairs - lost, pairs), 0), 1)


@metric(
    RankingMetric,
    "PR-AUC",
    better="higher",
    undefined_when="there are no positives",
    baseline=lambda prevalence: prevalence,
    interval=RankingInterval(
        precision_variance,
        precision_bounds,
        "delta method on the log-odds scale, widened by a score interval",
    ),
    grid_bound=_precision_grid_bound,
)
def average_precision(steps: Steps) -> Values:
    """The mean precision at each positive's score. Never the trapezoid, which flatters."""
    flagged = steps.caught + steps.false_alarms
    precision = np.divide(steps.caught, flagged, out=flagged)
    if not steps.one_each:
        precision[steps.gained == 0] = 0  # an empty bin above every row has no precision
    return np.minimum(ratio(_over_positives(steps, precision), steps.positives), 1)


def _macro(part: RankingMetric) -> MacroRanking:
    title = f"Macro {part.title}"
    return MacroRanking(
        f"macro_{part.name}", average, title, part.better, part.undefined_when, part=part
    )


macro_roc_auc = _macro(roc_auc)
macro_average_precision = _macro(average_precision)
