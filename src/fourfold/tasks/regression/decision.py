"""The decision for a regression: how far to shift the predictions."""

import numpy as np

from fourfold.analyses.decision.bills import Bill, bill_of_rows, held_out, others, when_held
from fourfold.analyses.decision.choices import _decision
from fourfold.analyses.decision.ladder import SHARES, unit_sums
from fourfold.analyses.decision.result import Decision, RuleName
from fourfold.engine.ranking import from_top, quantiles
from fourfold.engine.rows import Array, Column, Expr, Rows
from fourfold.engine.units import Key, Units, distribution
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.spec.costs import UNIT_PRICES, Costs
from fourfold.tasks.regression.errors import always, truth_of


def decide_shift(context: Context, costs: Costs) -> Decision:
    """The predictions, unless adding the same amount to each is clearly cheaper."""

    def bill_at(prediction: Expr) -> Bill:
        return bill_of_rows(context, pricing.miss_cost(costs, prediction))

    constants = [truth_of(context).cheapest]
    if costs.per_row:
        constants.append(_best_shift(context, costs, lambda rows: 0.0)[0])
    plains = {value: bill_at(always(value)) for value in constants}
    constant = min(plains, key=lambda value: plains[value].total)
    shift, shifted = _best_shift(context, costs, context.predicted)
    bills: dict[RuleName, Bill] = {"predictions": bill_at(context.predicted)}
    if shift:
        bills["shifted"] = shifted
    flat = {name: float(costs.prices[name]) for name in UNIT_PRICES if name not in costs.per_row}
    more = {"shift": shift, "constant": constant, "prices": flat, "row_prices": costs.columns}
    gains = bool(costs.per_row) or min(flat.values()) < 0
    return _decision(context, bills, plains[constant], gains, **more)


def _best_shift(context: Context, costs: Costs, prediction: Expr) -> tuple[float, Bill]:
    """Among quantiles of the errors; priced by choosing again without each fold."""

    def error(rows: Rows) -> Column:
        return rows["truth"] - prediction(rows)

    found = quantiles(distribution(context.source, error), SHARES[::2])
    # Three digits of the errors' spread are all that a shift can mean.
    spread = np.subtract(*np.quantile(found, [0.7, 0.3])) or np.abs(found).max() or 1
    shifts = np.unique([0.0, *np.round(found, 3 - int(np.floor(np.log10(spread))))]) + 0.0
    by_unit = [_shift_costs(context, costs, error, shifts, units) for units in context.units]
    order = np.argsort(np.abs(shifts), kind="stable")  # of equals, the smallest shift
    parts = []
    for bills, _ in by_unit:
        held = held_out(len(bills), context.options.seed)
        chosen = order[others(held, bills)[:, order].argmin(-1)]
        parts.append((bills * when_held(held, np.eye(len(shifts))[chosen])).sum(-1, keepdims=True))
    best = order[by_unit[0][0].sum(0)[order].argmin()]
    return float(shifts[best]), Bill(parts, [weight for _, weight in by_unit], chosen=True)


def _shift_costs(
    context: Context, costs: Costs, error: Expr, shifts: Array, units: Units
) -> tuple[Array, Array]:
    """Each unit's cost at each shift, and its weight."""

    def times(name: str, power: int) -> Expr:
        return lambda rows: error(rows) ** power * pricing.price(costs, name, rows)

    wanted = {f"{name}{power}": times(name, power) for name in UNIT_PRICES for power in (0, 1)}
    step = Key(lambda rows: rows.bin(error(rows), shifts), len(shifts) + 1)
    sums = unit_sums(context, units, wanted, step=step)
    under = [from_top(sums[name])[:, 1:] for name in ("under0", "under1")]
    over = [np.cumsum(sums[name], -1)[:, :-1] for name in ("over0", "over1")]
    bills = under[1] - shifts * under[0] + shifts * over[0] - over[1]
    return bills, sums["weight"].sum(-1, keepdims=True)
