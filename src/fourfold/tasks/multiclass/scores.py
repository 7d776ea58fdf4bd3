"""The metrics that need a score for each of many classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, ArrayRows, Expr, column
from fourfold.engine.units import Key, Units, sums_by_unit
from fourfold.measures import losses
from fourfold.measures.catalog import means
from fourfold.measures.catalog.counts import average, class_weights
from fourfold.measures.context import FINE_CELLS, Context
from fourfold.measures.estimates import estimates, mean_estimates, share_estimates
from fourfold.measures.ranking import (
    RANKING_METRICS,
    jackknife_edges,
    ranked_estimates,
    ranking_jackknives,
    read_ranking,
)
from fourfold.measures.result import Estimate
from fourfold.measures.spec import METRICS, MetricSpec
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Jackknife
from fourfold.stats.proportions import combine
from fourfold.stats.ranking import RankingVariance
from fourfold.tasks.binary.losses import BAD_LOG_LOSS

# Among more classes than this, any two move together too little to be worth a second scan.
_MOST_CORRELATED = 30
_CLASS_UNITS = 256


def class_rankings(context: Context) -> tuple[list[dict[str, Estimate]], dict[str, Estimate]]:
    """Each class's ROC-AUC and average precision against the rest, and their macro averages."""
    count = len(context.sample.classes)
    schemes = context.units if context.dependence or count <= _MOST_CORRELATED else ()
    readings, moves = [], []
    for code in range(count):
        ranking = one_vs_rest(context, code)
        moves.append([_jackknives(context, code, ranking, units) for units in schemes])
        dependent = moves[-1] if context.dependence else []
        readings.append(read_ranking(context, ranking, ranking.coarse(FINE_CELLS // 4), dependent))
    ranked, macro = ranked_estimates(context, readings), {}
    for name, each in ranked.items():
        shifts = [_stacked([move[name] for move in way]) for way in zip(*moves, strict=True)]
        scatters = [reading[name].scatter for reading in readings]
        macro[f"macro_{name}"] = _macro(context, METRICS[f"macro_{name}"], each, scatters, shifts)
    return [{name: each[code] for name, each in ranked.items()} for code in range(count)], macro


def _macro(
    context: Context,
    metric: MetricSpec,
    each: list[Estimate],
    scatters: list[RankingVariance],
    shifts: list[Array],
) -> Estimate:
    """The classes' intervals, combined, and stretched by how much the classes move together."""
    values, low, high, floors = np.array([(c.value, c.low, c.high, c.baseline) for c in each]).T
    weights = class_weights(values)
    ways = [way * weights for way in shifts]
    stretch = np.fmax.reduce([1.0, *(ratio((w.sum(-1) ** 2).sum(), (w**2).sum()) for w in ways)])
    variances, excess = np.nan_to_num([(one.variance, one.excess) for one in scatters]).T
    least = z_for(context.level) * np.sqrt(stretch * weights**2 @ variances)
    # A class with a single row has no interval of its own, so it could be anything.
    ends = np.nan_to_num(low), np.nan_to_num(high, nan=1.0)
    low, high = combine(values, ends, weights, stretch, least)
    # Noise averages away over the classes, but what each one runs high by does not.
    low -= (weights @ excess) * (1 - np.sqrt(weights @ weights))
    method, floor = context.method("each class's interval, combined"), (floors * weights).sum()
    [macro] = estimates(metric, average(values), (max(low, 0), min(high, 1)), method, floor)
    errors = np.nan_to_num([one.error_bound or 0.0 for one in each])
    return replace(macro, error_bound=float(weights @ errors)) if errors.any() else macro


def macro_jackknives(context: Context, units: Units) -> dict[str, Jackknife]:
    rankings = (one_vs_rest(context, code) for code in range(len(context.sample.classes)))
    moves = [_jackknives(context, code, ranking, units) for code, ranking in enumerate(rankings)]
    found = {}
    for metric in RANKING_METRICS:
        each = [move[metric.name] for move in moves]
        defined = sum(not np.isnan(one.shifts).all() for one in each)
        shifts = ratio(_stacked(each).sum(-1, keepdims=True), defined)
        found[f"macro_{metric.name}"] = Jackknife(shifts, each[0].units)
    return found


def loss_jackknives(context: Context, units: Units, groups: Key | None) -> dict[str, Jackknife]:
    sums = sums_by_unit(context.source, units, _losses(context), group=groups)
    return {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in _metrics(context)}


def loss_estimates(
    context: Context, groups: Key | None, support: Array
) -> dict[str, list[Estimate]]:
    """The baseline gives every row each class's share of the rows."""
    per_unit = [
        sums_by_unit(context.source, units, _losses(context), group=groups)
        for units in context.units
    ]
    sums = {name: each.sum(0) for name, each in per_unit[0].items()}
    shares = ratio(support, support.sum(-1, keepdims=True))
    idle = {f"top_{k}": np.sort(shares)[:, -k:].sum(-1) for k in means.TOP_K}
    idle["squared"] = 1 - (shares**2).sum(-1)
    idle["surprise"] = (shares * losses.log_loss(ArrayRows(idle.__getitem__), shares)).sum(-1)
    found = {
        metric.name: estimates(
            metric, np.full(len(support), np.nan), undefined=context.model.not_probabilities
        )
        for metric in (means.brier, means.log_loss)
    }
    for metric in _metrics(context):
        jackknives = [Jackknife.of(metric, each, each["rows"]) for each in per_unit]
        baseline = metric({**idle, "weight": 1.0})
        if metric.unit == "share":
            found[metric.name] = share_estimates(
                context, metric, metric(sums), jackknives, sums["rows"], baseline
            )
        else:
            most, bad = (2.0, 1.5) if metric is means.brier else (np.inf, BAD_LOG_LOSS)
            unseen = 0.0, ratio(bad, sums["rows"])
            found[metric.name] = mean_estimates(
                context,
                metric,
                metric(sums),
                jackknives,
                baseline,
                (0.0, most),
                unseen=unseen,
                steady=0.0,
            )
    return found


def _metrics(context: Context) -> list[MetricSpec]:
    tops = [metric for k, metric in means.TOP_K.items() if k < len(context.sample.classes)]
    return [means.brier, means.log_loss, *tops] if context.model.probabilities else tops


def _losses(context: Context) -> Mapping[str, Expr]:
    true_rank = context.model.true_rank
    assert true_rank is not None

    def within(k: int) -> Expr:
        """Where the true class ties with others, its share of the places left."""
        return lambda rows: rows.clip(
            (rows[true_rank.above] * -1 + k) / rows[true_rank.level], 0, 1
        )

    found = {f"top_{k}": within(k) for k in means.TOP_K if k < len(context.model.scores)}
    if context.model.probabilities:
        found["surprise"] = lambda rows: losses.log_loss(rows, rows[true_rank.chance])
        found["squared"] = lambda rows: rows[true_rank.squares] - rows[true_rank.chance] * 2 + 1
    return found


def _is_class(code: int) -> Expr:
    return lambda rows: rows["truth"] == code


def one_vs_rest(context: Context, code: int) -> Ranking:
    scores = Scores(
        column(context.model.scores[code]), Grid(probabilities=context.model.probabilities)
    )
    return rank(context.source, scores, _is_class(code))


def _jackknives(
    context: Context, code: int, ranking: Ranking, units: Units
) -> dict[str, Jackknife]:
    score, edges = column(context.model.scores[code]), jackknife_edges(ranking)
    return ranking_jackknives(
        context.source, score, _is_class(code), edges, units.at_most(_CLASS_UNITS)
    )[0]


def _stacked(jackknives: list[Jackknife]) -> Array:
    """Units by classes. A class that is undefined without a unit does not move the average."""
    shifts: Array = np.nan_to_num(np.stack([jackknife.shifts for jackknife in jackknives], -1))
    return shifts
