"""The decision where nothing is flagged: which class to choose, or how far to shift a forecast."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analyses.decision.bills import Bill, better_of
from fourfold.analyses.decision.result import Alternative, Decision, RuleName
from fourfold.measures.context import Context


def _decision(
    context: Context, bills: dict[RuleName, Bill], plain: Bill, gains: bool, **more: Any
) -> Decision:
    """The first of the rules is the likelier to be better."""
    rule, *second = bills
    bill = bills[rule]
    if second:
        keeps, bill = better_of(bill, bills[second[0]], context.options.seed)
        rule = rule if keeps else second[0]
    if bill.total >= plain.total:
        rule, bill = "constant", plain
    cost = bill.estimate(context, plain.total, -np.inf if gains else 0.0)
    saving = replace((plain - bill).estimate(context, 0.0), value=plain.total - cost.value)
    tried = tuple(Alternative(name, each.total) for name, each in bills.items())
    return Decision(
        rule, None, None, cost, saving, plain.total, "constant", alternatives=tried, **more
    )
