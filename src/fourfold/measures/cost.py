"""The total cost of some rows, and its interval, for every task and every rule.

The interval is the jackknife t of any other mean. What differs from one cost to another is only
how far its prices let it stray, which `CostTails` holds.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit, totals
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.counts import CountTable
from fourfold.measures.estimates import JACKKNIFE, estimates, mean_estimates
from fourfold.measures.evaluator import Family
from fourfold.measures.pricing import Prices, bill
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Bounds, Jackknife


@dataclass(frozen=True, eq=False)
class CostTails:
    """What the prices say of a total cost's tails, beyond what the sample shows."""

    gains: bool
    """Some price may be below zero, so the total has no lower limit."""
    unseen: Bounds = (0.0, 0.0)
    """How far down and up one costly row would move the total. A few are allowed for."""
    fewest_dof: Values = 0.0
    """The interval is called unreliable where its variance has fewer degrees of freedom."""

    @classmethod
    def of_stake(cls, stake: Values, gains: bool, fewest_dof: float = 0.0) -> "CostTails":
        """`stake` is the most that the outcome of one row can change the total."""
        return cls(gains, (stake * gains, stake), fewest_dof)

    @property
    def limits(self) -> tuple[float, float]:
        return -np.inf if self.gains else 0.0, np.inf


def cost_estimates(
    context: Context,
    total: Values,
    jackknives: Sequence[Jackknife],
    baseline: Values,
    tails: CostTails,
) -> list[Estimate]:
    """Each group's total cost, given a jackknife for each of the context's units, then any more."""
    return mean_estimates(
        context,
        means.cost,
        total,
        jackknives,
        baseline,
        tails.limits,
        unseen=tails.unseen,
        steady=tails.fewest_dof,
    )


def flat_cost_estimate(
    table: CountTable, prices: Prices, level: float, *, fixed_prevalence: bool = False
) -> list[Estimate]:
    """The total cost of each table of independent rows: `cost_estimates` with no rows at hand.

    With `fixed_prevalence` the share of positives is given, so it adds no uncertainty.
    """
    total, tails = bill(table.counts, prices), flat_tails(table, prices)
    spread = flat_jackknife(table, prices, fixed_prevalence).spread()
    bounds = spread.bounds(total, level, tails.limits, tails.unseen)
    return estimates(means.cost, total, bounds, JACKKNIFE, flat_baseline(table.counts, prices))


def flat_baseline(counts: Counts, prices: Prices) -> Values:
    """The cost of the cheaper of flagging nothing and flagging everyone."""
    sizes = counts.positives, counts.negatives
    return np.minimum(bill(Counts(*sizes, 0, 0), prices), bill(Counts(0, 0, *sizes), prices))


def flat_tails(table: CountTable, prices: Prices) -> CostTails:
    """For two classes at flat prices: the stake is the dearer mistake."""
    each = prices.per_outcome
    stake = np.maximum(
        abs(each.missed - each.caught) * table.grain.missed,
        abs(each.false_alarms - each.correct_passes) * table.grain.false_alarms,
    )
    return CostTails.of_stake(stake, min(each.cells) < 0)


def flat_jackknife(table: CountTable, prices: Prices, fixed_prevalence: bool) -> Jackknife:
    """The leave-one-row-out jackknife of a table's total cost."""
    counts = table.counts

    def total(rest: Counts) -> Values:
        if not fixed_prevalence:
            return ratio(bill(rest, prices), rest.total) * counts.total
        scales = ratio(counts.positives, rest.positives), ratio(counts.negatives, rest.negatives)
        restated = rest.map(np.multiply, Counts(*scales, *scales))
        # A class's only row cannot be left out.
        return bill(
            restated.map(lambda new, old: np.where(np.isnan(new), old, new), counts), prices
        )

    return table.by_row(total)


def cost_jackknife(context: Context, cost: Expr, units: Units, groups: Key | None) -> Jackknife:
    """The leave-one-unit-out jackknife of the total cost, for as many rows as each group has."""
    sums = sums_by_unit(context.source, units, {"cost": cost}, group=groups)
    scale = sums["weight"].sum(0)
    return Jackknife.of(lambda rest: means.cost({**rest, "scale": scale}), sums, sums["rows"])


class CostFamily(Family):
    """The total cost of the model's own outputs."""

    @property
    @abstractmethod
    def row_cost(self) -> Expr: ...

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [means.cost]

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        return [by_unit_query(units, {"cost": self.row_cost}, groups)]

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        return {"cost": cost_jackknife(self.context, self.row_cost, units, groups)}

    def from_rows(self, groups: Key | None, baseline: Values, tails: CostTails) -> list[Estimate]:
        """Each group's total, summed from what each row costs."""
        context, cost = self.context, self.row_cost
        total = totals(context.source, {"cost": cost}, group=groups)["cost"]
        jackknives = [cost_jackknife(context, cost, units, groups) for units in context.units]
        return cost_estimates(context, total, jackknives, baseline, tails)
