"""Sources that hold saved sums and no rows, and how to ask what they can answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from fourfold.engine.plan import planned
from fourfold.engine.rows import Expr
from fourfold.engine.source import Source

NOT_SAVED = "it cannot be known from a summary that lacks its sum"


class PartialSource(ABC):
    """A source that refuses some queries. Any other source answers them all, exactly."""

    @abstractmethod
    def holds(self, values: Iterable[Expr]) -> bool:
        """Whether these are known together, to within a cell, so that a query may use them."""

    @abstractmethod
    def has_sum(self, term: Expr) -> bool:
        """Whether its sum over the rows is known exactly."""


def holds(source: Source, *values: Expr) -> bool:
    """Whether one query may read all of these. It takes no scan."""
    inner = planned(source).source
    return not isinstance(inner, PartialSource) or inner.holds(values)


def has_sums(source: Source, terms: Iterable[Expr]) -> bool:
    """Whether the sum of each of these is exact. It takes no scan."""
    inner = planned(source).source
    return not isinstance(inner, PartialSource) or all(map(inner.has_sum, terms))
