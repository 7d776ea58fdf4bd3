"""The back end for a summary: a source whose rows are cells, each standing for many rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from fourfold.engine.dialects import UNITS
from fourfold.engine.memory import ArraySource
from fourfold.engine.rows import Array, ArrayRows, Column, Expr, Rows
from fourfold.engine.tally import Tally
from fourfold.errors import InputError

_MOST_PIECES = 1 << 20
_FEWEST_UNITS = 64

View = Callable[[], ArraySource]


@dataclass(frozen=True, eq=False)
class Cellular:
    """One table of a summary, as columns."""

    tally: Tally
    columns: Mapping[str, Array]
    """Each cell's mean."""
    ends: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)
    """For some of the columns, each cell's lowest and highest value."""
    dealt: bool = True
    """Whether intervals will be taken from it, so that its rows need units."""


@dataclass(frozen=True, eq=False)
class SummarySource:
    """Answers from the first view that has the columns asked for.

    Keys are taken at a cell's lowest value, sums at its mean, and maxima at both its ends.
    """

    views: tuple[View, ...]
    weighted: bool
    exact: bool = False

    @classmethod
    def of(cls, tables: Sequence[Cellular], weighted: bool, seed: int) -> "SummarySource":
        whole = [partial(_whole, table) for table in tables]
        dealt = [partial(_dealt, table, seed) for table in tables if table.dealt]
        return cls(tuple(map(cache, [*whole, *dealt])), weighted)

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        maxima: Mapping[str, Expr] | None = None,
    ) -> Tally:
        terms: dict[str, Expr] = {
            "rows": lambda rows: rows["_rows"],
            "weight": lambda rows: rows["_rows"] * rows["_weight"],
            "squares": lambda rows: rows["_rows"] * rows["_weight"] ** 2 * rows["_unevenness"],
            **{name: partial(_summed, expr) for name, expr in (sums or {}).items()},
        }
        lowest = {name: partial(_at, "low", expr) for name, expr in keys.items()}
        largest = {name: partial(_at_either_end, expr) for name, expr in (maxima or {}).items()}
        for view in self.views:
            try:
                tally = view().reduce(lowest, terms, largest)
            except _LackingError:
                continue
            return replace(tally, sums={**tally.sums, "rows": tally["rows"].astype(np.int64)})
        raise InputError("A summary cannot answer that.", fix="report on the rows themselves.")

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> dict[str, Array]:
        """A summary holds no row."""
        return {name: np.empty(0) for name in show}

    def where(self, condition: Expr) -> "SummarySource":
        return self._changed(lambda cells: cells.where(partial(_at, "low", condition)))

    def assign(self, columns: Mapping[str, Expr]) -> "SummarySource":
        added = {_stored(name): partial(_at, "mean", expr) for name, expr in columns.items()}
        changed = self._changed(lambda cells: cells.assign(added))
        return replace(changed, weighted=self.weighted or "weight" in columns)

    def _changed(self, change: Callable[[ArraySource], ArraySource]) -> "SummarySource":
        def changed(view: View) -> ArraySource:
            return change(view())

        return replace(self, views=tuple(cache(partial(changed, view)) for view in self.views))


class _LackingError(Exception):
    """This view has no such column."""


def _stored(name: str) -> str:
    """A row's own weight is kept under a name that the cells' source does not weigh by."""
    return "_weight" if name == "weight" else name


def _at(end: str, expr: Expr, rows: Any) -> Column:
    def column(name: str) -> Array:
        for stored in (f"{name}:{end}", _stored(name)):
            try:
                found: Array = rows.column(stored)
            except KeyError:
                continue
            return found
        raise _LackingError(name)

    return expr(ArrayRows(column, rows.block))


def _summed(expr: Expr, rows: Rows) -> Column:
    return _at("mean", expr, rows) * rows["_weight"] * rows["_rows"]


def _at_either_end(expr: Expr, rows: Rows) -> Column:
    return np.maximum(_at("low", expr, rows), _at("high", expr, rows))


def _whole(table: Cellular) -> ArraySource:
    tally = table.tally
    columns = {
        **table.columns,
        **{f"{name}:low": low for name, (low, _) in table.ends.items()},
        **{f"{name}:high": high for name, (_, high) in table.ends.items()},
        **({} if table.dealt else {"unit": np.zeros(len(tally), dtype=np.intp)}),
        "_rows": tally["rows"].astype(float),
        "_weight": tally["weight"] / tally["rows"],
        "_unevenness": tally["squares"] / tally["weight"] * tally["rows"] / tally["weight"],
    }
    return ArraySource({**columns}, len(tally))


def _dealt(table: Cellular, seed: int) -> ArraySource:
    """Each cell's rows, dealt at random into units, as hashing independent rows would have."""
    rng, rows, whole = np.random.default_rng(seed), table.tally["rows"], _whole(table)
    if rows.sum() <= _MOST_PIECES:
        cell = np.repeat(np.arange(len(rows)), rows)
        unit, count = rng.integers(UNITS, size=len(cell)), np.ones(len(cell))
    else:
        units = 1 << min(max(_MOST_PIECES // len(rows), _FEWEST_UNITS), UNITS).bit_length() - 1
        counts = rng.multinomial(rows, np.full(units, 1 / units))
        cell, unit = np.nonzero(counts)
        count = counts[cell, unit].astype(float)
    pieces = {name: whole.column(name)[cell] for name in whole.columns}
    # Weights that differ within a cell are drawn to vary as much, and to keep the cell's total.
    variation = pieces["_unevenness"] - 1
    if (variation > 1e-9).any():
        shares = rng.gamma(count / np.maximum(variation, 1e-12)) + 1e-300
        shares /= np.bincount(cell, shares)[cell]
        pieces["_weight"] = np.maximum(table.tally["weight"][cell] * shares / count, 1e-150)
        own = (table.tally["squares"] / rows)[cell]
        pieces["_unevenness"] = own / pieces["_weight"] ** 2
    return ArraySource({**pieces, "unit": unit, "_rows": count}, len(cell))
