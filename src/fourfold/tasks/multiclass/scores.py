"""The metrics that need a score for each of many classes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.partial import NOT_SAVED, has_sums, holds
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key, Units
from fourfold.measures.catalog.counts import class_weights
from fourfold.measures.context import FINE_CELLS, Context
from fourfold.measures.estimates import estimates, mean_estimates, over_units, share_estimates
from fourfold.measures.evaluator import Family, MeanFamily
from fourfold.measures.ranking import (
    jackknife_edges,
    ranking_estimates,
    ranking_jackknives,
    summarise_ranking,
)
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ClassLoss, MacroRanking, MetricSpec, ScoringRule
from fourfold.prepare.sample import Model, TrueClassRank
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Jackknife
from fourfold.stats.proportions import combine
from fourfold.stats.ranking import RankingVariance
from fourfold.tasks.multiclass.counts import ClassCountMetrics
from fourfold.tasks.multiclass.dependence import influences, largest_design_effect

# Among more classes than this, any two move together too little to be worth a second scan.
_MOST_CORRELATED = 30
_CLASS_UNITS = 256


def class_scoring_rules() -> list[ScoringRule]:
    return [rule for rule in metrics_of(ScoringRule) if rule.many_classes]


def applicable_losses(model: Model) -> dict[ScoringRule, ClassLoss]:
    """The loss of each rule that suits the model's kind of score and its number of classes."""
    return {
        rule: rule.many_classes
        for rule in class_scoring_rules()
        if rule.many_classes
        and rule.many_classes.fewest_classes <= len(model.scores)
        and (model.probabilities or not rule.needs_probabilities)
    }


def loss_terms(
    losses: Mapping[ScoringRule, ClassLoss], true_rank: TrueClassRank
) -> dict[str, Expr]:
    """What each row adds to each rule's sum."""

    def term(loss: ClassLoss) -> Expr:
        return lambda rows: loss.of_row(rows, true_rank)

    return {rule.sum: term(loss) for rule, loss in losses.items()}


class ClassScoringRules(MeanFamily):
    """Means of what each row's scores earn, such as the log loss and top-k accuracy."""

    def __init__(self, context: Context, counts: ClassCountMetrics) -> None:
        super().__init__(context)
        assert context.model.true_rank is not None
        self.counts, self.losses = counts, applicable_losses(context.model)
        terms = loss_terms(self.losses, context.model.true_rank)
        self._sums = {name: one for name, one in terms.items() if has_sums(context.source, [one])}

    @property
    def metrics(self) -> Sequence[ScoringRule]:
        return [rule for rule in self.losses if rule.sum in self._sums]

    @property
    def sums(self) -> Mapping[str, Expr]:
        return self._sums

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context, support = self.context, self.counts.table(groups).counts.positives
        per_unit = [self.unit_sums(units, groups) for units in context.units]
        sums, shares = over_units(per_unit[0]), ratio(support, support.sum(-1, keepdims=True))
        result = {}
        for rule, loss in self.losses.items():
            if rule.sum not in self._sums:
                result[rule.name] = estimates(rule, sums["rows"] * np.nan, undefined=NOT_SAVED)
                continue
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
        together = scores_together(context)
        correlated = context.dependence or (together and count <= _MOST_CORRELATED)
        kinds, parts = context.units if correlated else (), [one.part for one in self.metrics]
        summaries, jackknives, apart = {}, [], []
        for code in range(count):
            ranking = one_vs_rest(context, code)
            jackknives.append([self._of_class(code, ranking, units) for units in kinds])
            apart.append({} if together else influences(parts, ranking))
            dependent = jackknives[-1] if context.dependence else []
            cells = ranking.coarse(FINE_CELLS // 4)
            summaries[code] = summarise_ranking(context, parts, ranking, cells, dependent)
        result = {}
        for metric in self.metrics:
            name, each = metric.part.name, ranking_estimates(context, metric.part, summaries, count)
            weights = class_weights(np.array([one.value for one in each]))
            if together:
                ways = zip(*jackknives, strict=True)
                deff = _design_effect(
                    _stacked([one[name] for one in way]) * weights for way in ways
                )
            else:
                deff = largest_design_effect(context, [one[name] for one in apart], weights)
            samplings = [summary[name].sampling for summary in summaries.values()]
            result[metric] = _macro(context, metric, each, samplings, deff, together), each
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
            is_class(code),
            jackknife_edges(ranking),
            units.at_most(_CLASS_UNITS),
        )[0]


def scores_together(context: Context) -> bool:
    """Whether each row's scores are known together. A summary keeps each class's apart."""
    return holds(context.source, *map(column, context.model.scores))


def one_vs_rest(context: Context, code: int) -> Ranking:
    model = context.model
    scores = Scores(column(model.scores[code]), Grid(probabilities=model.probabilities))
    return rank(context.source, scores, is_class(code))


def is_class(code: int) -> Expr:
    return lambda rows: rows["truth"] == code


def _design_effect(ways: Iterable[Array]) -> float:
    """The variance of a sum over classes, over what it would be if they were independent.

    Each way in which rows depend on each other has its shifts, by unit and then class.
    """
    ratios = (ratio((shifts.sum(-1) ** 2).sum(), (shifts**2).sum()) for shifts in ways)
    return float(np.fmax.reduce([1.0, *ratios]))


def _macro(
    context: Context,
    metric: MetricSpec,
    each: list[Estimate],
    samplings: list[RankingVariance],
    deff: float,
    measured: bool,
) -> Estimate:
    """The classes' intervals, combined by MOVER, and widened by how the classes move together.

    `deff` says how much; unless it was `measured`, it is an upper bound.
    """
    values, low, high, floors = np.array([(c.value, c.low, c.high, c.baseline) for c in each]).T
    weights = class_weights(values)
    variances, excess = np.nan_to_num([(one.variance, one.excess) for one in samplings]).T
    least = z_for(context.level) * np.sqrt(deff * weights**2 @ variances)
    # A class with a single row has no interval of its own, so it could be anything.
    ends = np.nan_to_num(low), np.nan_to_num(high, nan=1.0)
    low, high = combine(values, ends, weights, deff, least)
    # Noise averages away over the classes, but what each one runs high by does not.
    low -= (weights @ excess) * (1 - np.sqrt(weights @ weights))
    method, floor = context.method("each class's interval, combined"), (floors * weights).sum()
    if not measured:  # nor can the classes do more than move as one
        low, high = max(low, weights @ ends[0]), min(high, weights @ ends[1])
        method += ", at the most that the classes could move together"
    [macro] = estimates(metric, metric(values), (max(low, 0), min(high, 1)), method, floor)
    errors = np.nan_to_num([one.error_bound or 0.0 for one in each])
    return replace(macro, error_bound=float(weights @ errors)) if errors.any() else macro


def _stacked(jackknives: list[Jackknife]) -> Array:
    """The shifts, by unit and class. A class that is undefined without a unit shifts by 0."""
    shifts: Array = np.nan_to_num(np.stack([jackknife.shifts for jackknife in jackknives], -1))
    return shifts
