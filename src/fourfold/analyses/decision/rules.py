"""A recommended rule as row expressions, for the rows it came from and for new ones."""

import math
import operator

from fourfold.analyses.decision.result import Decision, Probability
from fourfold.engine.ranking import in_precision
from fourfold.engine.rows import Column, Expr, Rows
from fourfold.measures.context import Context
from fourfold.measures.pricing import Prices, if_flagged, if_passed, worth_of_flag
from fourfold.spec.costs import OUTCOME_PRICES, Costs

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def rule_flags(context: Context, decision: Decision) -> Expr:
    """Which rows the rule of a binary task flags."""
    model = context.model
    return flags(decision, model.scores[0] if model.scores else str(model.prediction))


def flag_chance(context: Context, decision: Decision) -> Expr:
    """Each row's chance of a flag: 0 or 1, unless the rule flags at random."""
    if decision.rule == "random":
        return lambda rows: rows.number(rows["truth"]) * 0 + _share(decision)
    flagged = rule_flags(context, decision)
    return lambda rows: rows.number(flagged(rows))


def rule_cost(context: Context, decision: Decision, costs: Costs) -> Expr:
    """What each row is expected to cost under the rule."""
    flagged, passed, chance_of = if_flagged(costs), if_passed(costs), flag_chance(context, decision)

    def cost(rows: Rows) -> Column:
        share = chance_of(rows)
        return flagged(rows) * share + passed(rows) * (1 - share)

    return cost


def _share(decision: Decision) -> float:
    assert decision.counts is not None
    return decision.counts.flagged / decision.counts.total


def flags(decision: Decision, output: str) -> Expr:
    """The same, given the column that holds the model's scores or labels."""
    if decision.rule == "predictions":
        return lambda rows: rows[output]
    if decision.rule == "random":  # a Weyl sequence, which spreads the flags evenly over the rows
        return lambda rows: rows["row"] * _GOLDEN_RATIO % 1 < _share(decision)
    if decision.threshold is None:
        beyond = operator.ge if decision.rule == "flag_everyone" else operator.lt
        return lambda rows: beyond(rows.number(rows[output]), -math.inf)
    if decision.rule == "score":
        cut = float(in_precision([decision.threshold], decision.single)[0])
        return lambda rows: rows[output] >= cut
    probability = decision.probability
    assert probability is not None

    def flagged(rows: Rows) -> Column:
        prices = Prices(
            *(
                decision.prices[name] if name in decision.prices else rows[f"price_{name}"]
                for name in OUTCOME_PRICES
            )
        )
        return (
            expected_saving(prices, chance(probability, rows, rows[output])) >= decision.threshold
        )

    return flagged


def expected_saving(prices: Prices, positive: Column) -> Column:
    """What flagging a row saves on average, given its chance of being positive."""
    if_negative, if_positive = worth_of_flag(prices)
    return positive * if_positive + (1 - positive) * if_negative


def chance(probability: Probability, rows: Rows, scores: Column) -> Column:
    if probability.axis == "as_given":
        return scores
    odds = on_axis(probability, rows, scores) * probability.slope + probability.intercept
    return 1 / (1 + rows.exp(rows.clip(odds, -700, 700) * -1))


def on_axis(probability: Probability, rows: Rows, scores: Column) -> Column:
    held = rows.clip(scores, probability.low, probability.high)
    if probability.axis == "linear":
        return held
    return rows.log(held if probability.axis == "log" else held / (1 - held))
