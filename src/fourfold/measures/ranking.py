"""ROC-AUC and average precision with their intervals, for one class against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.engine.grid import rank_groups
from fourfold.engine.ranking import Cells, Ranking, Steps
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.source import Source
from fourfold.engine.tally import Tally
from fourfold.engine.units import Key, Units, fitted
from fourfold.measures.catalog.ranking import average_precision, grid_error_bounds, roc_auc
from fourfold.measures.context import FINE_CELLS, Context
from fourfold.measures.estimates import estimates, in_order
from fourfold.measures.result import Estimate
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife, design_effect, leave_one_out
from fourfold.stats.ranking import METHODS, SCATTERS, RankingVariance, ranking_bounds

RANKING_METRICS = (roc_auc, average_precision)

# Values are exact; only their spread is found on merged ranges of scores.
_JACKKNIFE_BINS = 96


@dataclass(frozen=True)
class Reading:
    """What one ranking says of one metric, so that the ranking itself need not be kept."""

    value: float = np.nan
    baseline: float = np.nan
    scatter: RankingVariance = RankingVariance(np.nan, 0.0, 0.0)  # noqa: RUF009 (frozen)
    deff: float = 1.0
    error_bound: float | None = None


def read_ranking(
    context: Context,
    ranking: Ranking,
    cells: Cells,
    dependent: Sequence[Mapping[str, Jackknife]] = (),
) -> dict[str, Reading]:
    """`dependent` holds the jackknives for each way in which the rows depend on each other."""
    steps, found = ranking.steps, {}
    prevalence = ratio(steps.positives, steps.positives + steps.negatives)
    errors = {} if ranking.exact else grid_error_bounds(steps)
    for metric, baseline in zip(RANKING_METRICS, (0.5, prevalence), strict=True):
        name, scatter, deff = metric.name, SCATTERS[metric.name](cells), 1.0
        if dependent:
            jackknives = in_order(context, [each[name] for each in dependent])
            deff = float(design_effect(jackknives, scatter.variance, context.level))
            if not scatter.variance:  # a perfect ranking: count each unit as one row
                units = min(int(jackknife.units) for jackknife in jackknives)
                deff = max(min(scatter.positives, scatter.negatives) / units, 1)
        found[name] = Reading(float(metric(steps)), baseline, scatter, deff, errors.get(name))
    return found


def ranked_estimates(
    context: Context, readings: Sequence[Mapping[str, Reading]]
) -> dict[str, list[Estimate]]:
    """The intervals of many groups or classes at once. One without rows has no readings."""
    found = {}
    for metric in RANKING_METRICS:
        each = [reading.get(metric.name) or Reading() for reading in readings]
        values, baselines, deff, *scatter = np.array(
            [(one.value, one.baseline, one.deff, *vars(one.scatter).values()) for one in each]
        ).T
        bounds = ranking_bounds(metric.name, values, RankingVariance(*scatter), deff, context.level)
        made = estimates(metric, values, bounds, context.method(METHODS[metric.name]), baselines)
        found[metric.name] = [
            estimate if one.error_bound is None else replace(estimate, error_bound=one.error_bound)
            for estimate, one in zip(made, each, strict=True)
        ]
    return found


def score_estimates(context: Context, groups: Key | None) -> dict[str, list[Estimate]]:
    """Of a binary model, in each group."""
    dependent = [score_jackknives(context, units, groups) for units in context.dependence]
    if groups is None:
        whole = read_ranking(
            context, context.ranking, context.cells, [each[0] for each in dependent]
        )
        return ranked_estimates(context, [whole])
    rankings = rank_groups(context.source, context.scores, column("truth"), groups.code)
    readings = {
        group: read_ranking(
            context, ranking, ranking.coarse(FINE_CELLS), [each[group] for each in dependent]
        )
        for group, ranking in rankings.items()
    }
    return ranked_estimates(context, [readings.get(group, {}) for group in range(groups.size)])


def score_jackknives(
    context: Context, units: Units, groups: Key | None
) -> dict[int, dict[str, Jackknife]]:
    scores, edges = context.scores.values, jackknife_edges(context.ranking)
    return ranking_jackknives(context.source, scores, column("truth"), edges, units, groups)


def jackknife_edges(ranking: Ranking) -> Array:
    """Edges that resolve both classes, mostly the positives, to which both metrics respond."""
    marks = []
    for entries, count in [
        (ranking.positive_entries, 2 * _JACKKNIFE_BINS // 3),
        (None, _JACKKNIFE_BINS // 3),
    ]:
        scores = ranking.scores if entries is None else ranking.scores[entries]
        # Closer toward both ends, where a few rows decide the most.
        shares = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
        marks.append(
            scores
            if len(scores) <= count
            else scores[np.rint(shares * (len(scores) - 1)).astype(int)]
        )
    edges = np.unique(np.concatenate(marks))
    inner: Array = edges[edges > ranking.scores[0]]
    return inner


def ranking_jackknives(
    source: Source,
    score: Expr,
    positive: Expr,
    edges: Array,
    units: Units,
    groups: Key | None = None,
) -> dict[int, dict[str, Jackknife]]:
    """For each group that has rows, each metric's jackknife over the units that it has."""
    keys = {"group": groups.code} if groups else {}
    keys |= {"unit": fitted(units, 8 * _JACKKNIFE_BINS).code, "positive": positive}
    tally = source.reduce({**keys, "bin": lambda rows: rows.bin(score(rows), edges)})
    return {
        group: _jackknives(part)
        for group, part in (tally.split("group") if groups else [(0, tally)])
    }


def _jackknives(tally: Tally) -> dict[str, Jackknife]:
    (units, unit), (bins, place) = (
        np.unique(tally[key], return_inverse=True) for key in ("unit", "bin")
    )
    compact = Tally({"unit": unit, "positive": tally["positive"], "bin": place}, tally.sums)
    left = leave_one_out(compact.dense("weight", unit=len(units), positive=2, bin=len(bins)))
    steps = Steps.from_cells(left[:, 0], left[:, 1])
    values = {metric.name: metric(steps) for metric in RANKING_METRICS}
    return {name: Jackknife(each[0] - each[1:], len(units)) for name, each in values.items()}
