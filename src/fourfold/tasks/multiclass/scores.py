"""The metrics that need a score for each of many classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key, Units
from fourfold.measures.catalog.counts import class_weights
from fourfold.measures.context import FINE_CELLS, Context
from fourfold.measures.estimates import estimates, mean_estimates, over_units, share_estimates
from fourfold.measures.evaluator import Family
from fourfold.measures.means import MeanFamily
from fourfold.measures.ranking import (
    jackknife_edges,
    ranking_estimates,
    ranking_jackknives,
    summarise_ranking,
)
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ClassLoss, MacroRanking, MetricSpec, ScoringRule
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Jackknife
from fourfold.stats.proportions import combine
from fourfold.stats.ranking import RankingVariance
from fourfold.tasks.multiclass.counts import ClassCountMetrics

# Among more classes than this, any two move together too little to be worth a second scan.
_MOST_CORRELATED = 30
_CLASS_UNITS = 256


def class_scoring_rules() -> list[ScoringRule]:
    return [rule for rule in metrics_of(ScoringRule) if rule.many_classes]


class ClassScoringRules(MeanFamily):
    """Means of what each row's scores earn, such as the log loss and top-k accuracy."""

    def __init__(self, context: Context, counts: ClassCountMetrics) -> None:
        super().__init__(context)
        self.counts, model = counts, context.model
        self.losses = {
            rule: rule.many_classes
            for rule in class_scoring_rules()
            if rule.many_classes
            and rule.many_classes.fewest_classes <= len(context.sample.classes)
            and (model.probabilities or not rule.needs_probabilities)
        }

    @property
    def metrics(self) -> Sequence[ScoringRule]:
        return list(self.losses)

    @property
    def sums(self) -> Mapping[str, Expr]:
        true_rank = self.context.model.true_rank
        assert true_rank is not None

        def of_row(loss: ClassLoss) -> Expr:
            return lambda rows: loss.of_row(rows, true_rank)

        return {rule.sum: of_row(loss) for rule, loss in self.losses.items()}

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context, support = self.context, self.counts.table(groups).counts.positives
        per_unit = [self.unit_sums(units, groups) for units in context.units]
        sums, shares = over_units(per_unit[0]), ratio(support, support.sum(-1, keepdims=True))
        result = {}
        for rule, loss in self.losses.items():
            jackknives = [Jackknife.of(rule, each, each["rows"]) for each in per_unit]
            value, baseline = rule(sums), rule({rule.sum: loss.baseline(shares), "weight": 1.0})
            if rule.unit == "share":
                each = share_estimates(context, rule, value, jackknives, sums["rows"], baseline)
            else:
                unseen = 0.0, ratio(loss.bad, sums["rows"])
                each = mean_estimates(
                    context,
                    rule,
                    value,
                    jackknives,
                    baseline,
                    rule.range,
                    unseen=unseen,
                    steady=0.0,
                )
            result[rule.name] = each
        return result


class MacroRankings(Family):
    """Each class's score against the rest, and the averages over the classes."""

    overall_only = True

    @property
    def metrics(self) -> Sequence[MacroRanking]:
        return metrics_of(MacroRanking)

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        if not self.context.model.scores:
            unscored = Estimate(np.nan, undefined="it needs a score for each class")
            return {metric.name: [unscored] for metric in self.metrics}
        return {metric.name: [macro] for metric, (macro, _) in self.by_metric.items()}

    @cached_property
    def by_metric(self) -> Mapping[MacroRanking, tuple[Estimate, list[Estimate]]]:
        """The average, and each class's own estimate."""
        context, count = self.context, len(self.context.sample.classes)
        kinds = context.units if context.dependence or count <= _MOST_CORRELATED else ()
        parts, summaries, jackknives = [metric.part for metric in self.metrics], {}, []
        for code in range(count):
            ranking = one_vs_rest(context, code)
            jackknives.append([self._of_class(code, ranking, units) for units in kinds])
            dependent = jackknives[-1] if context.dependence else []
            cells = ranking.coarse(FINE_CELLS // 4)
            summaries[code] = summarise_ranking(context, parts, ranking, cells, dependent)
        result = {}
        for metric in self.metrics:
            name, each = metric.part.name, ranking_estimates(context, metric.part, summaries, count)
            shifts = [_stacked([one[name] for one in way]) for way in zip(*jackknives, strict=True)]
            samplings = [summary[name].sampling for summary in summaries.values()]
            result[metric] = _macro(context, metric, each, samplings, shifts), each
        return result

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        codes = range(len(self.context.model.scores))
        classes = [self._of_class(code, one_vs_rest(self.context, code), units) for code in codes]
        result = {}
        for metric in self.metrics if classes else ():
            each = [one[metric.part.name] for one in classes]
            defined = sum(not np.isnan(one.shifts).all() for one in each)
            shifts = ratio(_stacked(each).sum(-1, keepdims=True), defined)
            result[metric.name] = Jackknife(shifts, each[0].units)
        return result

    def _of_class(self, code: int, ranking: Ranking, units: Units) -> dict[str, Jackknife]:
        return ranking_jackknives(
            self.context.source,
            [metric.part for metric in self.metrics],
            column(self.context.model.scores[code]),
            _is_class(code),
            jackknife_edges(ranking),
            units.at_most(_CLASS_UNITS),
        )[0]


def one_vs_rest(context: Context, code: int) -> Ranking:
    model = context.model
    scores = Scores(column(model.scores[code]), Grid(probabilities=model.probabilities))
    return rank(context.source, scores, _is_class(code))


def _is_class(code: int) -> Expr:
    return lambda rows: rows["truth"] == code


def _macro(
    context: Context,
    metric: MetricSpec,
    each: list[Estimate],
    samplings: list[RankingVariance],
    shifts: list[Array],
) -> Estimate:
    """The classes' intervals, combined, and widened by how much the classes move together."""
    values, low, high, floors = np.array([(c.value, c.low, c.high, c.baseline) for c in each]).T
    weights = class_weights(values)
    ways = [way * weights for way in shifts]
    deff = np.fmax.reduce([1.0, *(ratio((w.sum(-1) ** 2).sum(), (w**2).sum()) for w in ways)])
    variances, excess = np.nan_to_num([(one.variance, one.excess) for one in samplings]).T
    least = z_for(context.level) * np.sqrt(deff * weights**2 @ variances)
    # A class with a single row has no interval of its own, so it could be anything.
    ends = np.nan_to_num(low), np.nan_to_num(high, nan=1.0)
    low, high = combine(values, ends, weights, deff, least)
    # Noise averages away over the classes, but what each one runs high by does not.
    low -= (weights @ excess) * (1 - np.sqrt(weights @ weights))
    method, floor = context.method("each class's interval, combined"), (floors * weights).sum()
    [macro] = estimates(metric, metric(values), (max(low, 0), min(high, 1)), method, floor)
    errors = np.nan_to_num([one.error_bound or 0.0 for one in each])
    return replace(macro, error_bound=float(weights @ errors)) if errors.any() else macro


def _stacked(jackknives: list[Jackknife]) -> Array:
    """Units by classes. A class that is undefined without a unit does not move the average."""
    shifts: Array = np.nan_to_num(np.stack([jackknife.shifts for jackknife in jackknives], -1))
    return shifts
