"""The decision for many classes: which class to choose for each row."""

from dataclasses import replace

from fourfold.analyses.decision.choices import PricedRule, choose_answer
from fourfold.analyses.decision.crossfit import sample_queries, samples_of
from fourfold.analyses.decision.result import DecisionResult
from fourfold.analyses.decision.rules import CheapestClass, Constant, GivenPredictions
from fourfold.engine.rows import column
from fourfold.engine.units import Key, totals
from fourfold.measures.context import Context
from fourfold.tasks.multiclass.cost import choice_cost, class_cost

# Every class's expected cost takes a product with every score, on every row.
MOST_CLASSES = 100


def decide_class(context: Context) -> DecisionResult:
    """The choice with the cheapest expected cost, unless the predictions are clearly cheaper."""
    (own_cost, prices), model = class_cost(context), context.model
    support = totals(context.source, truth=Key(column("truth"), len(prices)))["weight"]
    code = int((support @ prices).argmin())
    constant_cost = choice_cost(prices, lambda rows: code)
    context.source.declare(sample_queries(context, own_cost, constant_cost))
    cheapest = CheapestClass(tuple(map(tuple, prices.tolist())))
    candidates: list[PricedRule] = [(GivenPredictions(), samples_of(context, own_cost))]
    lacks = None if model.probabilities else "a probability for each class"
    if len(prices) > MOST_CLASSES:
        lacks = f"at most {MOST_CLASSES} classes"
    if lacks is None:
        choosing = context.on(cheapest.prepared(context.source, model.scores))
        cost = choice_cost(prices, cheapest.expression(model.scores))
        candidates.insert(0, (cheapest, samples_of(choosing, cost)))
    constant, baseline = Constant(context.sample.classes[code]), samples_of(context, constant_cost)
    decision = choose_answer(context, candidates, constant, baseline)
    notes = (f"Choosing the class with the cheapest expected cost needs {lacks}.",) if lacks else ()
    return replace(decision, matrix=cheapest.matrix, notes=notes)
