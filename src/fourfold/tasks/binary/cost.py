"""What a binary model's outcomes cost at its threshold, with the interval."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Expr, column
from fourfold.engine.units import Key, Query, totals
from fourfold.measures import pricing
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.counts import CountTable, FourCountMetrics
from fourfold.measures.estimates import ONE_DOMINATES, cost_jackknife, mean_estimates
from fourfold.measures.means import CostFamily
from fourfold.measures.pricing import Prices, bill
from fourfold.measures.result import Estimate
from fourfold.spec.costs import Costs
from fourfold.stats.arithmetic import ratio


@dataclass(frozen=True, eq=False)
class _Bill:
    value: Values
    idle: Values
    """The cheaper of flagging nothing and flagging everyone."""
    stake: Values
    """How much turns on the outcome of one row, in the class where that is most."""
    gains: bool
    """Some outcome has a price below zero."""


class BinaryCost(CostFamily):
    def __init__(self, context: Context, costs: Costs, counts: FourCountMetrics) -> None:
        super().__init__(context)
        self.costs, self.counts = costs, counts

    @property
    def row_cost(self) -> Expr:
        return pricing.outcome_cost(self.costs, self.counts.flagged.code)

    def needs(self, groups: Key | None) -> Iterable[Query]:
        kinds = self.context.units if self.costs.per_row else self.context.dependence
        return [query for units in kinds for query in self.unit_needs(units, groups)]

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        return {"cost": bill_estimates(self.context, groups, self.counts.table(groups))}


def bill_estimates(context: Context, groups: Key | None, table: CountTable) -> list[Estimate]:
    costs, flagged = context.options.costs, context.flagged
    assert costs is not None
    assert flagged is not None
    cost = pricing.outcome_cost(costs, flagged)
    by_unit = context.units if costs.per_row else context.dependence
    jackknives = [cost_jackknife(context, cost, units, groups) for units in by_unit]
    if costs.per_row:
        found = _by_row(context, costs, cost, groups)
    else:
        prices, total = pricing.flat_prices(costs), table.counts.total
        found = _flat(table, prices)
        jackknives.append(table.by_row(lambda rest: ratio(bill(rest, prices), rest.total) * total))
    return mean_estimates(
        context,
        means.cost,
        found.value,
        jackknives,
        found.idle,
        (-np.inf if found.gains else 0.0, np.inf),
        unseen=(found.stake * found.gains, found.stake),
        steady=ONE_DOMINATES if costs.per_row else 0.0,
    )


def _flat(table: CountTable, prices: Prices) -> _Bill:
    counts, each = table.counts, prices.per_outcome
    sizes = counts.positives, counts.negatives
    idle = np.minimum(bill(Counts(*sizes, 0, 0), prices), bill(Counts(0, 0, *sizes), prices))
    stake = np.maximum(
        abs(each.missed - each.caught) * table.grain.missed,
        abs(each.false_alarms - each.correct_passes) * table.grain.false_alarms,
    )
    return _Bill(bill(counts, prices), idle, stake, min(each.cells) < 0)


def _by_row(context: Context, costs: Costs, cost: Expr, groups: Key | None) -> _Bill:
    flagged, passed = pricing.if_flagged(costs), pricing.if_passed(costs)
    wanted: dict[str, Expr] = {
        "cost": cost,
        **pricing.row_prices(costs),
        "stake": lambda rows: rows.abs(passed(rows) - flagged(rows)),
        "stake_squared": lambda rows: (passed(rows) - flagged(rows)) ** 2,
        "gains": lambda rows: rows.number((passed(rows) < 0) | (flagged(rows) < 0)),
    }
    sums = totals(context.source, wanted, group=groups, truth=Key(column("truth"), 2))
    # Each stake counts by its size, since the large ones are those that a sample tends to lack.
    typical = ratio(sums["stake_squared"] * sums["squares"], sums["stake"] * sums["weight"])
    idle = np.minimum(sums["if_flagged"].sum(-1), sums["if_passed"].sum(-1))
    stake = np.nan_to_num(typical).max(-1)
    return _Bill(sums["cost"].sum(-1), idle, stake, bool(sums["gains"].any()))
