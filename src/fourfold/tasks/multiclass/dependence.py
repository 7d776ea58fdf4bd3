"""An upper bound on the design effect of a mean over classes whose scores are known only apart.

The variance of a macro average is the sum over rows of the square of each row's influence, which
is a sum of one term for each class. A summary knows each class's terms, but not which share a row.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.engine.ranking import Ranking, Steps
from fourfold.engine.rows import Array, Column, Expr, Rows
from fourfold.measures.context import Context
from fourfold.measures.ranking import jackknife_edges
from fourfold.measures.spec import RankingMetric
from fourfold.stats.arithmetic import ratio

# Of the polynomials in the score that are fitted to the influence of negatives, and of positives.
# A row's negatives are known only by their sum and their sum of squares.
_DEGREES = (2, 4)
_STEPS = 1024


@dataclass(frozen=True, eq=False)
class Influence:
    """For one class against the rest: an entry for each side, in each range of its scores."""

    positive: Array
    score: Array
    squares: Array
    """The sum of the squared weights."""
    values: Array
    """How far one unit of weight there moves the metric."""


def influences(metrics: Sequence[RankingMetric], ranking: Ranking) -> dict[str, Influence]:
    """By metric, from a jackknife that leaves one row of each entry out."""
    cells = ranking.cells(ranking.first_flagged([-np.inf, *jackknife_edges(ranking)]))
    side, place = np.nonzero(cells.sums["weight"])
    weight, squares = (cells.sums[name][side, place] for name in ("weight", "squares"))
    one_row = np.minimum(squares / weight, weight)
    left = np.repeat(cells.sums["weight"][None], len(side) + 1, axis=0)
    left[np.arange(1, len(left)), side, place] -= one_row
    steps = Steps.from_cells(left[:, 0], left[:, 1])
    with np.errstate(invalid="ignore"):  # scores may be infinite
        middles = (cells.low / 2 + cells.high / 2)[place]
    values = {metric.name: metric(steps) for metric in metrics}
    return {
        name: Influence(side, middles, squares, np.nan_to_num(each[0] - each[1:]) / one_row)
        for name, each in values.items()
    }


def largest_design_effect(context: Context, classes: Sequence[Influence], weights: Array) -> float:
    """The most that the variance of the weighted sum can be, over that for independent classes."""
    code = np.repeat(np.arange(len(classes)), [len(one.values) for one in classes])
    columns = zip(*(vars(one).values() for one in classes), strict=True)
    positive, score, squares, values = map(np.concatenate, columns)
    values = values * weights[code]

    def largest_error(terms: Array) -> float:
        sides = np.bincount(2 * code + positive, squares * terms**2, 2 * len(classes))
        return _largest_error(sides[::2], sides[1::2])

    error = largest_error(values)
    if context.model.probabilities:
        # The part that all classes share is known row by row, so only the rest need be bounded.
        negatives, positives = (
            _polynomial_fit(score, values, squares * (positive == side), degree)
            for side, degree in enumerate(_DEGREES)
        )
        fitted = np.where(positive, np.polyval(positives, score), np.polyval(negatives, score))
        shared = _shared_error(context, negatives, positives)
        error = min(error, shared + largest_error(values - fitted))
    return float(np.fmax(ratio(error**2, squares @ values**2), 1))


def _largest_error(negatives: Array, positives: Array) -> float:
    """A bound on the standard error of a sum over classes, from each one's variance by side.

    A row is a positive for one class and a negative for the rest. By Cauchy and Schwarz, the square
    of its terms' sum is at most the sum of their squares, each over a share, if the shares add up
    to 1. They do when each class has one share as a negative, and as a positive has that and all
    that the classes leave over. So for even classes the design effect is under 4, however many.
    """
    spare, bounds = np.linspace(0, 1, 50, endpoint=False)[:, None], []
    for sizes in np.sqrt([negatives, negatives + positives]):
        shares = (1 - spare) * np.nan_to_num(ratio(sizes, sizes.sum())) + 1e-12
        bounds.append((negatives / shares + positives / (shares + spare)).sum(-1).min())
    return float(np.sqrt(min(bounds)))


def _polynomial_fit(score: Array, values: Array, weights: Array, degree: int) -> Array:
    """The coefficients by weighted least squares, highest power first."""
    roots = np.sqrt(weights)
    coefficients: Array = np.linalg.lstsq(
        np.vander(score, degree + 1) * roots[:, None], values * roots, 1e-6
    )[0]
    return coefficients


def _shared_error(context: Context, negatives: Array, positives: Array) -> float:
    """The standard error if each class's influence were these polynomials in its probability."""
    rank, others = context.model.true_rank, len(context.model.scores) - 1
    assert rank is not None

    def influence(rows: Rows) -> Column:
        chance = rows[rank.chance]
        powers = rows[rank.squares] - chance * chance, 1 - chance, others
        terms = [*zip(powers, negatives, strict=True)]
        terms += [(chance**power, factor) for power, factor in enumerate(positives[::-1])]
        return sum(term * factor for term, factor in terms)

    def band(name: str) -> Expr:
        return lambda rows: rows.floor(rows[name] * _STEPS)

    keys = {"chance": band(rank.chance), "scores": band(rank.squares)}
    tally = context.source.reduce(keys, {"influence": influence})
    return float(np.sqrt(tally["squares"] @ (tally["influence"] / tally["weight"]) ** 2))
