"""The decision for two classes: which rows to flag, what that costs and what it saves."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analyses.decision import alternatives, exact
from fourfold.analyses.decision.bills import Bill, better_of, bill_of_rows
from fourfold.analyses.decision.ladder import Ladder, by_unit, ladder_of
from fourfold.analyses.decision.limits import Limits, limits_of
from fourfold.analyses.decision.outlook import with_outlook
from fourfold.analyses.decision.plain import Plain, plain_rule
from fourfold.analyses.decision.probability import probability_of, without_score
from fourfold.analyses.decision.realised import realised_prices
from fourfold.analyses.decision.result import Alternative, Decision, RuleName
from fourfold.analyses.decision.smoothing import Smoother
from fourfold.analyses.decision.trials import (
    Trial,
    by_expected_saving,
    by_labels,
    by_prices,
    by_score,
)
from fourfold.engine.counts import plain_count
from fourfold.engine.ranking import in_precision
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.result import Estimate
from fourfold.spec.costs import OUTCOME_PRICES, Costs

_NO_PRICES = Estimate(math.nan, undefined="no prices were given")


def decide_binary(context: Context) -> Decision | None:
    costs = context.options.costs
    if not context.options.ask_for_rule:
        return None
    limits = limits_of(context)
    if not context.model.scores:
        assert costs is not None
        return _from_labels(context, costs, limits)
    if limits.floored:
        exact.require_possible(context.ranking, limits)
    return _priced(context, costs, limits) if costs else _within_limits(context, limits)


def _within_limits(context: Context, limits: Limits) -> Decision:
    """Without prices: catch the most, or for a least recall alone, flag the fewest."""
    cuts, ranking, score = exact.sweep(context.ranking, limits), context.ranking, None
    capped = math.isfinite(limits.capacity)
    if limits.floored:
        score = cuts.ends()[0 if limits.precision or capped else 1]
    if capped and not limits.precision:
        first = limits.first_with_room(ranking)
        score = float(ranking.scores[first]) if first < len(ranking.scores) else None
    ladder = ladder_of(context.scores.values, ranking, limits, [] if score is None else [score])
    cut = ladder.cut_at(score)
    decision = Decision(
        cost=_NO_PRICES,
        saving=_NO_PRICES,
        without_model=math.nan,
        alternatives=tuple(alternatives.usual(context, limits)),
        single=context.model.single,
        **_rule(ladder, cut, "score", float(ladder.thresholds[cut])),
    )
    return with_outlook(context, decision, Smoother.of(ladder), cut, None)


def _from_labels(context: Context, costs: Costs, limits: Limits) -> Decision:
    trial = by_labels(context, costs, limits)
    ladder, plain = trial.ladder, plain_rule(context, trial, None)
    rule, bill = _rule(ladder, trial.cut, "predictions", None), trial.bill
    if _loses(trial, bill, plain):
        rule, bill = _without_model(plain), plain.bill
    own = alternatives.on_ladder("predictions", ladder, trial.cut, trial.observed[trial.cut])
    return Decision(
        alternatives=(own, *_ends(trial)),
        **rule,
        **_money(context, costs, trial, bill, plain, rule["reviews"]),
    )


def _priced(context: Context, costs: Costs, limits: Limits) -> Decision:
    luckiest = exact.cheapest(context.ranking, limits, costs)
    keep = [] if luckiest is None else [luckiest]
    keep += exact.sweep(context.ranking, limits).ends() if limits.floored else []
    smoother = Smoother.of(
        ladder_of(context.scores.values, context.ranking, limits, keep), luckiest
    )
    scored = by_score(context, costs, smoother)
    notes = tuple(
        f"The {name.replace('_', ' ')} cost gives the truth away, as a realised loss does, so it "
        "was not used to rank the rows."
        for name in realised_prices(context, costs)
    )
    weighed = largest_first = None
    if costs.per_row and not notes:
        # A falling curve would turn the score round.
        if (probability := probability_of(context, scored.ladder)).slope > 0:
            weighed = by_expected_saving(context, costs, limits, probability)
        largest_first = by_prices(context, costs, limits, without_score(scored.ladder))
    trial, bill = scored, scored.bill
    if weighed:
        keeps, bill = better_of(weighed.bill, scored.bill, context.options.seed)
        trial = weighed if keeps else scored
    plain = plain_rule(context, scored, largest_first)
    cut, rule = trial.cut, _rule(trial.ladder, trial.cut, trial.scale, trial.threshold)
    if _loses(trial, bill, plain):
        cut = 0 if plain.rule == "flag_everyone" else len(trial.ladder)
        rule, bill = _without_model(plain), plain.bill
        if plain.rule == "largest_first":
            by_amount = by_expected_saving(context, costs, limits, without_score(scored.ladder))
            assert by_amount is not None
            trial, cut, rule["threshold"] = by_amount, by_amount.cut, by_amount.threshold
    others = [_tried(one) for one in (scored, weighed) if one and one.scale != rule["rule"]]
    usual = [_with_extra(context, one, scored, bill) for one in alternatives.usual(context, limits)]
    decision = Decision(
        hindsight=alternatives.hindsight(scored, luckiest),
        similar=None if rule["threshold"] is None else alternatives.similar(trial),
        alternatives=(*filter(None, others), *usual, *_ends(scored)),
        curve=alternatives.curve(trial),
        probability=trial.probability or (weighed.probability if weighed else None),
        notes=notes,
        **rule,
        **_money(context, costs, scored, bill, plain, rule["reviews"]),
    )
    if not (limits.floored or context.options.capacity):
        return decision
    smoother = smoother if trial is scored else Smoother.of(trial.ladder)
    return with_outlook(context, decision, smoother, cut, trial.smoothed)


def _loses(trial: Trial, bill: Bill, plain: Plain) -> bool:
    """The rule that needs no model wins unless it is beaten on rows that nothing was chosen on."""
    return plain.within_limits and not (
        bill.total < plain.cost and 0 < trial.cut < len(trial.ladder)
    )


def _without_model(plain: Plain) -> dict[str, Any]:
    reviews = plain_count(plain.counts.flagged)
    return {"rule": plain.rule, "threshold": None, "counts": plain.counts, "reviews": reviews}


def _rule(ladder: Ladder, cut: int, scale: RuleName, threshold: float | None) -> dict[str, Any]:
    ends: dict[int, RuleName] = {0: "flag_everyone", len(ladder): "flag_nothing"}
    return {
        "rule": ends.get(cut, scale),
        "threshold": None if cut in ends else threshold,
        "counts": ladder.counts.at(cut),
        "reviews": plain_count(ladder.reviews[cut]),
    }


def _money(
    context: Context, costs: Costs, trial: Trial, bill: Bill, plain: Plain, reviews: float
) -> dict[str, Any]:
    everyone, nothing = trial.observed[[0, -1]].tolist()
    gains = costs.per_row or pricing.class_prices(costs).min() < 0
    cost = bill.estimate(context, plain.cost, -math.inf if gains else 0.0)
    if bill is plain.bill:
        ends = np.minimum(cost.low, plain.cost).item(), np.maximum(cost.high, plain.cost).item()
        cost = replace(cost, value=plain.cost, low=ends[0], high=ends[1])
    saving = (plain.bill - bill).estimate(context, 0.0)
    flat = [name for name in OUTCOME_PRICES if name not in costs.per_row]
    if plain.rule == "flag_nothing" and not costs.per_row.keys() - {"miss"}:
        # Nothing can lose more than wasting every review does.
        wasted = reviews * pricing.flat_worth(replace(costs, miss=0))[0]
        if wasted <= min(saving.value, 0):
            saving = replace(saving, low=float(np.maximum(saving.low, wasted)))
    return {
        "cost": cost,
        "saving": replace(saving, value=plain.cost - cost.value),
        "without_model": plain.cost,
        "without_model_rule": plain.rule,
        "without_model_counts": plain.counts,
        "without_model_within_limits": plain.within_limits,
        "flag_nothing": nothing,
        "flag_everyone": everyone,
        "prices": {name: float(costs.prices[name]) for name in flat},
        "row_prices": costs.columns,
        "single": context.model.single,
    }


def _ends(trial: Trial) -> list[Alternative]:
    cuts = {"flag_nothing": len(trial.ladder), "flag_everyone": 0}
    return [
        alternatives.on_ladder(name, trial.ladder, cut, trial.observed[cut])
        for name, cut in cuts.items()
    ]


def _tried(trial: Trial) -> Alternative | None:
    """The rule that lost, unless it came to flagging nothing or everyone."""
    if not 0 < trial.cut < len(trial.ladder):
        return None
    cost = trial.observed[trial.cut]
    return alternatives.on_ladder(trial.scale, trial.ladder, trial.cut, cost, trial.threshold)


def _with_extra(
    context: Context, one: Alternative, scored: Trial, recommended: Bill
) -> Alternative:
    costs, flagged, counts = context.options.costs, context.flagged, one.counts
    if one.name != "today" or not (costs and flagged and counts):
        return one
    if by_unit(context):
        today = bill_of_rows(context, pricing.outcome_cost(costs, flagged))
    else:  # today's threshold may fall inside a rung, of which it then flags a part
        above = scored.ladder.counts
        beyond = np.array([counts.false_alarms - above.false_alarms, counts.caught - above.caught])
        weight = scored.ladder.cells.sums["weight"]
        part = (beyond[:, 1:] / np.maximum(weight, 1e-300)).clip(0, 1)
        whole = scored.ladder.cells.low >= in_precision(
            [one.threshold or 0.0], context.model.single
        )
        today = scored.bill_for(context, np.where(weight > 0, part, whole))
    return replace(one, extra_cost=(today - recommended).estimate(context))
