"""The Brier score and the log loss of a binary model, with their intervals."""

from collections.abc import Mapping

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.memory import ArraySource
from fourfold.engine.rows import Array, ArrayRows
from fourfold.engine.tally import all_ones
from fourfold.engine.units import Key, sums_by_unit
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.estimates import mean_estimates
from fourfold.measures.result import Estimate
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife

LOSS_METRICS = (means.brier, means.log_loss)

# The log loss of a bad mistake: one chance in twenty given to what happened.
BAD_LOG_LOSS = 3.0


def loss_estimates(
    context: Context, groups: Key | None, sizes: Mapping[str, Array]
) -> dict[str, list[Estimate]]:
    """`sizes` holds the sums of each group's negatives and positives."""
    classes = sizes["weight"]
    # What one more row of the rarer class would weigh, as a share of the whole.
    grains = ratio(sizes["squares"], classes)
    rarer = np.where(classes[:, 1] <= classes[:, 0], grains[:, 1], grains[:, 0])
    one_row = ratio(np.where(np.isnan(rarer), np.fmax(*grains.T), rarer), classes.sum(-1))
    by_unit = context.units if groups else context.dependence
    per_unit = [
        sums_by_unit(context.source, units, context.losses, group=groups) for units in by_unit
    ]
    sums = (
        {name: each.sum(0) for name, each in per_unit[0].items()} if per_unit else _totals(context)
    )
    prevalence = ratio(classes[:, 1:], classes.sum(-1, keepdims=True))
    idle = {
        name: (loss * classes).sum(-1)
        for name, loss in _losses(context, prevalence, axis=-1).items()
    }
    found = {}
    for metric in LOSS_METRICS:
        value = metric(sums)
        jackknives = [Jackknife.of(metric, each, each["rows"]) for each in per_unit]
        if groups is None:
            cells = context.cells
            shifts = (
                metric({**_losses(context, (cells.low + cells.high) / 2, axis=0), "weight": 1.0})
                - value
            )
            jackknives.append(_by_row(shifts, cells.sums))
        baseline = metric({**idle, "weight": classes.sum(-1)})
        most, bad = (1.0, 0.75) if metric is means.brier else (np.inf, BAD_LOG_LOSS)
        found[metric.name] = mean_estimates(
            context,
            metric,
            value,
            jackknives,
            baseline,
            (0.0, most),
            unseen=(0.0, bad * one_row),
            steady=0.0,
        )
    return found


def entries(context: Context) -> ArraySource:
    """The ranking as a source of its own: one weighted row for each score and class."""
    tally = context.ranking.tally
    columns = {"truth": tally["positive"], context.model.scores[0]: tally["score"]}
    weight = {} if all_ones(tally["weight"]) else {"weight": tally["weight"]}
    return ArraySource({**columns, **weight}, len(tally))


def _totals(context: Context) -> Mapping[str, Values]:
    tally = (
        entries(context).reduce({}, context.losses)
        if context.ranking.exact
        else context.ranking.tally
    )
    return {name: np.array([tally.total(name)]) for name in ("weight", *context.losses)}


def _losses(context: Context, scores: Array, axis: int) -> dict[str, Array]:
    """The losses of a negative and of a positive with these scores, along one axis."""
    truth = np.array([False, True]) if axis else np.array([[False], [True]])
    rows = ArrayRows({"truth": truth, context.model.scores[0]: scores}.__getitem__)
    with np.errstate(invalid="ignore"):
        return {name: loss(rows) for name, loss in context.losses.items()}


def _by_row(excess: Array, sums: Mapping[str, Array]) -> Jackknife:
    """Leave out one row of each cell, given how far its loss lies above the mean."""
    used = sums["weight"] > 0
    weight, rows = sums["weight"][used], sums["rows"].sum()
    grain = sums["squares"][used] / weight
    shifts = excess[used] * grain / weight.sum() * ratio(rows, rows - 1)
    return Jackknife(shifts[:, None], rows, (weight / grain)[:, None])
