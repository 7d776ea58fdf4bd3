"""The rules that are tried for two classes: cuts of the scores or of each row's expected saving,
and the baseline rules that need no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fourfold.analyses.decision.crossfit import CostSamples, Sums, cross_fit, samples_of
from fourfold.analyses.decision.grid import BinnedSums, ThresholdGrid, grid_of
from fourfold.analyses.decision.limits import Limits
from fourfold.analyses.decision.result import Probability
from fourfold.analyses.decision.rules import (
    ExpectedSaving,
    FlagAtRandom,
    FlagEveryone,
    FlagNothing,
    FlagRule,
    GivenLabels,
    LargestFirst,
    ScoreThreshold,
    chance,
)
from fourfold.analyses.decision.smoothing import Smoother
from fourfold.analyses.decision.sweep import sweep
from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.grid import Scores, rank
from fourfold.engine.ranking import from_top
from fourfold.engine.rows import Array, Column, Rows, column
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.result import FourCounts
from fourfold.spec.costs import OUTCOME_PRICES, Costs


@dataclass(frozen=True, eq=False)
class Outcome:
    """A rule, and what it does on these rows."""

    rule: FlagRule
    counts: FourCounts
    reviews: float

    @classmethod
    def at_cut(cls, rule: FlagRule, grid: ThresholdGrid, cut: int) -> "Outcome":
        """At either end of the grid, any rule comes to flagging everyone or nothing."""
        ends: dict[int, FlagRule] = {0: FlagEveryone(), len(grid): FlagNothing()}
        return cls(ends.get(cut, rule), grid.counts.at(cut), plain_count(grid.reviews[cut]))


@dataclass(frozen=True, eq=False)
class CandidateRule:
    """A rule that cuts a grid, with the cost of that cut and of every other."""

    rule: FlagRule
    scale: Literal["score", "expected_saving"]
    """What the grid's thresholds are of."""
    sums: BinnedSums
    cut: int
    smoothed: Array
    """The smoothed cost at each cut."""
    samples: CostSamples
    probability: Probability | None = None
    """How the grid's values read a score, if they do."""

    @property
    def grid(self) -> ThresholdGrid:
        return self.sums.grid

    @property
    def threshold(self) -> float:
        assert self.rule.threshold is not None
        return self.rule.threshold

    @property
    def observed(self) -> Array:
        """The cost at each cut, on these rows."""
        return _at_cuts(*self.sums.by_bin)

    @property
    def discriminates(self) -> bool:
        """Whether it flags some rows and passes others."""
        return 0 < self.cut < len(self.grid)

    @property
    def outcome(self) -> Outcome:
        return Outcome.at_cut(self.rule, self.grid, self.cut)


@dataclass(frozen=True, eq=False)
class Baseline:
    """A rule that needs no model, with its cost."""

    rule: FlagRule
    cost: float
    samples: CostSamples
    counts: FourCounts
    within_limits: bool = True

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.rule, self.counts, plain_count(self.counts.flagged))

    def beats(self, candidate: CandidateRule, samples: CostSamples) -> bool:
        """It wins unless the candidate is cheaper by these cross-fitted samples."""
        return self.within_limits and not (samples.total < self.cost and candidate.discriminates)


def by_score(context: Context, costs: Costs, smoother: Smoother) -> CandidateRule:
    """The cheapest cut of the smoothed cost curve, priced by choosing again without each fold."""
    grid = smoother.grid
    sums = BinnedSums.of(context, costs, grid)
    whole = {name: each.sum(0, keepdims=True) for name, each in sums.by_unit[0].items()}
    smoothed = _smoothed(costs, smoother, whole)[0]
    cut = int(_cheapest(smoothed, grid.allowed))
    samples = _cross_fitted(context, sums, lambda training: _smoothed(costs, smoother, training))
    rule = ScoreThreshold(float(grid.thresholds[cut]), context.model.is_float32)
    return CandidateRule(rule, "score", sums, cut, smoothed, samples)


def by_labels(context: Context, costs: Costs, limits: Limits) -> CandidateRule:
    """The model's own labels, as a score of 0 or 1 that is cut at 1."""

    def label(rows: Rows) -> Column:
        return rows.number(context.predicted(rows))

    grid = grid_of(label, rank(context.source, Scores(label), column("truth")), limits)
    cut, sums = grid.cut_at(1.0), BinnedSums.of(context, costs, grid)
    samples = sums.fixed(grid.flags(cut))
    return CandidateRule(GivenLabels(), "score", sums, cut, _at_cuts(*sums.by_bin), samples)


def by_expected_saving(
    context: Context,
    costs: Costs,
    limits: Limits,
    probability: Probability,
    kind: type[ExpectedSaving] = ExpectedSaving,
) -> CandidateRule | None:
    """Flag what is expected to pay, best first. None if no cut keeps the limits."""

    def if_passed(rows: Rows) -> Column:
        prices = pricing.prices(costs, rows)
        positive = chance(probability, rows, rows[context.model.scores[0]])
        return positive * (prices.miss - prices.correct_pass) + prices.correct_pass

    rule = kind(0.0, probability, pricing.flat_by_name(costs, OUTCOME_PRICES))
    context, grid, changes = _saving_grid(context, rule, limits)
    if not grid.allowed.any():
        return None
    smoothed = changes + context.source.reduce({}, {"cost": if_passed}).total("cost")
    cut, sums = int(_cheapest(changes, grid.allowed)), BinnedSums.of(context, costs, grid)
    # The savings owe nothing to the labels, but whether a cut keeps a floor does.
    samples = _cross_fitted(context, sums, lambda training: changes)
    rule = _cut(rule, grid, cut)
    return CandidateRule(rule, "expected_saving", sums, cut, smoothed, samples, probability)


def largest_first(
    context: Context, costs: Costs, limits: Limits, base_rate: Probability
) -> Baseline | None:
    """The same with one chance for every row. None unless it flags some rows and passes others."""
    rule = LargestFirst(0.0, base_rate, pricing.flat_by_name(costs, OUTCOME_PRICES))
    context, grid, changes = _saving_grid(context, rule, limits)
    cut = int(_cheapest(changes, grid.allowed))
    if not (0 < cut < len(grid) and grid.allowed[cut]):
        return None
    least = float(grid.cells.low[cut])
    cost = pricing.outcome_cost(costs, lambda rows: grid.values(rows) >= least)
    samples = samples_of(context, cost)
    return Baseline(_cut(rule, grid, cut), samples.total, samples, grid.counts.at(cut))


def cheapest_baseline(candidate: CandidateRule, by_prices: Baseline | None = None) -> Baseline:
    """The cheapest rule within the limits that needs no model, on the candidate's units.

    Where none has the precision and recall asked for, only the capacity is kept.
    """
    limits = candidate.grid.limits
    baselines = [*_at_random(candidate, limits), *filter(None, [by_prices])]
    if not baselines:
        waived = _at_random(candidate, replace(limits, precision=0.0, recall=0.0))
        baselines = [replace(one, within_limits=False) for one in waived]
    return min(baselines, key=lambda one: one.cost)


def _at_random(candidate: CandidateRule, limits: Limits) -> list[Baseline]:
    """The cost is linear in the share flagged, so only the least and the most can be best."""
    counts, (everyone, nothing) = candidate.grid.counts, candidate.observed[[0, -1]].tolist()
    positives, negatives = counts.caught[0], counts.false_alarms[0]
    most = min(limits.capacity / limits.weight, 1.0)
    ends: dict[float, FlagRule] = {0.0: FlagNothing(), 1.0: FlagEveryone()}
    return [
        Baseline(
            ends.get(share, FlagAtRandom(share)),
            nothing * (1 - share) + everyone * share,
            candidate.sums.fixed(share),
            Counts(*np.outer([share, 1 - share], [positives, negatives]).ravel()).at(),
        )
        for share in (limits.recall, most)
        if share <= most and limits.floors_met(positives * share, negatives * share, positives)
    ]


def _cross_fitted(
    context: Context, sums: BinnedSums, cost_curves: Callable[[Sums], Array]
) -> CostSamples:
    """Of taking the cheapest allowed cut, given each training set's cost at each cut."""
    grid = sums.grid

    def flags(training: Sums) -> Array:
        return grid.flags(_cheapest(cost_curves(training), _allowed(grid, training["weight"])))

    shares = [cross_fit(each, flags, context.options.seed)[:, None] for each in sums.by_unit]
    return replace(sums.samples(shares), cross_fitted=True)


def _saving_grid(
    context: Context, rule: ExpectedSaving, limits: Limits
) -> tuple[Context, ThresholdGrid, Array]:
    """The rows with their expected saving, its grid, and what each cut should add to the cost."""
    source = context.source.assign({"expected_saving": rule.saving(context.model.scores)})
    values = column("expected_saving")
    ranking = rank(source, Scores(values, exact_at=[0.0]), column("truth"))
    keep = [0.0, *(sweep(ranking, limits).ends() if limits.floored else [])]
    grid = grid_of(values, ranking, limits, keep)
    savings = grid.cells.sums["weight"].sum(0) * (grid.cells.low / 2 + grid.cells.high / 2)
    return context.on(source), grid, _at_cuts(-savings, 0 * savings)


def _cut(rule: ExpectedSaving, grid: ThresholdGrid, cut: int) -> ExpectedSaving:
    """The rule with this cut's threshold, which is exactly 0 where it flags all that pays."""
    return replace(rule, threshold=0.0 if cut == grid.cut_at(0.0) else float(grid.thresholds[cut]))


def _smoothed(costs: Costs, smoother: Smoother, sums: Sums) -> Array:
    """For each replicate, the smoothed cost at each cut."""
    prices: Sequence[Array] | Array
    if costs.per_row:
        prices = [
            smoother.mean_price(sums[name], sums["weight"]) for name in ("if_flagged", "if_passed")
        ]
    else:
        prices = pricing.class_prices(costs)[..., None]
    expected = smoother.weights(sums["weight"])
    return _at_cuts(*((expected * price).sum(-2) for price in prices))


def _at_cuts(if_flagged: Array, if_passed: Array) -> Array:
    """The total at each cut, from the costs of each bin along the last axis."""
    nothing = np.zeros((*if_flagged.shape[:-1], 1))
    flagged = np.concatenate([from_top(if_flagged), nothing], -1)
    costs: Array = flagged + np.concatenate([nothing, np.cumsum(if_passed, -1)], -1)
    return costs


def _allowed(grid: ThresholdGrid, weight: Array) -> Array:
    """For each training set, the cuts within the limits.

    The capacity is a matter of the scores alone; precision and recall are judged afresh.
    """
    if not grid.limits.floored:
        return np.broadcast_to(grid.allowed, (len(weight), len(grid) + 1))
    false_alarms, caught = np.moveaxis(_at_cuts(weight, 0 * weight), -2, 0)
    allowed = grid.limits.floors_met(caught, false_alarms, caught[:, :1])
    allowed &= grid.limits.has_room(grid.reviews)
    return np.where(allowed[:, :-1].any(-1, keepdims=True), allowed, grid.allowed)


def _cheapest(costs: Array, allowed: Array) -> Array:
    """The cheapest allowed cut; of equals, the one with the fewest flags."""
    cuts: Array = costs.shape[-1] - 1 - np.where(allowed, costs, np.inf)[..., ::-1].argmin(-1)
    return cuts
