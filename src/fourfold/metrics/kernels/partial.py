"""Metrics that give part credit: kappa for ordered classes, and ROC-AUC up to a limit."""

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Steps
from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio


def ordinal_kappa(table: Array, power: int) -> Values:
    """Cohen's kappa where a confusion costs the distance between the classes, to this power."""
    table, places = table.astype(float, copy=False), np.arange(len(table), dtype=float)
    cost = np.abs(places[:, None] - places) ** power
    by_chance = table.sum(axis=1) @ cost @ table.sum(axis=0)
    return 1 - ratio(np.einsum("ij,ij->", cost, table) * table.sum(), by_chance)


def partial_roc_auc(steps: Steps, limit: float) -> Values:
    """The area up to a false-alarm rate, scaled so that chance is 0.5 and perfect 1 (McClish)."""
    allowed = limit * steps.negatives
    # Recall rises evenly across the negatives tied with a step, and stays up for all after them.
    room = np.maximum(allowed - (steps.false_alarms - steps.tied), 0)
    rising = np.minimum(room, steps.tied)
    width = room - rising + np.nan_to_num(ratio(rising * rising, 2 * steps.tied))
    area = ratio((steps.gained * width).sum(), steps.positives * steps.negatives)
    chance = limit * limit / 2
    return (1 + (area - chance) / (limit - chance)) / 2
