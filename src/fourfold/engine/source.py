"""Rows that can be scanned again and again, but only ever answer with sums."""

from collections.abc import Mapping
from typing import Any, Protocol

from fourfold.engine.rows import Expr
from fourfold.engine.tally import Tally


class Source(Protocol):
    @property
    def exact(self) -> bool:
        """Whether the rows are few enough to keep every distinct score apart."""

    @property
    def weighted(self) -> bool:
        """Whether there is a `weight` column."""

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        maxima: Mapping[str, Expr] | None = None,
    ) -> Tally:
        """One scan: for each combination of keys that occurs, its sums and its maxima.

        Every sum is weighted by the `weight` column, if there is one. Keys are integers or
        booleans; at most one is a float, and only a single boolean may follow it.
        """

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> Mapping[str, Any]:
        """The rows where `by` is largest, largest first; ties go by the values shown."""

    def where(self, condition: Expr) -> "Source":
        """The rows that meet the condition."""

    def assign(self, columns: Mapping[str, Expr]) -> "Source":
        """The same rows with columns added or replaced."""
