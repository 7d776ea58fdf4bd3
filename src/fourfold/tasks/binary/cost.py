"""What a binary model's outcomes cost at its threshold, with the interval."""

from collections.abc import Iterable

import numpy as np

from fourfold.engine.rows import Expr
from fourfold.engine.units import Key, Query, totals
from fourfold.measures import pricing
from fourfold.measures.context import Context
from fourfold.measures.cost import (
    CostFamily,
    CostTails,
    CountedCost,
    cost_estimates,
    cost_jackknife,
    fixes_prevalence,
    flat_baseline,
    flat_tails,
    row_price_tails,
    stakes_query,
)
from fourfold.measures.counts import FourCountMetrics
from fourfold.measures.result import Estimate
from fourfold.spec.costs import Costs


class BinaryCost(CostFamily):
    """The total cost of the four outcomes. Its baseline flags nothing or everyone."""

    def __init__(self, context: Context, costs: Costs, counts: FourCountMetrics) -> None:
        super().__init__(context)
        self.costs, self.counts = costs, counts

    @property
    def row_cost(self) -> Expr:
        return pricing.outcome_cost(self.costs, self.counts.flagged.code)

    def needs(self, groups: Key | None) -> Iterable[Query]:
        if not self.costs.per_row:
            return [
                one for units in self.context.dependence for one in self.unit_needs(units, groups)
            ]
        baselines = Query([groups], pricing.row_prices(self.costs))
        return [*super().needs(groups), stakes_query(self.costs, groups), baselines]

    def tails(self, groups: Key | None) -> CostTails:
        if self.costs.per_row:
            return row_price_tails(self.context, self.costs, groups)
        return flat_tails(self.counts.table(groups), pricing.flat_prices(self.costs))

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        if not self.costs.per_row:
            return {"cost": self._from_counts(groups)}
        sums = totals(self.context.source, pricing.row_prices(self.costs), group=groups)
        return {"cost": self.from_rows(groups, np.minimum(sums["if_flagged"], sums["if_passed"]))}

    def _from_counts(self, groups: Key | None) -> list[Estimate]:
        """At flat prices, independent rows need no scan beyond their four counts."""
        context, table = self.context, self.counts.table(groups)
        prices = pricing.flat_prices(self.costs)
        jackknives = [
            *(cost_jackknife(context, self.row_cost, one, groups) for one in context.dependence),
            CountedCost.of(table, prices).jackknife(fixes_prevalence(context, groups)),
        ]
        total, baseline = (
            pricing.total_cost(table.counts, prices),
            flat_baseline(table.counts, prices),
        )
        return cost_estimates(context, total, jackknives, baseline, self.tails(groups))
