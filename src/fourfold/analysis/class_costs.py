"""What confusions between many classes cost."""

from collections.abc import Sequence
from typing import TypeVar, cast

from fourfold.analysis.study import Study
from fourfold.inputs.cost_matrix import read_matrix
from fourfold.tally.rows import Array, Column, Expr, Rows, column
from fourfold.tally.source import Source

Scanned = TypeVar("Scanned", bound=Source)


def class_cost(study: Study) -> tuple[Expr, Array]:
    """What each row costs, and the prices by true class, then predicted class."""
    costs, classes = study.options.costs, study.sample.classes
    assert costs is not None
    ordered, model = bool(study.options.classes), study.model
    prices = read_matrix(costs.matrix, classes, ordered, model.non_answers)
    return choice_cost(prices, column(str(model.prediction))), prices[:, : len(classes)]


def choice_cost(prices: Array, choice: Expr) -> Expr:
    return lambda rows: rows.lookup(rows["truth"] * prices.shape[1] + choice(rows), prices.ravel())


def with_cheapest_class(source: Scanned, scores: Sequence[str], prices: Array) -> Scanned:
    """Add `choice`: the class whose expected cost is least, and the first of any equals.

    One class at a time, since a single expression would double in size with each.
    """

    def expected(code: int) -> Expr:
        terms = list(zip(scores, prices[:, code].tolist(), strict=True))
        return lambda rows: sum(rows[score] * price for score, price in terms)

    def choice(code: int) -> Expr:
        return lambda rows: rows.where(rows["next"] < rows["least"], code, rows["choice"])

    def least(rows: Rows) -> Column:
        return rows.where(rows["next"] < rows["least"], rows["next"], rows["least"])

    first = {"least": expected(0), "choice": lambda rows: rows.floor(rows[scores[0]] * 0)}
    found = source.assign(first)
    for code in range(1, len(prices)):
        found = found.assign({"next": expected(code)})
        found = found.assign({"choice": choice(code), "least": least})
    return cast(Scanned, found)
