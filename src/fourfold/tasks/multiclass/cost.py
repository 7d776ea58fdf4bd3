"""A price for each confusion between classes, from a mapping, an array, a frame or a file."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.engine.query import collect
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key
from fourfold.errors import InputError, first_few, option
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request
from fourfold.measures.context import Context
from fourfold.measures.cost import CostFamily, CostTails
from fourfold.measures.result import Estimate
from fourfold.prepare.labels import Classes
from fourfold.stats.arithmetic import ratio
from fourfold.tasks.multiclass.counts import ClassCountMetrics

Entry = tuple[Any, Any, Any]
"""The true class, the predicted class and the price."""

_SHAPES = "give {truth: {prediction: price}}, {(truth, prediction): price}, an array or a CSV file."


def is_array(matrix: Any) -> bool:
    """Whether it holds bare prices, with no labels."""
    named = isinstance(matrix, Mapping | str | os.PathLike) or hasattr(matrix, "columns")
    return matrix is not None and not named


def read_matrix(
    matrix: Any, true: Sequence[Any], ordered: bool, non_answers: Sequence[Any] = ()
) -> Array:
    """The cost matrix, by true class, then predicted class or non-answer.

    A right answer is free unless priced. `ordered` says that the user gave the order of the labels.
    """
    labels = [*true, *non_answers]
    classes = Classes.of(labels, labels)
    prices, strays = np.full((len(labels),) * 2, np.nan), []
    for truth, prediction, price in _entries(matrix, classes, ordered):
        codes = classes.code(truth), classes.code(prediction)
        if codes[0] is None or codes[1] is None:  # a class that these rows happen to lack
            strays.append(truth if codes[0] is None else prediction)
        elif price is not None:
            if not np.isnan(prices[codes[0], codes[1]]):
                raise InputError(
                    f"The cost matrix prices {truth!r} predicted as {prediction!r} twice.",
                    fix="keep one of the two.",
                )
            prices[codes[0], codes[1]] = _number(truth, prediction, price)
    np.fill_diagonal(prices, np.nan_to_num(prices.diagonal()))
    prices = prices[: len(true)]
    if len(gaps := np.argwhere(np.isnan(prices))):
        found = "(truth, prediction) = " + first_few((labels[at], labels[to]) for at, to in gaps)
        unknown = f"; the data has no class {first_few(dict.fromkeys(strays))}" if strays else ""
        raise InputError(
            f"The cost matrix has no price for {len(gaps):,} of the confusions.",
            found=found + unknown,
            fix="price every true class against every other predicted class, with 0 where free.",
        )
    return prices


def _number(truth: Any, prediction: Any, price: Any) -> float:
    try:
        number = float(price)
    except (TypeError, ValueError):
        number = math.inf
    if math.isinf(number):
        raise InputError(
            f"The price of {truth!r} predicted as {prediction!r} is {price!r}.",
            fix="give a finite number.",
        )
    return number


def _entries(matrix: Any, classes: Classes, ordered: bool) -> Iterator[Entry]:
    if nw.dependencies.is_pandas_dataframe(matrix) and matrix.shape[0] == matrix.shape[1]:
        rows = zip(matrix.index, matrix.to_numpy().tolist(), strict=True)
        return ((truth, *pair) for truth, row in rows for pair in zip(matrix, row, strict=True))
    if isinstance(matrix, Mapping):
        return _from_mapping(matrix)
    if not is_array(matrix):
        return _from_table(matrix, classes)
    return _from_array(matrix, (classes if ordered else Classes.of(classes.labels)).labels, ordered)


def _from_mapping(matrix: Mapping[Any, Any]) -> Iterator[Entry]:
    for key, value in matrix.items():
        if isinstance(value, Mapping):
            yield from ((key, *pair) for pair in value.items())
        elif isinstance(key, tuple) and len(key) == 2:
            yield key[0], key[1], value
        else:
            raise InputError(f"The cost matrix cannot map {key!r} to {value!r}.", fix=_SHAPES)


def _from_table(data: Any, classes: Classes) -> Iterator[Entry]:
    """True classes down the first column and predicted ones across, or one confusion a row."""
    table = open_table(data)
    first, *others = table.columns
    listed = len(others) == 2 and all(classes.code(name) is None for name in others)
    kinds = [Kind.KEY, *([Kind.KEY, Kind.NUMBER] if listed else [Kind.NUMBER] * len(others))]
    wanted = {
        f"column{place}": Request(name, kind, "cost matrix")
        for place, (name, kind) in enumerate(zip([first, *others], kinds, strict=True))
    }
    for truth, *cells in collect(table.read(wanted).frame.select(*wanted)).rows():
        pairs = [(cells[0], cells[1])] if listed else zip(others, cells, strict=True)
        yield from ((truth, *pair) for pair in pairs)


def _from_array(matrix: Any, labels: Sequence[Any], ordered: bool) -> Iterator[Entry]:
    cells, size = np.asarray(matrix, dtype=object), len(labels)
    if cells.shape != (size, size):
        raise InputError(
            f"The cost matrix must be {size} by {size}, one row and one column for each class.",
            found=f"shape {cells.shape}, for the classes {first_few(labels, 8)}",
            fix=_SHAPES,
        )
    if not ordered and any(isinstance(label, str) for label in labels):
        raise InputError(
            "An array of prices does not say which row is which class.",
            fix=f"give their order with {option('classes')}, "
            "or write {truth: {prediction: price}}.",
        )
    pairs = zip(product(labels, labels), cells.flat, strict=True)
    return ((*pair, price) for pair, price in pairs)


class ClassCost(CostFamily):
    """The total cost of the predicted classes. Its baseline always names the cheapest class."""

    def __init__(self, context: Context, counts: ClassCountMetrics) -> None:
        super().__init__(context)
        self.counts = counts
        self._row_cost, self.prices = class_cost(context)

    @property
    def row_cost(self) -> Expr:
        return self._row_cost

    def tails(self, groups: Key | None) -> CostTails:
        table = self.counts.table(groups)
        row_weight = ratio(table.squares.positives, table.counts.positives)
        stake = np.fmax.reduce(np.ptp(self.prices, axis=1) * row_weight, axis=-1)
        return CostTails.of_stake(stake, self.prices.min() < 0)

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        support = self.counts.table(groups).counts.positives
        return {"cost": self.from_rows(groups, (support @ self.prices).min(-1))}


def class_cost(context: Context) -> tuple[Expr, Array]:
    """What each row costs, and the prices by true class, then predicted class."""
    costs, classes = context.options.costs, context.sample.classes
    assert costs is not None
    ordered, model = bool(context.options.classes), context.model
    prices = context.source.once(
        (costs, model.non_answers),
        lambda: read_matrix(costs.matrix, classes, ordered, model.non_answers),
    )
    return choice_cost(prices, column(str(model.prediction))), prices[:, : len(classes)]


def choice_cost(prices: Array, choice: Expr) -> Expr:
    """What each row costs, given the code of the class that is chosen for it."""
    return lambda rows: rows.lookup(rows["truth"] * prices.shape[1] + choice(rows), prices.ravel())
