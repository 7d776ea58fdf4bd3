"""A rule's cost in parts that give an interval, priced on units that it was not chosen on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.engine.rows import Array, Expr
from fourfold.engine.units import Key, Query, Units, by_unit_query, sums_by_unit
from fourfold.measures.context import Context
from fourfold.measures.cost import (
    CostTails,
    CountedCost,
    cost_estimates,
    fixes_prevalence,
    unit_jackknife,
)
from fourfold.measures.counts import TRUTH
from fourfold.measures.result import Estimate

_MOST_UNITS = 256
# A rule chosen for its cost avoids the dearest rows and confusions, so the mistakes that its sample
# lacks are smaller than the model's own. In `few_dear_mistakes` of benchmarks/decision.py, the
# whole stake doubles some intervals, and with none they cover in 91% of runs.
_STAKE_IF_CHOSEN = 1 / 3

_FOLDS = 10
_REPEATS = 4
# A rule that is likely to be better gives way only to one that is this many standard errors ahead.
_DOUBT = 2.0

Sums = Mapping[str, Array]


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

    def estimate(self, context: Context, tails: CostTails, baseline: float = np.nan) -> Estimate:
        """The total, with the interval that every cost has."""
        fixed = fixes_prevalence(context)
        if counted := self._counted:
            jackknives = [counted.jackknife(fixed)]
        else:
            parts = zip(self.costs, self.weights, strict=True)
            jackknives = [unit_jackknife(cost, weight, fixed) for cost, weight in parts]
            if self.cross_fitted:
                down, up = tails.unseen
                tails = replace(tails, unseen=(down * _STAKE_IF_CHOSEN, up * _STAKE_IF_CHOSEN))
        [cost] = cost_estimates(context, self.total, jackknives, baseline, tails)
        return replace(cost, method=f"cross-fitted; {cost.method}") if self.cross_fitted else cost

    def excess_over(
        self, other: "CostSamples", context: Context, tails: CostTails, baseline: float = np.nan
    ) -> Estimate:
        """The paired difference from another rule's cost. `tails` are those of either.

        Only a row that the two rules treat differently can move it, so it has a stake of its own.
        """
        excess = replace(
            self,
            costs=[mine - theirs for mine, theirs in zip(self.costs, other.costs, strict=True)],
            cross_fitted=self.cross_fitted or other.cross_fitted,
        )
        return excess.estimate(context, excess.own(context, replace(tails, gains=True)), baseline)

    def own(self, context: Context, tails: CostTails) -> CostTails:
        """The tails with these samples' own stake, where the model's mistakes cannot occur."""
        counted = self._counted
        unseen = counted.unseen(fixes_prevalence(context)) if counted else (0.0, 0.0)
        return replace(tails, unseen=unseen)

    @property
    def _counted(self) -> CountedCost | None:
        if self.squares is None:
            return None
        return CountedCost(self.costs[0], self.weights[0], self.squares)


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


def cross_fit(unit_sums: Sums, choose: Callable[[Sums], Array], seed: int) -> Array:
    """For each unit, the mean of the choices made without it, by repeated k-fold cross-fitting.

    Units lie along the first axis of each sum. `choose` gets the same sums with a training set in
    place of each unit, and gives for each its choice as indicators, so that a mean is a share.
    """
    units = len(next(iter(unit_sums.values())))
    generator, folds = np.random.default_rng(seed), min(_FOLDS, units)
    dealt = np.array([generator.permutation(units) % folds for _ in range(_REPEATS)])
    held_out = (dealt[:, None] == np.arange(folds)[:, None]).reshape(-1, units).astype(float)
    training = 1 - held_out if units > 1 else held_out  # a lone unit can only stand for itself
    choices = choose({name: np.tensordot(training, sums, 1) for name, sums in unit_sums.items()})
    mean: Array = held_out.T @ choices / _REPEATS
    return mean


def better_of(likely: CostSamples, other: CostSamples, seed: int) -> tuple[bool, CostSamples]:
    """Whether to keep the likelier of two rules, and the cross-fitted cost of choosing so."""

    def keeps(sums: Sums) -> Array:
        scatter = sums["squared"] - sums["excess"] ** 2 / sums["units"]
        kept: Array = sums["excess"] < _DOUBT * np.sqrt(np.maximum(scatter, 0))
        return kept

    costs, verdicts = [], []
    for first, second in zip(likely.costs, other.costs, strict=True):
        excess = (first - second).sum(-1)
        sums = {"units": np.ones(len(excess)), "excess": excess, "squared": excess**2}
        costs.append(second + (first - second) * cross_fit(sums, keeps, seed)[:, None])
        verdicts.append(bool(keeps({name: each.sum() for name, each in sums.items()})))
    return verdicts[0], replace(likely, costs=costs, cross_fitted=True)
