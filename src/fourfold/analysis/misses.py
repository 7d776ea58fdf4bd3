"""Where a regression's error comes from: the worst rows, the size of the target, the rivals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.analysis.bands import bands
from fourfold.analysis.errors import Truth, error_sums, miss_size, predicted, steady_freedom
from fourfold.analysis.measured import ONE_DOMINATES, mean_estimates
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, ledger, totals
from fourfold.formulas import means
from fourfold.formulas.metric import Metric, ratio
from fourfold.results.estimate import Estimate
from fourfold.results.regression import (
    Density,
    Histogram,
    RegressionDetail,
    Rival,
    SizeBand,
    WithoutWorst,
    WorstRow,
)
from fourfold.tally.counts import Values
from fourfold.tally.rows import Column, Expr, Rows, column
from fourfold.uncertainty.jackknife import UNBOUNDED, Jackknife

_WORST = 10
_LEFT_OUT = (1, 3, 10)
_DENSITY_STEPS = 60
_RESIDUAL_BINS = 41


def explain_misses(
    study: Study, truth: Truth, metrics: Mapping[str, Estimate], heavy: Values = False
) -> dict[str, Any]:
    """`heavy` says that the errors are heavy-tailed."""
    worst = _worst_rows(study, metrics["mse"].value * truth.values.tally.total("weight"))
    tolerance = study.options.tolerance
    detail = RegressionDetail(
        truth.mean,
        truth.median,
        float(ratio(metrics["mae"].value, abs(truth.mean))),
        str(tolerance) if tolerance else None,
        _rivals(study, truth, heavy),
        _without(study, truth, worst),
        _by_size(study, truth),
        _density(study),
        _residuals(study, metrics["max_error"].value),
    )
    return {"worst_rows": worst, "regression": detail}


def _worst_rows(study: Study, squared: float) -> tuple[WorstRow, ...]:
    show = {"row": column("row"), "truth": column("truth"), "prediction": predicted(study)}
    show |= {"weight": column("weight")} if study.source.weighted else {}
    found = study.source.largest(miss_size(predicted(study)), _WORST, show)
    errors, rows = found["truth"] - found["prediction"], found["row"].tolist()
    shares = ratio(errors**2 * found.get("weight", 1.0), squared)
    columns = [values.tolist() for values in (found["truth"], found["prediction"], errors, shares)]
    listed = zip(study.sample.identify(rows), rows, *columns, strict=True)
    return tuple(row for row in (WorstRow(*fields) for fields in listed) if row.error)


def _without(study: Study, truth: Truth, worst: tuple[WorstRow, ...]) -> tuple[WithoutWorst, ...]:
    """Summed afresh, since taking a huge row from the total would leave only rounding."""
    counts = [
        count
        for count in _LEFT_OUT
        if count <= len(worst) and 5 * count <= max(study.sample.rows, 5)
    ]
    if not counts or study.sample.rows < 3:
        return ()

    def kept_until(rows: Rows) -> Column:
        """For how many of the counts the row is left out."""
        gone = rows["row"] * 0
        for place, row in enumerate(worst[: counts[-1]]):
            gone = rows.where(rows["row"] == row.row, sum(place < count for count in counts), gone)
        return gone

    wanted = error_sums(study, predicted(study), truth.median)
    wanted = {name: wanted[name] for name in ("absolute", "squared", "centred", "centred_squared")}
    sums = totals(study.source, wanted, gone=Key(kept_until, len(counts) + 1))
    found = []
    for place, count in enumerate(counts):
        rest = {name: each[: len(counts) - place].sum() for name, each in sums.items()}
        values = {metric.name: float(metric(rest)) for metric in (means.mae, means.rmse, means.r2)}
        found.append(WithoutWorst(count, sum(row.share for row in worst[:count]), values))
    return tuple(found)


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
    part = "absolute" if metric is means.mae else "squared"
    wanted = {
        side: error_sums(study, expr, 0.0)[part]
        for side, expr in [("own", predicted(study)), ("rival", prediction)]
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
    [difference] = mean_estimates(study, metric, own - rival, moves, 0.0, UNBOUNDED, steady=steady)
    return Rival(name, metric.name, int(sums["rows"]), rival, own, difference)


def _by_size(study: Study, truth: Truth) -> tuple[SizeBand, ...]:
    groups = bands(column("truth"), truth.values)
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
