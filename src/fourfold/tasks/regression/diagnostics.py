"""Where a regression's error comes from: the worst rows, bands of size, naive baselines."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.partial import holds
from fourfold.engine.rows import Array, Column, Expr, Rows, column
from fourfold.engine.units import Key, Query, by_unit_query, sums_by_unit, totals
from fourfold.measures.bands import Groups, bands
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.estimates import mean_estimates, over_time_blocks
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ErrorMetric
from fourfold.prepare.labels import plain_label
from fourfold.spec.times import DAY
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import ONE_DOMINATES
from fourfold.stats.jackknife import UNBOUNDED, Jackknife
from fourfold.tasks.regression.errors import (
    Truth,
    always,
    error_sums,
    miss_size,
    ranked_between,
    truth_of,
)
from fourfold.tasks.regression.result import (
    Density,
    Histogram,
    NaiveBaseline,
    RegressionDetail,
    SizeBand,
    WithoutWorst,
    WorstRow,
)

_DENSITY_STEPS = 60
_RESIDUAL_BINS = 41
# In the model's own MAEs or RMSEs.
_LARGEST_WIN = 3

_WORST = 10
_LEFT_OUT = (1, 3, 10)
# A miss this many times the median miss is an outlier: normal errors get there once in 1e11 rows.
_OUTLIER = 10
_MOST_OUTLIERS = 0.1
_NEARLY_ALL = 0.8
_ROUNDING = 1e-12


def diagnostic_needs(context: Context, sizes: Groups) -> Iterator[Query]:
    """The queries of `diagnose` that rest on no metric's value."""
    for units in context.units:
        yield by_unit_query(units, _band_sums(context), sizes)
        for _, constant, metric in _constants(truth_of(context)):
            yield by_unit_query(units, _paired_losses(context, constant, metric))


def diagnose(
    context: Context,
    metrics: Mapping[str, Estimate],
    worst: tuple[WorstRow, ...],
    sizes: Groups,
    heavy: Values,
) -> RegressionDetail:
    """The regression's part of a report. `heavy` says that the errors are heavy-tailed."""
    truth, tolerance = truth_of(context), context.options.tolerance
    largest = metrics["max_error"].value
    context.source.declare([Query([_residual_bins(context, largest)[0]])])
    return RegressionDetail(
        truth.mean,
        truth.median,
        float(ratio(metrics["mae"].value, abs(truth.mean))),
        str(tolerance) if tolerance else None,
        _naive_baselines(context, truth, heavy),
        without_worst(context, truth, worst, metrics),
        by_size(context, sizes),
        _density(context),
        _residuals(context, largest),
        bands_by="prediction" if _has_predictions(context) else "truth",
    )


def _constants(truth: Truth) -> list[tuple[str, Expr, ErrorMetric]]:
    """The best constant for each metric."""
    return [("median", always(truth.median), means.mae), ("mean", always(truth.mean), means.rmse)]


def _paired_losses(context: Context, naive: Expr, metric: ErrorMetric) -> dict[str, Expr]:
    """The metric's one sum, for the model and for a naive prediction."""
    sides = {"own": context.predicted, "naive": naive}
    [part] = metric.sums
    return {side: error_sums(context, one, 0.0, [part])[part.name] for side, one in sides.items()}


def _naive_baselines(context: Context, truth: Truth, heavy: Values) -> tuple[NaiveBaseline, ...]:
    baselines = [_naive_baseline(context, *one, heavy) for one in _constants(truth)]
    if context.sample.timed:
        later = context.on(context.source.where(column("has_previous")))
        if len(later.source.reduce({})):
            baselines += [
                _naive_baseline(later, "previous", column("previous"), metric, heavy)
                for metric in (means.mae, means.rmse)
            ]
    return tuple(baselines)


def _naive_baseline(
    context: Context, name: str, prediction: Expr, metric: ErrorMetric, heavy: Values
) -> NaiveBaseline:
    """The model against one naive prediction, with a winsorised bound on their difference.

    One huge win puts the size of the gap in doubt, but not its sign. Capping each row's win can
    only flatter the baseline, so the gap that is left bounds the true one.
    """
    own, miss = miss_size(context.predicted), miss_size(prediction)
    naive = _against(context, name, prediction, metric, heavy)
    if not naive.difference.value < 0 <= naive.difference.high:
        return naive

    def capped(rows: Rows) -> Column:
        win = rows.clip(miss(rows) - own(rows), -np.inf, _LARGEST_WIN * naive.model)
        return rows["truth"] + (own(rows) + win)

    bound = _against(context, name, capped, metric, heavy).difference.high
    return replace(naive, difference=replace(naive.difference, high=bound)) if bound < 0 else naive


def _against(
    context: Context, name: str, prediction: Expr, metric: ErrorMetric, heavy: Values
) -> NaiveBaseline:
    """The model's MAE or RMSE, less that of a naive prediction."""
    [part], wanted = metric.sums, _paired_losses(context, prediction, metric)

    def values(sums: Mapping[str, Any]) -> list[Any]:
        return [metric({part.name: sums[side], "weight": sums["weight"]}) for side in wanted]

    per_unit = [sums_by_unit(context.source, units, wanted) for units in context.units]
    sums = {key: each.sum() for key, each in per_unit[0].items()}
    own, naive = map(float, values(sums))
    jackknives = [
        Jackknife.of(lambda rest: np.subtract(*values(rest)), each, each["rows"])
        for each in per_unit
    ]
    steady = np.maximum(heavy * metric.heavy_tail_dof, ONE_DOMINATES)
    # How far a miss of twice the RMSE or so, which the sample may lack, would move a squared error.
    unseen = 0.0, 2 * own / sums["rows"] * (metric is means.rmse)
    [difference] = mean_estimates(
        context, metric, own - naive, jackknives, 0.0, UNBOUNDED, unseen=unseen, steady=steady
    )
    if over_time_blocks(context):
        # On a wandering series a constant's error swings so slowly that a t interval lets it reach
        # zero. Yet even three independent spells overstate it twofold in only 2% of samples.
        alone = [
            Jackknife.of(lambda rest: values(rest)[0], each, each["rows"]) for each in per_unit
        ]
        [model] = mean_estimates(context, metric, own, alone)
        if (bound := model.high - naive / 2) < min(difference.high, 0):
            difference = replace(difference, high=bound)
    return NaiveBaseline(name, metric.name, int(sums["rows"]), naive, own, difference)


def _has_predictions(context: Context) -> bool:
    """Whether rows can be grouped by their prediction. A summary's are by truth and error."""
    return holds(context.source, context.predicted)


def size_bands(context: Context) -> Groups:
    """Bands of the prediction where it can be had, and otherwise of the truth.

    In bands of the truth even the best possible model shows a bias, by regression to the mean.
    """
    if _has_predictions(context):
        size, model = context.predicted, context.model
        return bands(size, ranked_between(context, size, model.low, model.high))
    # Ranked together with the errors, so that the bands are no finer than those are known.
    truth = Scores(column("truth"), Grid.spanning(*context.sample.truth_range))
    return bands(truth.values, rank(context.source, truth, None, _band_sums(context)))


def _band_sums(context: Context) -> dict[str, Expr]:
    return error_sums(context, context.predicted, 0.0, [means.ABSOLUTE, means.ERROR])


def by_size(context: Context, groups: Groups) -> tuple[SizeBand, ...]:
    """MAE and bias in each band."""
    wanted = _band_sums(context)
    per_unit = [
        sums_by_unit(context.source, units, wanted, group=groups) for units in context.units
    ]
    sums = {name: each.sum(0) for name, each in per_unit[0].items()}
    columns = [
        mean_estimates(
            context,
            metric,
            metric(sums),
            [Jackknife.of(metric, each, each["rows"]) for each in per_unit],
            limits=metric.range,
        )
        for metric in (means.mae, means.bias)
    ]
    listed = zip(groups.labels, sums["rows"], *columns, strict=True)
    return tuple(
        SizeBand(str(band), int(rows), mae, bias) for band, rows, mae, bias in listed if rows
    )


def density_need(context: Context) -> Query:
    """The query of the two-dimensional histogram. It rests on nothing, so joins the first pass."""
    return Query(list(_squares(context)[0].values()))


def _squares(context: Context) -> tuple[dict[str, Key], float, float]:
    """Where each row falls on a square grid, with the grid's low end and its step."""
    ends = (*context.sample.truth_range, context.model.low, context.model.high)
    low, step = min(ends), (max(ends) - min(ends)) / _DENSITY_STEPS or 1.0

    def square(values: Expr) -> Key:
        return Key(lambda rows: rows.floor((values(rows) - low) / step), _DENSITY_STEPS + 1)

    def truth_plus_error(rows: Rows) -> Column:
        return rows["truth"] + (context.predicted(rows) - rows["truth"])

    prediction = context.predicted if _has_predictions(context) else truth_plus_error
    return {"truth": square(column("truth")), "prediction": square(prediction)}, low, step


def _density(context: Context) -> Density:
    keys, low, step = _squares(context)
    tally = context.source.reduce({name: key.code for name, key in keys.items()})
    truth, prediction = (tuple((low + (tally[name] + 0.5) * step).tolist()) for name in keys)
    return Density(truth, prediction, tuple(tally["rows"].tolist()), step)


def _residual_bins(context: Context, largest: float) -> tuple[Key, float]:
    """Each row's bin of truth - prediction, the middle one about zero; and the bins' width."""
    step, prediction = 2 * largest / (_RESIDUAL_BINS - 1) or 1.0, context.predicted

    def code(rows: Rows) -> Column:
        return rows.floor((rows["truth"] - prediction(rows)) / step + 0.5) + _RESIDUAL_BINS // 2

    return Key(code, _RESIDUAL_BINS), step


def _residuals(context: Context, largest: float) -> Histogram:
    bins, step = _residual_bins(context, largest)
    tally = context.source.reduce({"bin": bins.code})
    counts = np.bincount(tally["bin"] - tally["bin"][0], tally["weight"])
    edges = (np.arange(len(counts) + 1) + int(tally["bin"][0]) - _RESIDUAL_BINS // 2 - 0.5) * step
    return Histogram(tuple(edges.tolist()), tuple(counts.tolist()))


def worst_rows(context: Context, squared: float) -> tuple[WorstRow, ...]:
    """The rows with the largest misses, if rows are held. `squared` is the total squared error."""
    if not holds(context.source, column("row")):
        return ()
    # In this order they break ties, so that a row's position counts only when all else is equal.
    show = {"truth": column("truth"), "prediction": context.predicted}
    show |= {"weight": column("weight")} if context.source.weighted else {}
    show |= {"id": column("id")} if context.sample.id_name else {}
    show["row"] = column("row")
    shown = context.source.largest(miss_size(context.predicted), _WORST, show)
    errors, rows = np.subtract(shown["truth"], shown["prediction"]), shown["row"]
    shares = ratio(errors**2 * shown.get("weight", 1.0), squared)
    named = zip(shown.get("id", rows), rows, strict=True)
    ids = [row if name is None else plain_label(name) for name, row in named]
    columns = ids, rows, shown["truth"], shown["prediction"], errors.tolist(), shares.tolist()
    listed = (WorstRow(*fields) for fields in zip(*columns, strict=True))
    return tuple(row for row in listed if row.error)


def without_worst(
    context: Context, truth: Truth, worst: tuple[WorstRow, ...], metrics: Mapping[str, Estimate]
) -> tuple[WithoutWorst, ...]:
    """The metrics without the worst 1, 3 and 10 rows, and without all outliers if they are more.

    Summed afresh, since taking a huge row from the total would leave only rounding. Rows that
    tie at a cut are left out pro rata.
    """
    rows = context.sample.rows
    counts = [count for count in _LEFT_OUT if count <= len(worst) and 5 * count <= max(rows, 5)]
    if not counts or rows < 3:
        return ()
    size, limit = miss_size(context.predicted), _OUTLIER * metrics["median_absolute_error"].value
    cuts = np.array([abs(worst[count - 1].error) for count in counts])
    # The size at each cut is a bin of its own, wide enough for a query's rounding between scans.
    edges = np.unique([cuts * (1 - _ROUNDING), cuts * (1 + _ROUNDING)])

    def is_outlier(rows: Rows) -> Column:
        return size(rows) > limit

    read = (*means.mae.sums, *means.r2.sums)
    wanted = error_sums(context, context.predicted, truth.median, read)
    bins = Key(lambda rows: rows.bin(size(rows), edges), len(edges) + 1)
    context.source.declare([Query([bins, Key(is_outlier, 2)], wanted)])
    sums = totals(context.source, wanted, bin=bins, outlier=Key(is_outlier, 2))
    sizes = sums["rows"].sum(1, keepdims=True)
    above = sizes.sum() - sizes.cumsum(0)
    rests = [_rest(sums, np.clip((count - above) / sizes.clip(1), 0, 1)) for count in counts]
    outliers = _rest(sums, np.array([0.0, 1.0]))
    if (
        limit
        and 1 < outliers.rows <= _MOST_OUTLIERS * rows
        and (day := _day(context, Key(is_outlier, 2)))
    ):
        rests = [one for one in rests if one.rows != outliers.rows]
        return (WithoutWorst(outliers.rows, outliers.share, outliers.metrics, day), *rests)
    return (
        (*rests, outliers)
        if limit and counts[-1] < outliers.rows <= _MOST_OUTLIERS * rows
        else tuple(rests)
    )


def _rest(sums: Mapping[str, Array], left_out: Array) -> WithoutWorst:
    """The metrics of the rows that remain, given the share of each cell's that is left out."""
    rest = {name: (each * (1 - left_out)).sum() for name, each in sums.items()}
    values = {metric.name: float(metric(rest)) for metric in (means.mae, means.rmse, means.r2)}
    share = ratio((sums["squared"] * left_out).sum(), sums["squared"].sum())
    return WithoutWorst(round((sums["rows"] * left_out).sum()), float(share), values)


def _day(context: Context, outliers: Key) -> str | None:
    """The one day on which nearly all the outliers fall, if there is one."""
    if not context.sample.dated or np.ptp(context.times.scores) < 2 * DAY:
        return None
    days = context.source.where(outliers.code).reduce(
        {"day": lambda rows: rows.floor(rows["time"] / DAY)}
    )
    if days["rows"].max() < _NEARLY_ALL * days.total("rows"):
        return None
    return str(np.datetime64(int(days["day"][days["rows"].argmax()]), "D"))
