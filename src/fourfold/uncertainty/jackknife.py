"""How much a metric moves when one unit of the data is left out.

A unit is a row, a cluster, a stretch of time or a hash bucket of rows or clusters. A ledger is an
array of sums with one entry for each unit along its first axis. Leaving a unit out is a
subtraction, so the metric's own formula gives every replicate at once, with no random draws.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.formulas.metric import ratio
from fourfold.tally.counts import Counts, Values
from fourfold.tally.rows import Array
from fourfold.uncertainty.quantiles import t_for

Bounds = tuple[Values, Values]


@dataclass(frozen=True, eq=False)
class Spread:
    """The sampling distribution of an estimate, in brief."""

    variance: Values
    skew: Values
    freedom: Values
    """Degrees of freedom of the variance: few when a handful of units make up most of it."""

    def margin(self, level: float) -> Values:
        return t_for(level, self.freedom) * np.sqrt(self.variance)

    def bounds(self, value: Values, level: float) -> Bounds:
        """A t interval, lengthened on the side of the skew by its Cornish-Fisher term."""
        t, error = t_for(level, self.freedom), np.sqrt(self.variance)
        lean = self.skew * (2 * t * t + 1) / 6
        return value - error * (t - np.minimum(lean, 0)), value + error * (t + np.maximum(lean, 0))


@dataclass(frozen=True, eq=False)
class Jackknife:
    shifts: Array
    """For each unit along the first axis: the metric with it, less the metric without it."""
    units: Values
    """How many units hold any rows."""
    times: Values = 1.0
    """How many units each shift stands for."""

    @classmethod
    def of(cls, formula: Callable[[Any], Values], ledger: Any, rows: Array) -> "Jackknife":
        """The ledger is an array, or counts or a mapping of them; `rows` is each unit's size."""
        values = formula(leave_one_out(ledger))
        units = np.count_nonzero(rows, axis=0)
        return cls(
            values[0] - values[1:],
            np.reshape(units, np.shape(units) + (1,) * (values.ndim - rows.ndim)),
        )

    def __sub__(self, other: "Jackknife") -> "Jackknife":
        """Of the difference between two metrics on the same units."""
        return Jackknife(self.shifts - other.shifts, self.units, self.times)

    def scaled(self, factor: Values) -> "Jackknife":
        return Jackknife(self.shifts * factor, self.units, self.times)

    def spread(self) -> Spread:
        with np.errstate(all="ignore"):
            squares = self.shifts * self.shifts
            counted = squares * self.times
            second, third = counted.sum(0), (counted * self.shifts).sum(0)
            units = np.asarray(self.units, dtype=float)
            # Satterthwaite: the variance is as steady as a chi-square with this freedom.
            freedom = 2 / np.maximum(ratio((counted * squares).sum(0), second**2) - 1 / units, 0)
            variance = np.where(units > 1, second * (units - 1) / units, np.nan)
            skew = np.nan_to_num(ratio(third, second**1.5))
        return Spread(variance, skew, np.where(variance > 0, np.fmin(freedom, units - 1), np.inf))


def leave_one_out(ledger: Any) -> Any:
    """The totals, followed by the totals without each unit in turn."""
    if isinstance(ledger, Counts):
        return ledger.map(leave_one_out)
    if isinstance(ledger, Mapping):
        return {name: leave_one_out(sums) for name, sums in ledger.items()}
    total = ledger.sum(0, keepdims=True)
    return np.concatenate([total, total - ledger])


def widest(jackknives: Sequence[Jackknife], level: float) -> Spread:
    """Where rows depend on each other in two ways, the way that matters more, for each estimate."""
    best, *others = (jackknife.spread() for jackknife in jackknives)
    for other in others:
        wider = (other.margin(level) > best.margin(level)) | np.isnan(best.variance)
        best = Spread(
            *(
                np.where(wider, *pair)
                for pair in zip(vars(other).values(), vars(best).values(), strict=True)
            )
        )
    return best


def inflation(jackknives: Sequence[Jackknife], independent: Values, level: float) -> Values:
    """How many rows are worth one independent row: at least 1, or NaN where it cannot be told.

    An interval method that is sound for few independent rows stays sound for dependent ones when
    its counts are divided by this (Korn and Graubard 1998).
    """
    margin = widest(jackknives, level).margin(level) / t_for(level, np.inf)
    return np.maximum(ratio(margin * margin, independent), 1)
