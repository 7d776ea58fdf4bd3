"""The scoring rules of a binary model's probabilities, with their intervals."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.memory import ArraySource
from fourfold.engine.partial import NOT_SAVED, has_sums
from fourfold.engine.rows import Array, ArrayRows, Expr
from fourfold.engine.units import Key, Query, Units, totals
from fourfold.measures.context import Context
from fourfold.measures.counts import TRUTH
from fourfold.measures.estimates import estimates, mean_estimates, over_units
from fourfold.measures.evaluator import MeanFamily
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ScoringRule
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife


def binary_scoring_rules() -> list[ScoringRule]:
    return [rule for rule in metrics_of(ScoringRule) if rule.two_classes]


class BinaryScoringRules(MeanFamily):
    """Mean losses of the probabilities, such as the Brier score and the log loss.

    Over all rows the ranking gives a jackknife by row, so independent rows need no pass.
    """

    @property
    def metrics(self) -> Sequence[ScoringRule]:
        source, terms = self.context.source, self.context.losses
        return [rule for rule in binary_scoring_rules() if has_sums(source, [terms[rule.sum]])]

    @property
    def sums(self) -> Mapping[str, Expr]:
        return self.context.losses

    def needs(self, groups: Key | None) -> Iterable[Query]:
        return [one for units in self._units(groups) for one in self.unit_needs(units, groups)]

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context, sizes = self.context, class_sizes(self.context, groups)
        classes = sizes["weight"]
        # What one more row of the rarer class would weigh, as a share of the whole.
        grains = ratio(sizes["squares"], classes)
        rarer = np.where(classes[:, 1] <= classes[:, 0], grains[:, 1], grains[:, 0])
        one_row = ratio(np.where(np.isnan(rarer), np.fmax(*grains.T), rarer), classes.sum(-1))
        per_unit = [self.unit_sums(units, groups) for units in self._units(groups)]
        sums = over_units(per_unit[0]) if per_unit else _totals(context)
        prevalence = ratio(classes[:, 1:], classes.sum(-1, keepdims=True))
        at_prevalence = _losses(context, prevalence, axis=-1)
        baseline = {name: (loss * classes).sum(-1) for name, loss in at_prevalence.items()}
        result, known = {}, self.metrics
        for rule in binary_scoring_rules():
            assert rule.two_classes is not None
            if rule not in known:
                result[rule.name] = estimates(rule, one_row * np.nan, undefined=NOT_SAVED)
                continue
            value = rule(sums)
            jackknives = [Jackknife.of(rule, each, each["rows"]) for each in per_unit]
            if groups is None:
                cells = context.cells
                at_middles = _losses(context, (cells.low + cells.high) / 2, axis=0)
                jackknives.append(_by_row(rule({**at_middles, "weight": 1.0}) - value, cells.sums))
            result[rule.name] = mean_estimates(
                context,
                rule,
                value,
                jackknives,
                rule({**baseline, "weight": classes.sum(-1)}),
                (rule.range[0], rule.two_classes.worst),
                unseen=(0.0, rule.two_classes.bad * one_row),
                steady=0.0,
            )
        return result

    def _units(self, groups: Key | None) -> Sequence[Units]:
        return self.context.units if groups else self.context.dependence


def class_sizes(context: Context, groups: Key | None) -> Mapping[str, Array]:
    """The rows, weight and squared weight of each group's negatives and positives."""
    if groups is None and context.model.scores:
        whole = context.source.once(
            ("classes", context.model), lambda: context.ranking.cells(np.zeros(1, dtype=np.intp))
        )
        return {name: sums.T for name, sums in whole.sums.items()}
    return totals(context.source, group=groups, truth=TRUTH)


def _entries(context: Context) -> ArraySource:
    """The ranking as a source of its own: one weighted row for each score and class."""
    tally = context.ranking.tally
    columns = {"truth": tally["positive"], context.model.scores[0]: tally["score"]}
    weight = {} if "weight" in tally.ones else {"weight": tally["weight"]}
    return ArraySource({**columns, **weight}, len(tally))


def _totals(context: Context) -> Mapping[str, Values]:
    tally = (
        _entries(context).reduce({}, context.losses)
        if context.ranking.exact
        else context.ranking.tally
    )
    return {name: np.array([tally.total(name)]) for name in ("weight", *context.losses)}


def _losses(context: Context, scores: Array, axis: int) -> dict[str, Array]:
    """The losses of a negative and of a positive with these scores, along one axis."""
    truth = np.array([False, True]) if axis else np.array([[False], [True]])
    rows = ArrayRows({"truth": truth, context.model.scores[0]: scores}.__getitem__)
    with np.errstate(invalid="ignore"):
        return {name: loss(rows) for name, loss in context.losses.items()}


def _by_row(excess: Array, sums: Mapping[str, Array]) -> Jackknife:
    """Leave out one row of each cell, given how far its loss lies above the mean."""
    used = sums["weight"] > 0
    weight, rows = sums["weight"][used], sums["rows"].sum()
    grain = sums["squares"][used] / weight
    shifts = excess[used] * grain / weight.sum() * ratio(rows, rows - 1)
    return Jackknife(shifts[:, None], rows, (weight / grain)[:, None])
