"""The decision where nothing is flagged: which class to choose, or how far to shift a forecast."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis import pricing
from fourfold.analysis.class_costs import choice_cost, class_cost, with_cheapest_class
from fourfold.analysis.decision.bills import (
    Bill,
    better_of,
    bill_of_rows,
    held_out,
    others,
    when_held,
)
from fourfold.analysis.decision.ladder import SHARES, unit_sums
from fourfold.analysis.errors import predicted, truth_of
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, Units, distribution, totals
from fourfold.formulas.ranking import quantiles
from fourfold.inputs.costs import UNIT_PRICES, Costs
from fourfold.results.decision import Alternative, Decision, RuleName
from fourfold.tally.ranking import from_top
from fourfold.tally.rows import Array, Column, Expr, Rows, column

# Every class's expected cost takes a product with every score, on every row.
MOST_CLASSES = 100


def decide_class(study: Study) -> Decision:
    """The choice with the cheapest expected cost, unless the predictions are clearly cheaper."""
    (cost, prices), model = class_cost(study), study.model
    support = totals(study.source, truth=Key(column("truth"), len(prices)))["weight"]
    constant = int((support @ prices).argmin())
    plain = bill_of_rows(study, choice_cost(prices, lambda rows: constant))
    bills: dict[RuleName, Bill] = {"predictions": bill_of_rows(study, cost)}
    needs = None if model.probabilities else "a probability for each class"
    if len(prices) > MOST_CLASSES:
        needs = f"at most {MOST_CLASSES} classes"
    if needs is None:
        choosing = study.on(with_cheapest_class(study.source, model.scores, prices))
        cheapest = bill_of_rows(choosing, choice_cost(prices, column("choice")))
        bills = {"cheapest_class": cheapest, **bills}
    notes = (f"Choosing the class with the cheapest expected cost needs {needs}.",) if needs else ()
    matrix = tuple(map(tuple, prices.tolist()))
    more = {"constant": study.sample.classes[constant], "matrix": matrix, "notes": notes}
    return _decision(study, bills, plain, prices.min() < 0, **more)


def decide_shift(study: Study, costs: Costs) -> Decision:
    """The predictions, unless adding the same amount to each is clearly cheaper."""

    def bill_at(prediction: Expr) -> Bill:
        return bill_of_rows(study, pricing.miss_cost(costs, prediction))

    constants = [truth_of(study).cheapest]
    if costs.per_row:
        constants.append(_best_shift(study, costs, lambda rows: 0.0)[0])
    plains = {value: bill_at(_always(value)) for value in constants}
    constant = min(plains, key=lambda value: plains[value].total)
    shift, shifted = _best_shift(study, costs, predicted(study))
    bills: dict[RuleName, Bill] = {"predictions": bill_at(predicted(study))}
    if shift:
        bills["shifted"] = shifted
    flat = {name: float(costs.prices[name]) for name in UNIT_PRICES if name not in costs.per_row}
    more = {"shift": shift, "constant": constant, "prices": flat, "row_prices": costs.columns}
    gains = bool(costs.per_row) or min(flat.values()) < 0
    return _decision(study, bills, plains[constant], gains, **more)


def _always(value: float) -> Expr:
    return lambda rows: value


def _decision(
    study: Study, bills: dict[RuleName, Bill], plain: Bill, gains: bool, **more: Any
) -> Decision:
    """The first of the rules is the likelier to be better."""
    rule, *second = bills
    bill = bills[rule]
    if second:
        keeps, bill = better_of(bill, bills[second[0]], study.options.seed)
        rule = rule if keeps else second[0]
    if bill.total >= plain.total:
        rule, bill = "constant", plain
    cost = bill.estimate(study, plain.total, -np.inf if gains else 0.0)
    saving = replace((plain - bill).estimate(study, 0.0), value=plain.total - cost.value)
    tried = tuple(Alternative(name, each.total) for name, each in bills.items())
    return Decision(
        rule, None, None, cost, saving, plain.total, "constant", alternatives=tried, **more
    )


def _best_shift(study: Study, costs: Costs, prediction: Expr) -> tuple[float, Bill]:
    """Among quantiles of the errors; priced by choosing again without each fold."""

    def error(rows: Rows) -> Column:
        return rows["truth"] - prediction(rows)

    found = quantiles(distribution(study.source, error), SHARES[::2])
    # Three digits of the errors' spread are all that a shift can mean.
    spread = np.subtract(*np.quantile(found, [0.7, 0.3])) or np.abs(found).max() or 1
    shifts = np.unique([0.0, *np.round(found, 3 - int(np.floor(np.log10(spread))))]) + 0.0
    by_unit = [_shift_costs(study, costs, error, shifts, units) for units in study.units]
    order = np.argsort(np.abs(shifts), kind="stable")  # of equals, the smallest shift
    parts = []
    for bills, _ in by_unit:
        held = held_out(len(bills), study.options.seed)
        chosen = order[others(held, bills)[:, order].argmin(-1)]
        parts.append((bills * when_held(held, np.eye(len(shifts))[chosen])).sum(-1, keepdims=True))
    best = order[by_unit[0][0].sum(0)[order].argmin()]
    return float(shifts[best]), Bill(parts, [weight for _, weight in by_unit], chosen=True)


def _shift_costs(
    study: Study, costs: Costs, error: Expr, shifts: Array, units: Units
) -> tuple[Array, Array]:
    """Each unit's cost at each shift, and its weight."""

    def times(name: str, power: int) -> Expr:
        return lambda rows: error(rows) ** power * pricing.price(costs, name, rows)

    wanted = {f"{name}{power}": times(name, power) for name in UNIT_PRICES for power in (0, 1)}
    step = Key(lambda rows: rows.bin(error(rows), shifts), len(shifts) + 1)
    sums = unit_sums(study, units, wanted, step=step)
    under = [from_top(sums[name])[:, 1:] for name in ("under0", "under1")]
    over = [np.cumsum(sums[name], -1)[:, :-1] for name in ("over0", "over1")]
    bills = under[1] - shifts * under[0] + shifts * over[0] - over[1]
    return bills, sums["weight"].sum(-1, keepdims=True)
