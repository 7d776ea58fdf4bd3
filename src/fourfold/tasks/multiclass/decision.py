"""The decision for many classes: which class to choose for each row."""

from fourfold.analyses.decision.bills import Bill, bill_of_rows
from fourfold.analyses.decision.choices import _decision
from fourfold.analyses.decision.result import Decision, RuleName
from fourfold.engine.rows import column
from fourfold.engine.units import Key, totals
from fourfold.measures.context import Context
from fourfold.tasks.multiclass.cost import choice_cost, class_cost, with_cheapest_class

# Every class's expected cost takes a product with every score, on every row.
MOST_CLASSES = 100


def decide_class(context: Context) -> Decision:
    """The choice with the cheapest expected cost, unless the predictions are clearly cheaper."""
    (cost, prices), model = class_cost(context), context.model
    support = totals(context.source, truth=Key(column("truth"), len(prices)))["weight"]
    constant = int((support @ prices).argmin())
    plain = bill_of_rows(context, choice_cost(prices, lambda rows: constant))
    bills: dict[RuleName, Bill] = {"predictions": bill_of_rows(context, cost)}
    needs = None if model.probabilities else "a probability for each class"
    if len(prices) > MOST_CLASSES:
        needs = f"at most {MOST_CLASSES} classes"
    if needs is None:
        choosing = context.on(with_cheapest_class(context.source, model.scores, prices))
        cheapest = bill_of_rows(choosing, choice_cost(prices, column("choice")))
        bills = {"cheapest_class": cheapest, **bills}
    notes = (f"Choosing the class with the cheapest expected cost needs {needs}.",) if needs else ()
    matrix = tuple(map(tuple, prices.tolist()))
    more = {"constant": context.sample.classes[constant], "matrix": matrix, "notes": notes}
    return _decision(context, bills, plain, prices.min() < 0, **more)
