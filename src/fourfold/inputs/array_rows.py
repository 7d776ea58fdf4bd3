"""Row expressions evaluated by NumPy. It is all that `fourfold.metrics` loads of a back end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fourfold.tally.rows import Array, Column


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
