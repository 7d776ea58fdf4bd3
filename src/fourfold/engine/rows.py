"""Row expressions: written once against `Rows`, and evaluated by NumPy or inside an engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

Column = Any
"""A NumPy array or a Narwhals expression. Both have arithmetic, comparison, `&`, `|` and `~`."""


BLOCK = 1 << 15
"""Rows worked on at a time, so that temporary arrays stay in the cache."""


class Rows(Protocol):
    """Checked columns by name, and the few functions whose spelling differs by back end."""

    def __getitem__(self, name: str) -> Column: ...

    def abs(self, values: Column) -> Column: ...

    def log(self, values: Column) -> Column: ...

    def exp(self, values: Column) -> Column: ...

    def clip(self, values: Column, low: float, high: float) -> Column: ...

    def where(self, condition: Column, then: Column, otherwise: Column) -> Column:
        """Each branch is a column or a number. Both are evaluated on every row."""

    def number(self, values: Column) -> Column:
        """As a float; true is 1."""

    def floor(self, values: Column) -> Column:
        """As an integer, rounded down. The values must be finite."""

    def bin(self, values: Column, edges: Sequence[float] | Array) -> Column:
        """How many of the ascending edges are <= each value. Engines pay for every edge."""

    def lookup(self, codes: Column, table: Sequence[float] | Array) -> Column:
        """table[code], for integer codes."""


Expr = Callable[[Rows], Column]


def column(name: str) -> Expr:
    return lambda rows: rows[name]


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def sample_of(values: Array, count: int) -> Array:
    """About `count` evenly spaced rows. The step is odd, as rows often alternate."""
    return values[:: len(values) // count | 1]


@dataclass(frozen=True, eq=False)
class ArrayRows:
    """Columns by name, or one block of their rows."""

    column: Callable[[str], Array]
    block: slice = field(default_factory=lambda: slice(None))

    def __getitem__(self, name: str) -> Column:
        return self.column(name)[self.block]

    def abs(self, values: Column) -> Column:
        return np.abs(values)

    def log(self, values: Column) -> Column:
        return np.log(values)

    def exp(self, values: Column) -> Column:
        return np.exp(values)

    def clip(self, values: Column, low: float, high: float) -> Column:
        return np.clip(values, low, high)

    def where(self, condition: Column, then: Column, otherwise: Column) -> Column:
        return np.where(condition, then, otherwise)

    def number(self, values: Column) -> Column:
        return np.asarray(values, dtype=float)

    def floor(self, values: Column) -> Column:
        return np.floor(values).astype(np.int64)

    def bin(self, values: Column, edges: Sequence[float] | Array) -> Column:
        if len(edges) > 2000:  # values in order keep a long search within the cache
            order, places = np.argsort(values), np.empty(len(values), dtype=np.intp)
            places[order] = np.searchsorted(edges, values[order], side="right")
            return places
        if len(edges) > 200:
            return np.searchsorted(edges, values, side="right")
        # A binary search mispredicts its branches; plain comparisons are vectorised.
        passed = np.zeros(len(values), dtype=np.uint8)
        for edge in edges:
            passed += (values >= edge).view(np.uint8)
        return passed.astype(np.intp)

    def lookup(self, codes: Column, table: Sequence[float] | Array) -> Column:
        return np.take(table, codes)


NO_COLUMNS = ArrayRows(dict[str, Array]().__getitem__)
"""For applying a row function to plain arrays."""
