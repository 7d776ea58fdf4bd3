"""The decision for a regression: how far to shift the predictions."""

from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.choices import PricedRule, choose_answer
from fourfold.analyses.decision.crossfit import (
    CostSamples,
    Sums,
    cross_fit,
    sample_queries,
    samples_of,
    unit_sums,
)
from fourfold.analyses.decision.grid import SHARES
from fourfold.analyses.decision.result import DecisionResult
from fourfold.analyses.decision.rules import Constant, GivenPredictions, Shifted
from fourfold.engine.ranking import from_top, quantiles
from fourfold.engine.rows import Array, Column, Expr, Rows
from fourfold.engine.units import Key, Units, distribution
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.spec.costs import UNIT_PRICES, Costs
from fourfold.tasks.regression.errors import always, truth_of


def decide_shift(context: Context, costs: Costs) -> DecisionResult:
    """The predictions, unless adding the same amount to each is clearly cheaper."""
    constants = [truth_of(context).cheapest]
    if costs.per_row:
        constants.append(_best_shift(context, costs, lambda rows: 0.0)[0])
    own_cost = pricing.miss_cost(costs, context.predicted)
    constant_costs = {value: pricing.miss_cost(costs, always(value)) for value in constants}
    context.source.declare(sample_queries(context, own_cost, *constant_costs.values()))
    baselines = {value: samples_of(context, cost) for value, cost in constant_costs.items()}
    constant = min(baselines, key=lambda value: baselines[value].total)
    candidates: list[PricedRule] = [(GivenPredictions(), samples_of(context, own_cost))]
    shift, shifted = _best_shift(context, costs, context.predicted)
    if shift:
        candidates.append((Shifted(shift), shifted))
    decision = choose_answer(context, candidates, Constant(constant), baselines[constant])
    flat = pricing.flat_by_name(costs, UNIT_PRICES)
    return replace(decision, shift=shift, prices=flat, row_prices=costs.columns)


def _best_shift(context: Context, costs: Costs, prediction: Expr) -> tuple[float, CostSamples]:
    """The cheapest shift among quantiles of the errors, and its cross-fitted cost."""

    def error(rows: Rows) -> Column:
        return rows["truth"] - prediction(rows)

    errors = quantiles(distribution(context.source, error), SHARES[::2])
    # Three digits of the errors' spread are all that a shift can mean.
    spread = np.subtract(*np.quantile(errors, [0.7, 0.3])) or np.abs(errors).max() or 1
    shifts = np.unique([0.0, *np.round(errors, 3 - int(np.floor(np.log10(spread))))]) + 0.0
    order = np.argsort(np.abs(shifts), kind="stable")  # of equals, the smallest shift

    def cheapest(sums: Sums) -> Array:
        chosen: Array = np.eye(len(shifts))[order[sums["cost"][..., order].argmin(-1)]]
        return chosen

    by_unit = [_shift_costs(context, costs, error, shifts, units) for units in context.units]
    held_out = [
        (cost * cross_fit({"cost": cost}, cheapest, context.options.seed)).sum(-1, keepdims=True)
        for cost, _ in by_unit
    ]
    best = cheapest({"cost": by_unit[0][0].sum(0)}).argmax()
    weights = [weight for _, weight in by_unit]
    return float(shifts[best]), CostSamples(held_out, weights, cross_fitted=True)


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
    at_shifts = under[1] - shifts * under[0] + shifts * over[0] - over[1]
    return at_shifts, sums["weight"].sum(-1, keepdims=True)
