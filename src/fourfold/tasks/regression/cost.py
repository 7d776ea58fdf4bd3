"""What a regression's errors cost, at a price for each unit too high and too low."""

from collections.abc import Iterable

import numpy as np

from fourfold.engine.rows import Expr
from fourfold.engine.units import Key, Query, totals
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.cost import CostFamily, CostTails
from fourfold.measures.pricing import miss_cost
from fourfold.measures.result import Estimate
from fourfold.spec.costs import Costs
from fourfold.stats.constants import ONE_DOMINATES
from fourfold.tasks.regression.errors import ErrorMetrics, always, truth_of


class ErrorCost(CostFamily):
    """The total cost of the errors. Its baseline is that of the cheapest constant."""

    def __init__(self, context: Context, costs: Costs, errors: ErrorMetrics) -> None:
        super().__init__(context)
        self.costs, self.errors = costs, errors

    @property
    def row_cost(self) -> Expr:
        return miss_cost(self.costs, self.context.predicted)

    def needs(self, groups: Key | None) -> Iterable[Query]:
        return [*super().needs(groups), Query([groups], self._baseline())]

    def tails(self, groups: Key | None) -> CostTails:
        if groups:
            return self._tails(groups)
        context = self.context  # the decision asks for these again
        name = "cost tails", context.model, self.costs, context.units
        return context.source.once(name, lambda: self._tails(None))

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        baseline = totals(self.context.source, self._baseline(), group=groups)["cost"]
        return {"cost": self.from_rows(groups, baseline)}

    def _tails(self, groups: Key | None) -> CostTails:
        costs = self.costs
        fewest_dof = np.maximum(
            self.errors.heavy_tailed(groups) * means.mae.heavy_tail_dof,
            ONE_DOMINATES if costs.per_row else 0,
        )
        gains = bool(costs.per_row) or min(costs.over, costs.under) < 0
        return CostTails(gains, fewest_dof=fewest_dof)

    def _baseline(self) -> dict[str, Expr]:
        return {"cost": miss_cost(self.costs, always(truth_of(self.context).cheapest))}
