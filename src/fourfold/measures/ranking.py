"""The family of ranking metrics, for one class against the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from fourfold.engine.grid import rank_groups
from fourfold.engine.ranking import Cells, Ranking, Steps
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.source import Source
from fourfold.engine.tally import Tally
from fourfold.engine.units import Key, Units, fitted
from fourfold.measures.catalog.ranking import roc_auc
from fourfold.measures.context import FINE_CELLS, Context
from fourfold.measures.estimates import estimates, in_order
from fourfold.measures.evaluator import Family
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import RankingMetric
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife, design_effect, leave_one_out
from fourfold.stats.ranking import RankingVariance

# Values are exact; only their jackknives are taken on merged ranges of scores.
_JACKKNIFE_BINS = 96


@dataclass(frozen=True)
class RankingSummary:
    """What one ranking says of one metric, so that the ranking itself need not be kept."""

    value: float
    baseline: float
    sampling: RankingVariance
    deff: float
    error_bound: float | None


class RankingMetrics(Family):
    """Of a binary model's score. A ranking takes a sort, so it shares no pass."""

    @property
    def metrics(self) -> Sequence[RankingMetric]:
        return metrics_of(RankingMetric)

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        summaries, count = self._summaries(groups), groups.size if groups else 1
        return {
            metric.name: ranking_estimates(self.context, metric, summaries, count)
            for metric in self.metrics
        }

    def excess(self, name: str) -> float:
        summary = self._summaries(None)[0][name]
        return float(summary.sampling.excess * np.sqrt(summary.deff))

    def _summaries(self, groups: Key | None) -> dict[int, dict[str, RankingSummary]]:
        context = self.context
        smooth = [metric for metric in self.metrics if metric.smooth]
        dependent = [self._jackknives(smooth, units, groups) for units in context.dependence]

        def summary(group: int, ranking: Ranking, cells: Cells) -> dict[str, RankingSummary]:
            own = [each[group] for each in dependent]
            return summarise_ranking(context, self.metrics, ranking, cells, own)

        if groups is None:
            return {0: summary(0, context.ranking, context.cells)}
        rankings = rank_groups(context.source, context.scores, column("truth"), groups.code)
        return {
            group: summary(group, ranking, ranking.coarse(FINE_CELLS))
            for group, ranking in rankings.items()
        }

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        """Of all the rows only, as each group has units of its own."""
        whole = self._jackknives(self.metrics, units, None)[0]
        return {name: Jackknife(each.shifts[:, None], each.units) for name, each in whole.items()}

    def group_jackknives(self, units: Units, groups: Key) -> Callable[[str, int], Jackknife]:
        jackknives = self._jackknives(self.metrics, units, groups)
        return lambda name, group: jackknives[group][name]

    def _jackknives(
        self, metrics: Sequence[RankingMetric], units: Units, groups: Key | None
    ) -> dict[int, dict[str, Jackknife]]:
        context = self.context
        score, edges = context.scores.values, jackknife_edges(context.ranking)
        return ranking_jackknives(
            context.source, metrics, score, column("truth"), edges, units, groups
        )


def summarise_ranking(
    context: Context,
    metrics: Sequence[RankingMetric],
    ranking: Ranking,
    cells: Cells,
    dependent: Sequence[Mapping[str, Jackknife]] = (),
) -> dict[str, RankingSummary]:
    """`dependent` holds the jackknives for each way in which the rows depend on each other."""
    steps = ranking.steps
    summaries: dict[str, RankingSummary] = {}
    prevalence = ratio(steps.positives, steps.positives + steps.negatives)
    for metric in metrics:
        sampling, deff = metric.interval.variance(cells), 1.0
        if not metric.smooth:
            deff = summaries[roc_auc.name].deff
        elif dependent:
            jackknives = in_order(context, [each[metric.name] for each in dependent])
            deff = float(design_effect(jackknives, sampling.variance, context.level))
            if not sampling.variance:  # a perfect ranking: count each unit as one row
                units = min(int(jackknife.units) for jackknife in jackknives)
                deff = max(min(sampling.positives, sampling.negatives) / units, 1)
        bound = None if ranking.exact else float(metric.grid_bound(steps))
        summaries[metric.name] = RankingSummary(
            float(metric(steps)), metric.baseline(prevalence), sampling, deff, bound
        )
    return summaries


def ranking_estimates(
    context: Context,
    metric: RankingMetric,
    summaries: Mapping[int, Mapping[str, RankingSummary]],
    count: int,
) -> list[Estimate]:
    """The intervals of `count` groups or classes at once. One without rows has no summary."""
    own = {group: summary[metric.name] for group, summary in summaries.items()}
    shape = type(next(iter(own.values())).sampling)
    table = np.full((count, 3 + len(fields(shape))), np.nan)
    for group, one in own.items():
        table[group] = one.value, one.baseline, one.deff, *vars(one.sampling).values()
    values, baselines, deff, *sampling = table.T
    bounds = metric.interval.bounds(values, shape(*sampling), deff, context.level)
    made = estimates(metric, values, bounds, context.method(metric.interval.method), baselines)
    for group, one in own.items():
        if one.error_bound is not None:
            made[group] = replace(made[group], error_bound=one.error_bound)
    return made


def jackknife_edges(ranking: Ranking) -> Array:
    """Edges that resolve both classes, mostly the positives, to which ranking metrics respond."""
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
    metrics: Sequence[RankingMetric],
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
        group: _jackknives(part, metrics)
        for group, part in (tally.split("group") if groups else [(0, tally)])
    }


def _jackknives(tally: Tally, metrics: Sequence[RankingMetric]) -> dict[str, Jackknife]:
    (units, unit), (bins, place) = (
        np.unique(tally[key], return_inverse=True) for key in ("unit", "bin")
    )
    compact = Tally({"unit": unit, "positive": tally["positive"], "bin": place}, tally.sums)
    left = leave_one_out(compact.dense("weight", unit=len(units), positive=2, bin=len(bins)))
    steps = Steps.from_cells(left[:, 0], left[:, 1])
    values = {metric.name: metric(steps) for metric in metrics}
    return {name: Jackknife(each[0] - each[1:], len(units)) for name, each in values.items()}
