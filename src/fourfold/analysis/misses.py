"""Where a regression's error comes from: the size of the prediction, the rivals."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.bands import bands
from fourfold.analysis.errors import (
    Truth,
    error_sums,
    miss_size,
    predicted,
    ranked_between,
    steady_freedom,
)
from fourfold.analysis.measured import ONE_DOMINATES, mean_estimates, over_stretches
from fourfold.analysis.study import Study
from fourfold.analysis.units import ledger
from fourfold.analysis.worst import without_worst, worst_rows
from fourfold.formulas import means
from fourfold.formulas.metric import Metric, ratio
from fourfold.results.estimate import Estimate
from fourfold.results.regression import (
    Density,
    Histogram,
    RegressionDetail,
    Rival,
    SizeBand,
)
from fourfold.tally.counts import Values
from fourfold.tally.rows import Column, Expr, Rows, column
from fourfold.uncertainty.jackknife import UNBOUNDED, Jackknife

_DENSITY_STEPS = 60
_RESIDUAL_BINS = 41
# In the model's own MAEs or RMSEs.
_LARGEST_WIN = 3


def explain_misses(
    study: Study, truth: Truth, metrics: Mapping[str, Estimate], heavy: Values = False
) -> dict[str, Any]:
    """`heavy` says that the errors are heavy-tailed."""
    worst = worst_rows(study, metrics["mse"].value * truth.values.tally.total("weight"))
    tolerance = study.options.tolerance
    detail = RegressionDetail(
        truth.mean,
        truth.median,
        float(ratio(metrics["mae"].value, abs(truth.mean))),
        str(tolerance) if tolerance else None,
        _rivals(study, truth, heavy),
        without_worst(study, truth, worst, metrics),
        by_size(study, predicted(study), study.model.low, study.model.high),
        _density(study),
        _residuals(study, metrics["max_error"].value),
        bands_by="prediction",
    )
    return {"worst_rows": worst, "regression": detail}


def _rivals(study: Study, truth: Truth, heavy: Values) -> tuple[Rival, ...]:
    found = [
        _rival(study, "median", lambda rows: truth.median, means.mae, heavy),
        _rival(study, "mean", lambda rows: truth.mean, means.rmse, heavy),
    ]
    if study.sample.timed:
        later = study.on(study.source.where(column("has_previous")))
        if len(later.source.reduce({})):
            found += [
                _rival(later, "previous", column("previous"), metric, heavy)
                for metric in (means.mae, means.rmse)
            ]
    return tuple(found)


def _rival(study: Study, name: str, prediction: Expr, metric: Metric, heavy: Values) -> Rival:
    """One huge win puts the size of the gap in doubt, but not its sign. Capping each row's win
    can only flatter the rival, so the gap that is left bounds the true one."""
    own, miss = miss_size(predicted(study)), miss_size(prediction)
    found = _against(study, name, miss, metric, heavy)
    if not found.difference.value < 0 <= found.difference.high:
        return found

    def capped(rows: Rows) -> Column:
        return own(rows) + rows.clip(miss(rows) - own(rows), -np.inf, _LARGEST_WIN * found.model)

    bound = _against(study, name, capped, metric, heavy).difference.high
    return replace(found, difference=replace(found.difference, high=bound)) if bound < 0 else found


def _against(study: Study, name: str, miss: Expr, metric: Metric, heavy: Values) -> Rival:
    """The model's MAE or RMSE, less that of a rival whose misses have these sizes."""
    part, power = ("absolute", 1) if metric is means.mae else ("squared", 2)
    own_miss = miss_size(predicted(study))
    wanted: dict[str, Expr] = {
        "own": lambda rows: own_miss(rows) ** power,
        "rival": lambda rows: miss(rows) ** power,
    }

    def values(sums: Mapping[str, Any]) -> list[Any]:
        return [metric({part: sums[side], "weight": sums["weight"]}) for side in wanted]

    ledgers = [ledger(study.source, units, wanted) for units in study.units]
    sums = {key: each.sum() for key, each in ledgers[0].items()}
    own, rival = map(float, values(sums))
    moves = [
        Jackknife.of(lambda rest: np.subtract(*values(rest)), each, each["rows"])
        for each in ledgers
    ]
    steady = np.maximum(steady_freedom(metric, heavy), ONE_DOMINATES)
    # How far a miss of twice the RMSE or so, which the sample may lack, would move a squared error.
    unseen = 0.0, 2 * own / sums["rows"] * (metric is means.rmse)
    [difference] = mean_estimates(
        study, metric, own - rival, moves, 0.0, UNBOUNDED, unseen=unseen, steady=steady
    )
    if over_stretches(study):
        # On a wandering series a constant's error swings so slowly that a t interval lets it reach
        # zero. Yet even three independent spells overstate it twofold in only 2% of samples.
        alone = [Jackknife.of(lambda rest: values(rest)[0], each, each["rows"]) for each in ledgers]
        [model] = mean_estimates(study, metric, own, alone)
        if (bound := model.high - rival / 2) < min(difference.high, 0):
            difference = replace(difference, high=bound)
    return Rival(name, metric.name, int(sums["rows"]), rival, own, difference)


def by_size(study: Study, size: Expr, low: float, high: float) -> tuple[SizeBand, ...]:
    """MAE and bias in bands of a size that runs from `low` to `high`.

    Where it can be had, the size is the prediction. In bands of the truth even the best possible
    model shows a bias, by regression to the mean.
    """
    groups = bands(size, ranked_between(study, size, low, high))
    wanted = error_sums(study, predicted(study), 0.0)
    wanted = {name: wanted[name] for name in ("absolute", "error")}
    ledgers = [ledger(study.source, units, wanted, group=groups) for units in study.units]
    sums = {name: each.sum(0) for name, each in ledgers[0].items()}
    columns = [
        mean_estimates(
            study,
            metric,
            metric(sums),
            [Jackknife.of(metric, each, each["rows"]) for each in ledgers],
            limits=limits,
        )
        for metric, limits in [(means.mae, (0.0, np.inf)), (means.bias, UNBOUNDED)]
    ]
    listed = zip(groups.labels, sums["rows"], *columns, strict=True)
    return tuple(
        SizeBand(str(band), int(rows), mae, bias) for band, rows, mae, bias in listed if rows
    )


def _density(study: Study) -> Density:
    ends = (*study.sample.truth_range, study.model.low, study.model.high)
    low, step = min(ends), (max(ends) - min(ends)) / _DENSITY_STEPS or 1.0

    def square(values: Expr) -> Expr:
        return lambda rows: rows.floor((values(rows) - low) / step)

    tally = study.source.reduce(
        {"truth": square(column("truth")), "prediction": square(predicted(study))}
    )
    truth, prediction = (tuple((low + (tally[name] + 0.5) * step).tolist()) for name in tally.keys)
    return Density(truth, prediction, tuple(tally["rows"].tolist()), step)


def _residuals(study: Study, largest: float) -> Histogram:
    step = 2 * largest / (_RESIDUAL_BINS - 1) or 1.0
    error = predicted(study)
    tally = study.source.reduce(
        {"bin": lambda rows: rows.floor((rows["truth"] - error(rows)) / step + 0.5)}
    )
    first, counts = (
        int(tally["bin"][0]),
        np.bincount(tally["bin"] - tally["bin"][0], tally["weight"]),
    )
    edges = (np.arange(len(counts) + 1) + first - 0.5) * step
    return Histogram(tuple(edges.tolist()), tuple(counts.tolist()))
