"""The total cost of some rows, and its interval, for every task and every rule.

The interval is the jackknife t of any other mean. The jackknife leaves out units (`unit_jackknife`)
or, where rows are independent and only counted, single rows (`CountedCost`). What else differs
from one cost to another is how far its prices let it stray, which `CostTails` holds.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit, totals
from fourfold.measures import pricing
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.counts import TRUTH, CountTable
from fourfold.measures.estimates import JACKKNIFE, estimates, mean_estimates
from fourfold.measures.evaluator import Family
from fourfold.measures.pricing import Prices, total_cost
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.spec.costs import Costs
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import ONE_DOMINATES
from fourfold.stats.jackknife import Bounds, Jackknife

# What is left of a weight after a subtraction is nothing, below this share of it.
_ROUNDING = 1e-9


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


@dataclass(frozen=True, eq=False)
class CountedCost:
    """A total cost of independent rows, counted in cells within which every row has one price.

    The first axis holds the bins of a rule, such as flagged and passed, and the last the classes.
    Any between them hold groups.
    """

    price: Array
    """For one unit of weight, so that it is known even where a cell has no row."""
    weight: Array
    squares: Array
    """The sums of the squared weights."""

    @classmethod
    def of(cls, table: CountTable, prices: Prices) -> "CountedCost":
        def cells(four: Counts) -> Array:
            *each, _ = np.broadcast_arrays(*four.cells, table.counts.total)
            caught, false_alarms, missed, correct_passes = each
            flagged, passed = (false_alarms, caught), (correct_passes, missed)
            return np.array([np.stack(flagged, -1), np.stack(passed, -1)], dtype=float)

        return cls(cells(prices.per_outcome), cells(table.counts), cells(table.squares))

    @cached_property
    def grain(self) -> Array:
        """The weight of one row of each cell. An empty one borrows from its class."""
        weight, squares = self.weight.sum(0), self.squares.sum(0)
        overall = ratio(squares.sum(-1, keepdims=True), weight.sum(-1, keepdims=True))
        own: Array = ratio(squares, weight)
        usual = np.where(weight > 0, own, overall)
        grain: Array = (self.squares + usual**2) / (self.weight + usual)
        return grain

    def jackknife(self, fixed_prevalence: bool) -> Jackknife:
        """Leave out one row of each cell in turn, and scale the rest up to the whole."""
        whole, excess = self._excess(fixed_prevalence)
        step = np.minimum(self.grain, self.weight)
        rest = whole - step
        shifts = np.where(rest > _ROUNDING * whole, excess * step * ratio(whole, rest), 0.0)
        shifts, rows = (
            np.concatenate(np.moveaxis(each, -1, 0)) for each in (shifts, self.weight / self.grain)
        )
        return Jackknife(shifts, rows.sum(0), rows)

    def unseen(self, fixed_prevalence: bool) -> Bounds:
        """How far down and up one more row could move the total, even from an empty cell."""
        moves = self._excess(fixed_prevalence)[1] * self.grain
        return -moves.min((0, -1), initial=0), moves.max((0, -1), initial=0)

    def _excess(self, fixed_prevalence: bool) -> tuple[Array, Array]:
        """The weight of each stratum, and each cell's price less its stratum's mean."""
        within = (0,) if fixed_prevalence else (0, -1)
        whole = self.weight.sum(within, keepdims=True)
        mean = ratio((self.price * self.weight).sum(within, keepdims=True), whole)
        return whole, self.price - np.nan_to_num(mean)


def unit_jackknife(cost: Array, weight: Array, fixed_prevalence: bool) -> Jackknife:
    """Leave out each unit in turn, and scale the rest up to the whole.

    Units lie along the first axis and classes along the last. Any between them hold groups.
    """
    if not fixed_prevalence:
        cost, weight = cost.sum(-1, keepdims=True), weight.sum(-1, keepdims=True)
    whole = {"cost": cost.sum(0), "scale": weight.sum(0)}

    def total(rest: Mapping[str, Array]) -> Values:
        by_stratum = means.cost({**rest, "scale": whole["scale"]})
        if fixed_prevalence:  # a class's only unit cannot be left out
            by_stratum = np.where(np.isnan(by_stratum), whole["cost"], by_stratum)
        return by_stratum.sum(-1)

    return Jackknife.of(total, {"cost": cost, "weight": weight}, weight.sum(-1))


def fixes_prevalence(context: Context, groups: Key | None = None) -> bool:
    """Whether the share of positives is given, and so adds no uncertainty. A group's never is."""
    return context.options.prevalence is not None and groups is None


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
    total, tails = total_cost(table.counts, prices), flat_tails(table, prices)
    spread = CountedCost.of(table, prices).jackknife(fixed_prevalence).spread()
    bounds = spread.bounds(total, level, tails.limits, tails.unseen)
    return estimates(means.cost, total, bounds, JACKKNIFE, flat_baseline(table.counts, prices))


def flat_baseline(counts: Counts, prices: Prices) -> Values:
    """The cost of the cheaper of flagging nothing and flagging everyone."""
    sizes = counts.positives, counts.negatives
    return np.minimum(
        total_cost(Counts(*sizes, 0, 0), prices), total_cost(Counts(0, 0, *sizes), prices)
    )


def flat_tails(table: CountTable, prices: Prices) -> CostTails:
    """For two classes at flat prices: the stake is the dearer mistake."""
    each = prices.per_outcome
    stake = np.maximum(
        abs(each.missed - each.caught) * table.grain.missed,
        abs(each.false_alarms - each.correct_passes) * table.grain.false_alarms,
    )
    return CostTails.of_stake(stake, min(each.cells) < 0)


def stakes_query(costs: Costs, groups: Key | None) -> Query:
    """What `row_price_tails` will ask, for declaring it."""
    flagged, passed = pricing.if_flagged(costs), pricing.if_passed(costs)
    sums: dict[str, Expr] = {
        "stake": lambda rows: rows.abs(passed(rows) - flagged(rows)),
        "stake_squared": lambda rows: (passed(rows) - flagged(rows)) ** 2,
        "gains": lambda rows: rows.number((passed(rows) < 0) | (flagged(rows) < 0)),
    }
    return Query([groups, TRUTH], sums)


def row_price_tails(context: Context, costs: Costs, groups: Key | None) -> CostTails:
    """For two classes at prices that differ by row: the typical stake of the dearer class."""
    sums = totals(context.source, stakes_query(costs, groups).sums, group=groups, truth=TRUTH)
    # Each stake counts by its size, since the large ones are those that a sample tends to lack.
    typical = ratio(sums["stake_squared"] * sums["squares"], sums["stake"] * sums["weight"])
    stake = np.nan_to_num(typical).max(-1)
    return CostTails.of_stake(stake, bool(sums["gains"].any()), ONE_DOMINATES)


def cost_jackknife(context: Context, cost: Expr, units: Units, groups: Key | None) -> Jackknife:
    """The jackknife of each group's total cost over these units, given what each row costs."""
    strata = _strata(context, groups)
    sums = sums_by_unit(context.source, units, {"cost": cost}, group=groups, truth=strata)
    return unit_jackknife(sums["cost"], sums["weight"], fixes_prevalence(context, groups))


def _strata(context: Context, groups: Key | None) -> Key | None:
    return TRUTH if fixes_prevalence(context, groups) else None


class CostFamily(Family):
    """The total cost of the model's own outputs."""

    @property
    @abstractmethod
    def row_cost(self) -> Expr: ...

    @abstractmethod
    def tails(self, groups: Key | None) -> CostTails:
        """They follow from the prices, so they also serve any other rule on the same rows."""

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [means.cost]

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        return [
            by_unit_query(units, {"cost": self.row_cost}, groups, _strata(self.context, groups))
        ]

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        return {"cost": cost_jackknife(self.context, self.row_cost, units, groups)}

    def from_rows(self, groups: Key | None, baseline: Values) -> list[Estimate]:
        """Each group's total, summed from what each row costs."""
        context, cost = self.context, self.row_cost
        total = totals(context.source, {"cost": cost}, group=groups)["cost"]
        jackknives = [cost_jackknife(context, cost, units, groups) for units in context.units]
        return cost_estimates(context, total, jackknives, baseline, self.tails(groups))
