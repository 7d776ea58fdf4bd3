"""The decision for two classes: which rows to flag, what that costs and what it saves."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from fourfold.analyses.decision import alternatives, candidates
from fourfold.analyses.decision.candidates import Baseline, CandidateRule, Outcome
from fourfold.analyses.decision.constraints import with_constraints
from fourfold.analyses.decision.crossfit import CostSamples, better_of, sample_queries
from fourfold.analyses.decision.grid import grid_of, needs_scan
from fourfold.analyses.decision.limits import Limits, limits_of
from fourfold.analyses.decision.probability import base_rate_of, probability_of
from fourfold.analyses.decision.realised import realised_prices
from fourfold.analyses.decision.result import BaselineName, DecisionResult
from fourfold.analyses.decision.rules import FlagEveryone, FlagNothing, LargestFirst, ScoreThreshold
from fourfold.analyses.decision.smoothing import Smoother
from fourfold.analyses.decision.sweep import cheapest_in_hindsight, require_possible, sweep
from fourfold.engine.units import Query
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.cost import CostTails, flat_tails, row_price_tails, stakes_query
from fourfold.measures.result import Estimate
from fourfold.spec.costs import OUTCOME_PRICES, Costs

_NO_PRICES = Estimate(math.nan, undefined="no prices were given")


def binary_queries(context: Context) -> Iterator[Query]:
    """What `decide_binary` will ask that does not depend on the ranking."""
    model, costs, flagged = context.model, context.options.costs, context.flagged
    if costs and costs.per_row:
        yield stakes_query(costs, None)
    if model.scores and model.prediction:
        yield alternatives.labels_query(context)
    if model.scores and costs and flagged and needs_scan(context):
        yield from sample_queries(context, pricing.outcome_cost(costs, flagged))


def decide_binary(context: Context) -> DecisionResult | None:
    """The cheapest rule within the limits; without prices, the best that the limits allow."""
    costs = context.options.costs
    if not context.options.ask_for_rule:
        return None
    limits = limits_of(context)
    if not context.model.scores:
        assert costs is not None
        return _from_labels(context, costs, limits)
    if limits.floored:
        require_possible(context.ranking, limits)
    return _from_scores(context, costs, limits) if costs else _within_limits(context, limits)


def _within_limits(context: Context, limits: Limits) -> DecisionResult:
    """Without prices: catch the most, or for a least recall alone, flag the fewest."""
    ranking, score, capped = context.ranking, None, math.isfinite(limits.capacity)
    if limits.floored:
        score = sweep(ranking, limits).ends()[0 if limits.precision or capped else 1]
    if capped and not limits.precision:
        first = limits.first_with_room(ranking)
        score = float(ranking.scores[first]) if first < len(ranking.scores) else None
    grid = grid_of(context.scores.values, ranking, limits, [] if score is None else [score])
    cut = grid.cut_at(score)
    rule = ScoreThreshold(float(grid.thresholds[cut]), context.model.is_float32)
    outcome = Outcome.at_cut(rule, grid, cut)
    usual = tuple(alternatives.usual(context, limits))
    decision = replace(_unpriced(context, outcome), alternatives=usual)
    return with_constraints(context, decision, outcome.rule, Smoother.of(grid), cut, None)


def _from_labels(context: Context, costs: Costs, limits: Limits) -> DecisionResult:
    """The model's own labels, unless a rule that needs no model does as well."""
    labels = candidates.by_labels(context, costs, limits)
    baseline = candidates.cheapest_baseline(labels)
    chosen = baseline if baseline.beats(labels, labels.samples) else labels
    decision = _priced(context, costs, chosen.outcome, chosen.samples, baseline, labels)
    return replace(decision, alternatives=(alternatives.tried(labels), *alternatives.ends(labels)))


def _from_scores(context: Context, costs: Costs, limits: Limits) -> DecisionResult:
    """A cut of the scores or of the expected saving, unless the baseline does as well."""
    luckiest = cheapest_in_hindsight(context.ranking, limits, costs)
    keep = [] if luckiest is None else [luckiest]
    keep += sweep(context.ranking, limits).ends() if limits.floored else []
    grid = grid_of(context.scores.values, context.ranking, limits, keep)
    smoother = Smoother.of(grid, luckiest)
    scored = candidates.by_score(context, costs, smoother)
    realised = realised_prices(context, costs)
    weighed = by_prices = None
    if costs.per_row and not realised:
        # A falling curve would turn the score round.
        if (probability := probability_of(context, grid)).slope > 0:
            weighed = candidates.by_expected_saving(context, costs, limits, probability)
        by_prices = candidates.largest_first(context, costs, limits, base_rate_of(grid))
    best, samples = scored, scored.samples
    if weighed:
        keeps, samples = better_of(weighed.samples, scored.samples, context.options.seed)
        best = weighed if keeps else scored
    baseline, outcome = candidates.cheapest_baseline(scored, by_prices), best.outcome
    if baseline.beats(best, samples):
        outcome, samples = baseline.outcome, baseline.samples
        best = _candidate_for(context, costs, baseline, best)
    cut = best.cut
    if outcome.rule.threshold is None:
        cut = 0 if isinstance(outcome.rule, FlagEveryone) else len(best.grid)
    losers = [one for one in (scored, weighed) if one and one.rule.name != outcome.rule.name]
    decision = replace(
        _priced(context, costs, outcome, samples, baseline, scored),
        hindsight=alternatives.hindsight(scored, luckiest),
        similar=None if outcome.rule.threshold is None else alternatives.similar(best),
        alternatives=(
            *(alternatives.tried(one) for one in losers if one.discriminates),
            *alternatives.usual_priced(
                context, costs, scored, samples, _tails(context, costs, scored)
            ),
            *alternatives.ends(scored),
        ),
        curve=alternatives.curve(best),
        probability=best.probability or (weighed.probability if weighed else None),
        notes=tuple(map(_realised_note, realised)),
    )
    if not (limits.floored or context.options.capacity):
        return decision
    smoother = smoother if best is scored else Smoother.of(best.grid)
    return with_constraints(context, decision, outcome.rule, smoother, cut, best.smoothed)


def _candidate_for(
    context: Context, costs: Costs, baseline: Baseline, beaten: CandidateRule
) -> CandidateRule:
    """Whose cost curve to show when the baseline wins: its own, if it has a threshold."""
    rule = baseline.rule
    if not isinstance(rule, LargestFirst):
        return beaten
    limits = beaten.grid.limits
    own = candidates.by_expected_saving(context, costs, limits, rule.probability, LargestFirst)
    assert own is not None
    return own


def _tails(context: Context, costs: Costs, candidate: CandidateRule) -> CostTails:
    """At flat prices, the candidate's counts tell only how much a row weighs."""
    if costs.per_row:
        return row_price_tails(context, costs, None)
    return flat_tails(candidate.grid.table(candidate.cut), pricing.flat_prices(costs))


def _realised_note(price: str) -> str:
    return (
        f"The {price.replace('_', ' ')} cost gives the truth away, as a realised loss does, so it "
        "was not used to rank the rows."
    )


def _unpriced(context: Context, outcome: Outcome) -> DecisionResult:
    """The record of a rule and its counts, with no money."""
    return DecisionResult(
        rule=outcome.rule.name,
        threshold=outcome.rule.threshold,
        counts=outcome.counts,
        cost=_NO_PRICES,
        saving=_NO_PRICES,
        without_model=math.nan,
        reviews=outcome.reviews,
        single=context.model.is_float32,
    )


def _priced(
    context: Context,
    costs: Costs,
    outcome: Outcome,
    samples: CostSamples,
    baseline: Baseline,
    reference: CandidateRule,
) -> DecisionResult:
    """The same with its cost and saving. `reference` prices flagging nothing and everyone."""
    everyone, nothing = reference.observed[[0, -1]].tolist()
    tails = _tails(context, costs, reference)
    if samples is not baseline.samples:
        cost = samples.estimate(context, tails, baseline.cost)
    else:
        cost = samples.estimate(context, samples.own(context, tails), baseline.cost)
        # The two totals differ in their rounding.
        low, high = np.minimum(cost.low, baseline.cost), np.maximum(cost.high, baseline.cost)
        cost = replace(cost, value=baseline.cost, low=low.item(), high=high.item())
    saving = baseline.samples.excess_over(samples, context, tails, 0.0)
    if isinstance(baseline.rule, FlagNothing) and not costs.per_row.keys() - {"miss"}:
        # Nothing can lose more than wasting every review does.
        wasted = outcome.reviews * pricing.flat_worth(replace(costs, miss=0))[0]
        if wasted <= min(saving.value, 0):
            saving = replace(saving, low=float(np.maximum(saving.low, wasted)))
    return replace(
        _unpriced(context, outcome),
        cost=cost,
        saving=replace(saving, value=baseline.cost - cost.value),
        without_model=baseline.cost,
        without_model_rule=cast(BaselineName, baseline.rule.name),
        without_model_counts=baseline.counts,
        without_model_within_limits=baseline.within_limits,
        flag_nothing=nothing,
        flag_everyone=everyone,
        prices=pricing.flat_by_name(costs, OUTCOME_PRICES),
        row_prices=costs.columns,
    )
