"""The four counts, as arrays: one table, a sweep of them, or many replicates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fourfold.engine.rows import Array
from fourfold.measures.result import FourCounts

Values = Any
"""A number, or an array of them with any leading axes."""


@dataclass(frozen=True, eq=False)
class Counts:
    caught: Values
    false_alarms: Values
    missed: Values
    correct_passes: Values

    @classmethod
    def from_table(cls, table: Array) -> Self:
        """From an array whose last two axes are (positive, flagged)."""
        return cls(table[..., 1, 1], table[..., 0, 1], table[..., 1, 0], table[..., 0, 0])

    @classmethod
    def from_margins(
        cls, caught: Values, positives: Values, flagged: Values, total: Values
    ) -> Self:
        # Sums of fractional weights can differ in their last bit, which must not go below zero.
        rest = (flagged - caught, positives - caught, total - positives - flagged + caught)
        return cls(caught, *(np.where(count > 1e-13 * total, count, 0.0) for count in rest))

    @property
    def cells(self) -> tuple[Values, Values, Values, Values]:
        return self.caught, self.false_alarms, self.missed, self.correct_passes

    @property
    def positives(self) -> Values:
        return self.caught + self.missed

    @property
    def negatives(self) -> Values:
        return self.false_alarms + self.correct_passes

    @property
    def flagged(self) -> Values:
        return self.caught + self.false_alarms

    @property
    def passed(self) -> Values:
        return self.missed + self.correct_passes

    @property
    def total(self) -> Values:
        return self.positives + self.negatives

    def map(self, change: Callable[..., Values], *others: "Counts") -> Self:
        """Apply a function to each count, with the same count of each other table."""
        return type(self)(*map(change, self.cells, *(other.cells for other in others)))

    def each_class(self) -> "ClassCounts":
        """The negative class, then the positive one, each against the other."""
        cells = np.array(np.broadcast_arrays(*self.cells), dtype=float)
        # The classes come first in memory, which makes sums over them several times as fast.
        both = np.array([cells[::-1], cells])
        return ClassCounts(*both.transpose(*range(1, both.ndim), 0))

    def at(self, index: int | tuple[int, ...] = ()) -> FourCounts:
        return FourCounts(*(plain_count(np.asarray(count)[index]) for count in self.cells))


class ClassCounts(Counts):
    """Each class against the rest, along the last axis."""

    @classmethod
    def from_classes(cls, caught: Array, support: Array, predicted: Array) -> Self:
        return cls.from_margins(caught, support, predicted, support.sum(-1, keepdims=True))

    def each_class(self) -> "ClassCounts":
        return self

    def pooled(self) -> Counts:
        """Summed over the classes, as a micro average needs."""
        return Counts(*(count.sum(-1) for count in self.cells))


def plain_count(count: Values) -> float:
    """A count as a Python number: an int where it is whole."""
    number = float(count)
    return int(number) if number.is_integer() else number
