"""The metrics that need a score for each of many classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.analysis.measured import estimates, mean_estimates, share_estimates
from fourfold.analysis.probabilities import BAD_SURPRISE
from fourfold.analysis.ranked import (
    RANKING_METRICS,
    ledger_edges,
    ranked_estimates,
    ranking_jackknives,
    read_ranking,
)
from fourfold.analysis.study import FINE_CELLS, Study
from fourfold.analysis.units import Key, Units, ledger
from fourfold.formulas import means
from fourfold.formulas.counts import average, class_weights
from fourfold.formulas.metric import METRICS, Metric, ratio
from fourfold.inputs.array_rows import ArrayRows
from fourfold.results.estimate import Estimate
from fourfold.tally import losses
from fourfold.tally.grid import Grid, Scores, rank
from fourfold.tally.ranking import Ranking
from fourfold.tally.rows import Array, Expr, column
from fourfold.uncertainty.jackknife import Jackknife
from fourfold.uncertainty.quantiles import z_for
from fourfold.uncertainty.ranking import Scatter
from fourfold.uncertainty.shares import combine

# Among more classes than this, any two move together too little to be worth a second scan.
_MOST_CORRELATED = 30
_CLASS_UNITS = 256


def class_rankings(study: Study) -> tuple[list[dict[str, Estimate]], dict[str, Estimate]]:
    """Each class's ROC-AUC and average precision against the rest, and their macro averages."""
    count = len(study.sample.classes)
    schemes = study.units if study.dependence or count <= _MOST_CORRELATED else ()
    readings, moves = [], []
    for code in range(count):
        ranking = one_vs_rest(study, code)
        moves.append([_jackknives(study, code, ranking, units) for units in schemes])
        dependent = moves[-1] if study.dependence else []
        readings.append(read_ranking(study, ranking, ranking.coarse(FINE_CELLS // 4), dependent))
    ranked, macro = ranked_estimates(study, readings), {}
    for name, each in ranked.items():
        shifts = [_stacked([move[name] for move in way]) for way in zip(*moves, strict=True)]
        scatters = [reading[name].scatter for reading in readings]
        macro[f"macro_{name}"] = _macro(study, METRICS[f"macro_{name}"], each, scatters, shifts)
    return [{name: each[code] for name, each in ranked.items()} for code in range(count)], macro


def _macro(
    study: Study, metric: Metric, each: list[Estimate], scatters: list[Scatter], shifts: list[Array]
) -> Estimate:
    """The classes' intervals, combined, and stretched by how much the classes move together."""
    values, low, high, floors = np.array([(c.value, c.low, c.high, c.baseline) for c in each]).T
    weights = class_weights(values)
    ways = [way * weights for way in shifts]
    stretch = np.fmax.reduce([1.0, *(ratio((w.sum(-1) ** 2).sum(), (w**2).sum()) for w in ways)])
    variances, excess = np.nan_to_num([(one.variance, one.excess) for one in scatters]).T
    least = z_for(study.level) * np.sqrt(stretch * weights**2 @ variances)
    # A class with a single row has no interval of its own, so it could be anything.
    ends = np.nan_to_num(low), np.nan_to_num(high, nan=1.0)
    low, high = combine(values, ends, weights, stretch, least)
    # Noise averages away over the classes, but what each one runs high by does not.
    low -= (weights @ excess) * (1 - np.sqrt(weights @ weights))
    method, floor = study.method("each class's interval, combined"), (floors * weights).sum()
    [macro] = estimates(metric, average(values), (max(low, 0), min(high, 1)), method, floor)
    errors = np.nan_to_num([one.error_bound or 0.0 for one in each])
    return replace(macro, error_bound=float(weights @ errors)) if errors.any() else macro


def macro_jackknives(study: Study, units: Units) -> dict[str, Jackknife]:
    rankings = (one_vs_rest(study, code) for code in range(len(study.sample.classes)))
    moves = [_jackknives(study, code, ranking, units) for code, ranking in enumerate(rankings)]
    found = {}
    for metric in RANKING_METRICS:
        each = [move[metric.name] for move in moves]
        defined = sum(not np.isnan(one.shifts).all() for one in each)
        shifts = ratio(_stacked(each).sum(-1, keepdims=True), defined)
        found[f"macro_{metric.name}"] = Jackknife(shifts, each[0].units)
    return found


def loss_jackknives(study: Study, units: Units, groups: Key | None) -> dict[str, Jackknife]:
    sums = ledger(study.source, units, _losses(study), group=groups)
    return {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in _metrics(study)}


def loss_estimates(study: Study, groups: Key | None, support: Array) -> dict[str, list[Estimate]]:
    """The baseline gives every row each class's share of the rows."""
    ledgers = [ledger(study.source, units, _losses(study), group=groups) for units in study.units]
    sums = {name: each.sum(0) for name, each in ledgers[0].items()}
    shares = ratio(support, support.sum(-1, keepdims=True))
    idle = {f"top_{k}": np.sort(shares)[:, -k:].sum(-1) for k in means.TOP_K}
    idle["squared"] = 1 - (shares**2).sum(-1)
    idle["surprise"] = (shares * losses.surprise(ArrayRows(idle.__getitem__), shares)).sum(-1)
    found = {
        metric.name: estimates(
            metric, np.full(len(support), np.nan), undefined=study.model.not_probabilities
        )
        for metric in (means.log_loss, means.brier)
    }
    for metric in _metrics(study):
        jackknives = [Jackknife.of(metric, each, each["rows"]) for each in ledgers]
        baseline = metric({**idle, "weight": 1.0})
        if metric.unit == "share":
            found[metric.name] = share_estimates(
                study, metric, metric(sums), jackknives, sums["rows"], baseline
            )
        else:
            most, bad = (2.0, 1.5) if metric is means.brier else (np.inf, BAD_SURPRISE)
            unseen = 0.0, ratio(bad, sums["rows"])
            found[metric.name] = mean_estimates(
                study,
                metric,
                metric(sums),
                jackknives,
                baseline,
                (0.0, most),
                unseen=unseen,
                steady=0.0,
            )
    return found


def _metrics(study: Study) -> list[Metric]:
    tops = [metric for k, metric in means.TOP_K.items() if k < len(study.sample.classes)]
    return [means.log_loss, means.brier, *tops] if study.model.probabilities else tops


def _losses(study: Study) -> Mapping[str, Expr]:
    standing = study.model.standing
    assert standing is not None

    def within(k: int) -> Expr:
        """Where the true class ties with others, its share of the places left."""
        return lambda rows: rows.clip((rows[standing.above] * -1 + k) / rows[standing.level], 0, 1)

    found = {f"top_{k}": within(k) for k in means.TOP_K if k < len(study.model.scores)}
    if study.model.probabilities:
        found["surprise"] = lambda rows: losses.surprise(rows, rows[standing.chance])
        found["squared"] = lambda rows: rows[standing.squares] - rows[standing.chance] * 2 + 1
    return found


def _is_class(code: int) -> Expr:
    return lambda rows: rows["truth"] == code


def one_vs_rest(study: Study, code: int) -> Ranking:
    scores = Scores(column(study.model.scores[code]), Grid(probabilities=study.model.probabilities))
    return rank(study.source, scores, _is_class(code))


def _jackknives(study: Study, code: int, ranking: Ranking, units: Units) -> dict[str, Jackknife]:
    score, edges = column(study.model.scores[code]), ledger_edges(ranking)
    return ranking_jackknives(
        study.source, score, _is_class(code), edges, units.at_most(_CLASS_UNITS)
    )[0]


def _stacked(jackknives: list[Jackknife]) -> Array:
    """Units by classes. A class that is undefined without a unit does not move the average."""
    shifts: Array = np.nan_to_num(np.stack([jackknife.shifts for jackknife in jackknives], -1))
    return shifts
