"""What a recommended rule is set beside: the usual thresholds, hindsight, and the whole curve."""

import math
from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.candidates import CandidateRule
from fourfold.analyses.decision.crossfit import CostSamples, samples_of
from fourfold.analyses.decision.grid import BinnedSums, ThresholdGrid
from fourfold.analyses.decision.limits import Limits
from fourfold.analyses.decision.result import SIMILAR, Alternative, CostCurve, Hindsight
from fourfold.analyses.decision.rules import FlagEveryone, FlagNothing
from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.ranking import in_precision
from fourfold.engine.units import Key, Query, totals
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.cost import CostTails
from fourfold.measures.counts import TRUTH
from fourfold.measures.pricing import break_even
from fourfold.spec.costs import Costs


def hindsight(candidate: CandidateRule, score: float | None) -> Hindsight:
    """The record of the cut at this score, which was the cheapest on these very rows."""
    grid = candidate.grid
    cut = grid.cut_at(score)
    short = None if score is None else float(grid.ranking.short_thresholds([score])[0])
    return Hindsight(score, short, float(candidate.observed[cut]), grid.counts.at(cut))


def usual(context: Context, limits: Limits) -> list[Alternative]:
    """Today's rule, the break-even formula's threshold and the one with the best F1."""
    thresholds, ranking, costs = {}, context.ranking, context.options.costs
    if context.threshold is not None and not context.model.prediction:
        thresholds["today"] = context.threshold
    if costs and not costs.per_row and context.model.probabilities:
        if_negative, if_positive = pricing.flat_worth(costs)
        if if_negative < 0 < if_positive:
            thresholds["break_even"] = _break_even(context, costs)
    if (steps := ranking.steps).positives:
        best = np.argmax(steps.caught / (steps.caught + steps.false_alarms + steps.positives))
        score = ranking.scores[ranking.positive_entries[best]]
        thresholds["best_f1"] = float(ranking.short_thresholds([score])[0])
    given = [_labels(context, limits)] if context.model.prediction else []
    return [*given, *_at_thresholds(context, thresholds, limits)]


def usual_priced(
    context: Context,
    costs: Costs,
    scored: CandidateRule,
    recommended: CostSamples,
    tails: CostTails,
) -> list[Alternative]:
    """The same, and for today's rule what it costs beyond the recommended one."""

    def with_extra_cost(today: Alternative) -> Alternative:
        samples = _samples_of_today(context, costs, today, scored.sums)
        return replace(today, extra_cost=samples.excess_over(recommended, context, tails))

    each = usual(context, scored.grid.limits)
    return [with_extra_cost(one) if one.name == "today" else one for one in each]


def _samples_of_today(
    context: Context, costs: Costs, today: Alternative, sums: BinnedSums
) -> CostSamples:
    flagged, counts, grid = context.flagged, today.counts, sums.grid
    assert flagged is not None
    assert counts is not None
    if sums.scanned:
        return samples_of(context, pricing.outcome_cost(costs, flagged))
    # Today's threshold may fall inside a bin, of which it then flags a part.
    above, weight = grid.counts, grid.cells.sums["weight"]
    beyond = np.array([counts.false_alarms - above.false_alarms, counts.caught - above.caught])
    part = (beyond[:, 1:] / np.maximum(weight, 1e-300)).clip(0, 1)
    whole = grid.cells.low >= in_precision([today.threshold or 0.0], context.model.is_float32)
    return sums.fixed(np.where(weight > 0, part, whole))


def labels_query(context: Context) -> Query:
    """The sums that count and price the model's own labels."""
    return Query([TRUTH, Key(context.predicted, 2)], pricing.row_prices(context.options.costs))


def _labels(context: Context, limits: Limits) -> Alternative:
    """The model's own labels."""
    costs, query = context.options.costs, labels_query(context)
    sums = totals(context.source, query.sums, truth=query.keys[0], flagged=query.keys[1])
    cost = pricing.swept_cost(costs, lambda of: Counts.from_table(sums[of])) if costs else math.nan
    counts = Counts.from_table(sums["weight"])
    reviews = counts.flagged
    met = limits.floors_met(counts.caught, counts.false_alarms, counts.positives)
    within = bool(met and limits.has_room(reviews))
    return Alternative("today", float(cost), None, counts.at(), plain_count(reviews), within)


def tried(candidate: CandidateRule) -> Alternative:
    """A candidate, at its cost on these rows."""
    rule, cut = candidate.rule, candidate.cut
    return _at_cut(rule.name, candidate.grid, cut, candidate.observed[cut], rule.threshold)


def ends(candidate: CandidateRule) -> list[Alternative]:
    """Flagging nothing, and flagging everyone."""
    cuts = {FlagNothing.name: len(candidate.grid), FlagEveryone.name: 0}
    return [
        _at_cut(name, candidate.grid, cut, candidate.observed[cut]) for name, cut in cuts.items()
    ]


def _at_cut(
    name: str, grid: ThresholdGrid, cut: int, cost: float, threshold: float | None = None
) -> Alternative:
    reviews, within = plain_count(grid.reviews[cut]), bool(grid.allowed[cut])
    return Alternative(name, float(cost), threshold, grid.counts.at(cut), reviews, within)


def curve(candidate: CandidateRule) -> CostCurve:
    """The observed and the smoothed cost at each of the candidate's cuts."""
    grid = candidate.grid
    thresholds = grid.thresholds.copy()
    if candidate.cut < len(grid):
        thresholds[candidate.cut] = candidate.threshold
    columns = (thresholds, grid.reviews, candidate.observed, candidate.smoothed, grid.allowed)
    return CostCurve(candidate.scale, *(tuple(values[::-1].tolist()) for values in columns))


def similar(candidate: CandidateRule) -> tuple[float, float]:
    """The unbroken run of allowed thresholds that cost about as much as the recommended one."""
    grid, least = candidate.grid, candidate.smoothed[candidate.cut]
    near = grid.allowed & (candidate.smoothed <= least + SIMILAR * abs(least))
    far = np.flatnonzero(~np.append(near[:-1], False))
    first, last = far[far < candidate.cut].max(initial=-1) + 1, far[far > candidate.cut].min() - 1
    own = candidate.threshold
    low, high = (own if at == candidate.cut else float(grid.thresholds[at]) for at in (first, last))
    if not 0 < high - low < math.inf:
        return low, high
    # Rounded inward, to a tenth or so of the range.
    places = 1 - math.floor(math.log10(high - low))
    inner = math.ceil(low * 10**places - 1e-9), math.floor(high * 10**places + 1e-9)
    low, high = (float(f"{end}e{-places}") for end in inner)
    return min(low, own), max(high, own)


def _break_even(context: Context, costs: Costs) -> float:
    """The break-even threshold: to three digits where that flags the same rows, and where the
    scores were ranked on a grid, the nearest exact cut."""
    ranking, exact = context.ranking, float(break_even(pricing.flat_prices(costs)))
    short = float(f"{exact:.3g}")
    first, also = ranking.first_flagged([exact, short])
    if not ranking.exact:
        return float(ranking.scores[first]) if first < len(ranking.scores) else exact
    return short if first == also else float(ranking.short_thresholds([exact])[0])


def _at_thresholds(
    context: Context, thresholds: dict[str, float], limits: Limits
) -> list[Alternative]:
    """These thresholds, on a grid of their own, so that today's has no say in the advice."""
    ranking, costs = context.ranking, context.options.costs
    starts = np.unique(np.append(ranking.first_flagged(list(thresholds.values())), 0))
    cells = ranking.cells(starts[starts < len(ranking.tally)])
    grid = ThresholdGrid(context.scores.values, ranking, cells, limits)
    at_cuts = pricing.swept_cost(costs, cells.counts) if costs else np.full(len(grid) + 1, np.nan)
    cuts = {name: grid.cut_at(threshold) for name, threshold in thresholds.items()}
    return [_at_cut(name, grid, cut, at_cuts[cut], thresholds[name]) for name, cut in cuts.items()]
