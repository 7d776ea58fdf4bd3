"""What a binary model's outcomes cost at its threshold, with the interval."""

from collections.abc import Iterable

import numpy as np

from fourfold.engine.rows import Expr, column
from fourfold.engine.units import Key, Query, totals
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.cost import (
    CostFamily,
    CostTails,
    cost_estimates,
    cost_jackknife,
    flat_baseline,
    flat_jackknife,
    flat_tails,
)
from fourfold.measures.counts import FourCountMetrics
from fourfold.measures.estimates import ONE_DOMINATES
from fourfold.measures.result import Estimate
from fourfold.spec.costs import Costs
from fourfold.stats.arithmetic import ratio


class BinaryCost(CostFamily):
    """The total cost of the four outcomes. Its baseline flags nothing or everyone."""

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
        return {"cost": self._by_row(groups) if self.costs.per_row else self._flat(groups)}

    def _flat(self, groups: Key | None) -> list[Estimate]:
        context, table = self.context, self.counts.table(groups)
        prices = pricing.flat_prices(self.costs)
        jackknives = [
            *(cost_jackknife(context, self.row_cost, one, groups) for one in context.dependence),
            flat_jackknife(table, prices, fixed_prevalence=False),
        ]
        total, baseline = pricing.bill(table.counts, prices), flat_baseline(table.counts, prices)
        return cost_estimates(context, total, jackknives, baseline, flat_tails(table, prices))

    def _by_row(self, groups: Key | None) -> list[Estimate]:
        context, cost = self.context, self.row_cost
        flagged, passed = pricing.if_flagged(self.costs), pricing.if_passed(self.costs)
        wanted: dict[str, Expr] = {
            "cost": cost,
            **pricing.row_prices(self.costs),
            "stake": lambda rows: rows.abs(passed(rows) - flagged(rows)),
            "stake_squared": lambda rows: (passed(rows) - flagged(rows)) ** 2,
            "gains": lambda rows: rows.number((passed(rows) < 0) | (flagged(rows) < 0)),
        }
        sums = totals(context.source, wanted, group=groups, truth=Key(column("truth"), 2))
        # Each stake counts by its size, since the large ones are those that a sample tends to lack.
        typical = ratio(sums["stake_squared"] * sums["squares"], sums["stake"] * sums["weight"])
        stake, gains = np.nan_to_num(typical).max(-1), bool(sums["gains"].any())
        baseline = np.minimum(sums["if_flagged"].sum(-1), sums["if_passed"].sum(-1))
        jackknives = [cost_jackknife(context, cost, units, groups) for units in context.units]
        tails = CostTails.of_stake(stake, gains, ONE_DOMINATES)
        return cost_estimates(context, sums["cost"].sum(-1), jackknives, baseline, tails)
