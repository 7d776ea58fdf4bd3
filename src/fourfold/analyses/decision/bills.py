"""What a rule costs, in parts that give an interval, and how a choice is priced on unseen parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analyses.decision.ladder import Book, Ladder, by_unit, unit_sums
from fourfold.engine.counts import Values
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.estimates import estimates, mean_estimates
from fourfold.measures.pricing import class_prices
from fourfold.measures.result import Estimate
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife

_FOLDS = 10
_REPEATS = 4
# A rule that is likely to be better gives way only to one that is this many standard errors ahead.
_DOUBT = 2.0


@dataclass(frozen=True, eq=False)
class Bill:
    """Costs and weights by part, then class. Bills of the same rows have the same parts.

    The parts are units, with an array for each way in which rows depend on each other; or, where
    `squares` is given, rungs of independent rows. A rung's cost is then for one unit of weight, so
    that it is known even where a class has no row.
    """

    costs: Sequence[Array]
    weights: Sequence[Array]
    squares: Array | None = None
    chosen: bool = False
    """Something was chosen on the data, and priced on rows that it was not chosen on."""

    @property
    def total(self) -> float:
        return float(np.sum(self.costs[0] * (1 if self.squares is None else self.weights[0])))

    def __sub__(self, other: "Bill") -> "Bill":
        costs = [mine - theirs for mine, theirs in zip(self.costs, other.costs, strict=True)]
        return replace(self, costs=costs, chosen=self.chosen or other.chosen)

    def estimate(
        self, context: Context, baseline: float = np.nan, least: float = -np.inf
    ) -> Estimate:
        # Under --prevalence the share of positives is given, so it adds no uncertainty.
        over = 0 if context.options.prevalence else None
        if self.squares is None:
            parts = zip(self.costs, self.weights, strict=True)
            jackknives = [_by_unit(cost, weight, over) for cost, weight in parts]
            [found] = mean_estimates(
                context, means.cost, self.total, jackknives, baseline, (least, np.inf)
            )
        else:
            # The variance of a count follows from the count, so it needs no t quantile.
            spread = _by_row(self.costs[0], self.weights[0], self.squares, over).spread()
            low, high = replace(spread, dof=np.inf).bounds(self.total, context.level)
            ends, method = (np.maximum(low, least), high), "normal, corrected for skew"
            [found] = estimates(means.cost, self.total, ends, method, baseline)
        return replace(found, method=f"cross-fitted; {found.method}") if self.chosen else found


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


def bill_of(
    context: Context, ladder: Ladder, books: Sequence[Book], flags: Sequence[Values]
) -> Bill:
    """`flags` is, for each book, the share that is flagged, by unit, class and rung."""
    shares = [
        np.broadcast_to(each, book["rows"].shape) for each, book in zip(flags, books, strict=True)
    ]
    if by_unit(context):
        costs = [
            (book["if_flagged"] * share + book["if_passed"] * (1 - share)).sum(-1)
            for book, share in zip(books, shares, strict=True)
        ]
        return Bill(costs, [book["weight"].sum(-1) for book in books])
    assert context.options.costs is not None
    rows, sums = books[0]["rows"], ladder.cells.sums
    share = np.average(shares[0], axis=0, weights=rows + (sums["rows"] == 0)).T
    if_flagged, if_passed = class_prices(context.options.costs)
    price = if_flagged * share + if_passed * (1 - share)
    return Bill([price], [sums["weight"].T], sums["squares"].T)


def bill_of_rows(context: Context, cost: Expr) -> Bill:
    """From what each row costs."""
    truth = Key(column("truth"), 2) if context.sample.boolean_truth else None
    sums = [unit_sums(context, units, {"cost": cost}, truth=truth) for units in context.units]
    return Bill([each["cost"] for each in sums], [each["weight"] for each in sums])


def held_out(units: int, seed: int) -> Array:
    """For each of some folds, dealt several times over, which units it holds, as 0 or 1."""
    generator, folds = np.random.default_rng(seed), min(_FOLDS, units)
    dealt = np.array([generator.permutation(units) % folds for _ in range(_REPEATS)])
    held: Array = (dealt[:, None] == np.arange(folds)[:, None]).reshape(-1, units).astype(float)
    return held


def others(held: Array, sums: Array) -> Array:
    """For each fold, the sums of the units outside it. A lone unit can only stand for itself."""
    outside = 1 - held if len(sums) > 1 else held
    return np.tensordot(outside, sums, 1)


def when_held(held: Array, choices: Array) -> Array:
    """For each unit, the mean of the choices that were made without it."""
    mean: Array = held.T @ choices / _REPEATS
    return mean


def better_of(likely: Bill, other: Bill, seed: int) -> tuple[bool, Bill]:
    """Whether to keep the likelier of two rules, and the bill of choosing so."""

    def keeps(sums: Array) -> Array:
        count, total, squares = np.moveaxis(sums, -1, 0)
        kept: Array = total < _DOUBT * np.sqrt(np.maximum(squares - total**2 / count, 0))
        return kept

    costs, verdicts = [], []
    for first, second in zip(likely.costs, other.costs, strict=True):
        excess = (first - second).sum(-1)
        sums = np.column_stack([np.ones(len(excess)), excess, excess**2])
        held = held_out(len(sums), seed)
        kept = when_held(held, keeps(others(held, sums)))
        costs.append(second + (first - second) * kept[:, None])
        verdicts.append(bool(keeps(sums.sum(0))))
    return verdicts[0], replace(likely, costs=costs, chosen=True)
