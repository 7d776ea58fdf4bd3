"""Row expressions: written once against `Rows`, evaluated by NumPy or inside an engine."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]

Column = Any
"""A NumPy array or a Narwhals expression. Both have arithmetic, comparison, `&`, `|` and `~`."""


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
