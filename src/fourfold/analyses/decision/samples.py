"""Cost samples: what a rule costs, in parts that can be paired and that give an interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.counts import TRUTH
from fourfold.measures.estimates import estimates, mean_estimates
from fourfold.measures.result import Estimate
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife

_MOST_UNITS = 256


@dataclass(frozen=True, eq=False)
class CostSamples:
    """Costs and weights by part, then class. Samples of the same rows have the same parts.

    The parts are units, with an array for each way in which rows depend on each other; or, where
    `squares` is given, bins of independent rows. A bin's cost is then for one unit of weight, so
    that it is known even where a class has no row.
    """

    costs: Sequence[Array]
    weights: Sequence[Array]
    squares: Array | None = None
    """The sums of the squared weights."""
    cross_fitted: bool = False
    """Something was chosen on the data, and priced on rows that it was not chosen on."""

    @property
    def total(self) -> float:
        return float(np.sum(self.costs[0] * (1 if self.squares is None else self.weights[0])))

    def __sub__(self, other: "CostSamples") -> "CostSamples":
        """The paired difference."""
        costs = [mine - theirs for mine, theirs in zip(self.costs, other.costs, strict=True)]
        return replace(self, costs=costs, cross_fitted=self.cross_fitted or other.cross_fitted)

    def estimate(
        self, context: Context, baseline: float = np.nan, least: float = -np.inf
    ) -> Estimate:
        # Under a given prevalence, the share of positives adds no uncertainty.
        over = 0 if context.options.prevalence else None
        if self.squares is None:
            parts = zip(self.costs, self.weights, strict=True)
            jackknives = [_by_unit(cost, weight, over) for cost, weight in parts]
            [cost] = mean_estimates(
                context, means.cost, self.total, jackknives, baseline, (least, np.inf)
            )
        else:
            # The variance of a count follows from the count, so it needs no t quantile.
            spread = _by_row(self.costs[0], self.weights[0], self.squares, over).spread()
            low, high = replace(spread, dof=np.inf).bounds(self.total, context.level)
            ends, method = (np.maximum(low, least), high), "normal, corrected for skew"
            [cost] = estimates(means.cost, self.total, ends, method, baseline)
        return replace(cost, method=f"cross-fitted; {cost.method}") if self.cross_fitted else cost


def _by_unit(cost: Array, weight: Array, over: int | None) -> Jackknife:
    mean = np.nan_to_num(ratio(cost.sum(over), weight.sum(over)))
    units = len(cost)
    return Jackknife((cost - mean * weight).sum(-1) * units / max(units - 1, 1), units)


def _by_row(price: Array, weight: Array, squares: Array, over: int | None) -> Jackknife:
    """What never came up still may: imagine half a row of each class at its extreme prices."""
    mean = np.nan_to_num(ratio((price * weight).sum(over), weight.sum(over)))
    usual = np.nan_to_num(ratio(squares.sum(0), weight.sum(0)), nan=1)
    grain = np.vstack([np.nan_to_num(ratio(squares, weight)), usual, usual])
    times = np.vstack([np.nan_to_num(ratio(weight**2, squares)), np.full((2, 2), 0.5)])
    shifts = grain * (np.vstack([price, price.min(0), price.max(0)]) - mean)
    return Jackknife(shifts.ravel(), times.sum(), times.ravel())


def unit_sums(
    context: Context, units: Units, sums: Mapping[str, Expr], **keys: Key | None
) -> dict[str, Array]:
    """Sums by unit, with the same units as all the others that a decision is made from."""
    return sums_by_unit(context.source, units.at_most(_MOST_UNITS), sums, **keys)


def samples_of(context: Context, row_cost: Expr) -> CostSamples:
    """The samples of a rule that chose nothing on these rows, from what each row costs."""
    truth = _classes(context)
    sums = [unit_sums(context, units, {"cost": row_cost}, truth=truth) for units in context.units]
    return CostSamples([each["cost"] for each in sums], [each["weight"] for each in sums])


def sample_queries(context: Context, *row_costs: Expr) -> list[Query]:
    """What `samples_of` will ask for each of these, for declaring it."""
    return [
        by_unit_query(units.at_most(_MOST_UNITS), {"cost": cost}, _classes(context))
        for units in context.units
        for cost in row_costs
    ]


def _classes(context: Context) -> Key | None:
    return TRUTH if context.sample.boolean_truth else None
