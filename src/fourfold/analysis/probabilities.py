"""The Brier score and the log loss of a binary model, with their intervals."""

from collections.abc import Mapping

import numpy as np

from fourfold.analysis.measured import mean_estimates
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, ledger
from fourfold.formulas import means
from fourfold.formulas.metric import ratio
from fourfold.inputs.array_rows import ArrayRows
from fourfold.inputs.memory import ArraySource
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import Values
from fourfold.tally.rows import Array
from fourfold.tally.table import all_ones
from fourfold.uncertainty.jackknife import Jackknife

LOSS_METRICS = (means.brier, means.log_loss)

# The log loss of a bad mistake: one chance in twenty given to what happened.
BAD_SURPRISE = 3.0


def loss_estimates(
    study: Study, groups: Key | None, sizes: Mapping[str, Array]
) -> dict[str, list[Estimate]]:
    """`sizes` holds the sums of each group's negatives and positives."""
    classes = sizes["weight"]
    # What one more row of the rarer class would weigh, as a share of the whole.
    grains = ratio(sizes["squares"], classes)
    rarer = np.where(classes[:, 1] <= classes[:, 0], grains[:, 1], grains[:, 0])
    one_row = ratio(np.where(np.isnan(rarer), np.fmax(*grains.T), rarer), classes.sum(-1))
    by_unit = study.units if groups else study.dependence
    ledgers = [ledger(study.source, units, study.losses, group=groups) for units in by_unit]
    sums = {name: each.sum(0) for name, each in ledgers[0].items()} if ledgers else _totals(study)
    prevalence = ratio(classes[:, 1:], classes.sum(-1, keepdims=True))
    idle = {
        name: (loss * classes).sum(-1) for name, loss in _losses(study, prevalence, axis=-1).items()
    }
    found = {}
    for metric in LOSS_METRICS:
        value = metric(sums)
        jackknives = [Jackknife.of(metric, each, each["rows"]) for each in ledgers]
        if groups is None:
            cells = study.cells
            shifts = (
                metric({**_losses(study, (cells.low + cells.high) / 2, axis=0), "weight": 1.0})
                - value
            )
            jackknives.append(_by_row(shifts, cells.sums))
        baseline = metric({**idle, "weight": classes.sum(-1)})
        most, bad = (1.0, 0.75) if metric is means.brier else (np.inf, BAD_SURPRISE)
        found[metric.name] = mean_estimates(
            study,
            metric,
            value,
            jackknives,
            baseline,
            (0.0, most),
            unseen=(0.0, bad * one_row),
            steady=0.0,
        )
    return found


def entries(study: Study) -> ArraySource:
    """The ranking as a source of its own: one weighted row for each score and class."""
    tally = study.ranking.tally
    columns = {"truth": tally["positive"], study.model.scores[0]: tally["score"]}
    weight = {} if all_ones(tally["weight"]) else {"weight": tally["weight"]}
    return ArraySource({**columns, **weight}, len(tally))


def _totals(study: Study) -> Mapping[str, Values]:
    tally = entries(study).reduce({}, study.losses) if study.ranking.exact else study.ranking.tally
    return {name: np.array([tally.total(name)]) for name in ("weight", *study.losses)}


def _losses(study: Study, scores: Array, axis: int) -> dict[str, Array]:
    """The losses of a negative and of a positive with these scores, along one axis."""
    truth = np.array([False, True]) if axis else np.array([[False], [True]])
    rows = ArrayRows({"truth": truth, study.model.scores[0]: scores}.__getitem__)
    with np.errstate(invalid="ignore"):
        return {name: loss(rows) for name, loss in study.losses.items()}


def _by_row(excess: Array, sums: Mapping[str, Array]) -> Jackknife:
    """Leave out one row of each cell, given how far its loss lies above the mean."""
    used = sums["weight"] > 0
    weight, rows = sums["weight"][used], sums["rows"].sum()
    grain = sums["squares"][used] / weight
    shifts = excess[used] * grain / weight.sum() * ratio(rows, rows - 1)
    return Jackknife(shifts[:, None], rows, (weight / grain)[:, None])
