"""The delete-one-unit jackknife: how much a metric moves when one unit of the data is left out.

A unit is a row, a cluster, a block of time or a hash bucket of rows or clusters. Sums by unit have
one entry for each unit along their first axis. Leaving a unit out is a subtraction, so the
metric's own formula gives every replicate at once, with no random draws.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import LEAST_DOF_IN_TIME, MOST_AUTOCORRELATION, TIME_BLOCKS
from fourfold.stats.distributions import t_for, z_for

Bounds = tuple[Values, Values]

UNBOUNDED = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Spread:
    """The sampling distribution of an estimate, in brief."""

    variance: Values
    skew: Values
    dof: Values
    """Degrees of freedom of the variance: few when a handful of units make up most of it."""
    short_dof: Values = 0.0
    """The same, less what the skew explains: a huge value is no reason to reach further down."""

    def margin(self, level: float) -> Values:
        """The half-width of a symmetric t interval."""
        return t_for(level, self.dof) * np.sqrt(self.variance)

    def bounds(
        self, value: Values, level: float, limits: Bounds = UNBOUNDED, unseen: Bounds = (0.0, 0.0)
    ) -> Bounds:
        """A t interval that follows the skew and bends away from the limits.

        `unseen` is how far down, and how far up, one bad row would move the value. A few such
        rows are allowed for even where the sample happens to hold none.
        """
        below, above = np.maximum(value - limits[0], 0), np.maximum(limits[1] - value, 0)
        return (
            value - self._half_width(level, -self.skew, unseen[0], below, above),
            value + self._half_width(level, self.skew, unseen[1], above, below),
        )

    def _half_width(
        self, level: float, skew: Values, unseen: Values, ahead: Values, behind: Values
    ) -> Values:
        """One side of the interval. `ahead` and `behind` are the distances to the limits."""
        error, squared = np.sqrt(self.variance), z_for(level) ** 2
        t = t_for(level, np.where(skew < 0, np.fmax(self.short_dof, self.dof), self.dof))
        # A quantity close to a limit is skewed away from it, whether or not the sample shows that.
        skew = np.fmax(np.maximum(skew, 0), np.minimum(ratio(2 * error, behind), 1))
        leaning = error * (t + skew * (2 * squared + 1) / 6)  # Cornish and Fisher's first term
        half_width = np.maximum(leaning, np.hypot(t * error, squared * unseen))
        # Toward a limit, it is measured on the cube root, which makes a gamma nearly normal.
        used = ratio(half_width, 3 * ahead)
        bent = np.minimum(half_width * (1 - used + used**2 / 3), ahead)
        return np.where(ahead > 0, bent, 0 * half_width)


@dataclass(frozen=True, eq=False)
class Jackknife:
    """The influence of each unit on an estimate, from which its variance and skew follow."""

    shifts: Array
    """For each unit along the first axis: the metric with it, less the metric without it."""
    units: Values
    """How many units hold any rows."""
    times: Values = 1.0
    """How many units each shift stands for."""
    ordered: bool = False
    """The units are consecutive blocks of time, so neighbours may move together."""
    short_correlation: Values | None = None
    """How far the shorter blocks that these were merged from correlate, beyond noise."""

    @classmethod
    def of(cls, formula: Callable[[Any], Values], unit_sums: Any, rows: Array) -> "Jackknife":
        """From an array, counts, or a mapping of arrays; `rows` is each unit's size."""
        values = formula(leave_one_out(unit_sums))
        units = np.count_nonzero(rows, axis=0)
        return cls(
            values[0] - values[1:],
            np.reshape(units, np.shape(units) + (1,) * (values.ndim - rows.ndim)),
        )

    def __sub__(self, other: "Jackknife") -> "Jackknife":
        """Of the difference between two metrics on the same units."""
        return replace(self, shifts=self.shifts - other.shifts)

    def of_group(self, group: int) -> "Jackknife":
        """Where the second axis holds groups: one of them."""
        return Jackknife(self.shifts[:, group], self.units[group])

    def scaled(self, factor: Values) -> "Jackknife":
        return replace(self, shifts=self.shifts * factor)

    def of_blocks(self, ordered: bool) -> "Jackknife":
        """For clusters or blocks of time. These are few and unequal, so the variance keeps
        no factor of (n - 1) / n, which only suits units that are alike."""
        blocks = self._merged() if ordered and len(self.shifts) > TIME_BLOCKS else self
        factor = np.sqrt(blocks.units / np.maximum(blocks.units - 1, 1))
        return replace(blocks.scaled(factor), ordered=ordered)

    def _merged(self) -> "Jackknife":
        """Short blocks of time merged into long ones.

        Long blocks hold more of the dependence, while short ones show better how long it is.
        """
        count, starts = len(self.shifts), block_starts(len(self.shifts))
        shifts = np.add.reduceat(self.shifts, starts)
        units = np.logical_or.reduceat(self.shifts != 0, starts).sum(0)
        units = np.where(units > 0, units, np.minimum(self.units, TIME_BLOCKS))
        # Leaving out a larger part moves a mean by more than its pieces do in sum.
        larger = ratio(1 - 1 / np.maximum(self.units, 2), 1 - 1 / np.maximum(units, 2))
        seen = (self._correlation(1) + self._correlation(2)) / 2
        return Jackknife(shifts * larger, units, short_correlation=seen - 0.8 / np.sqrt(count))

    def spread(self) -> Spread:
        """The jackknife variance, with its skew and Satterthwaite's degrees of freedom."""
        with np.errstate(all="ignore"):
            squares = self.shifts * self.shifts
            counted = squares * self.times
            second, third = counted.sum(0), (counted * self.shifts).sum(0)
            units = np.asarray(self.units, dtype=float)
            variance = np.where(units > 1, second * (units - 1) / units, np.nan)
            skew = np.nan_to_num(ratio(third, second**1.5))
            # Satterthwaite: the variance is as steady as a chi-square on so many degrees.
            unsteady = ratio((counted * squares).sum(0), second**2) - 1 / units
            alike = self._ar1_design_effect() if self.ordered else 1.0
            most = np.minimum(np.maximum(units / alike - 1, LEAST_DOF_IN_TIME), units - 1)
            dof, short = (
                np.where(variance > 0, np.fmin(2 / np.maximum(each, 0), most), np.inf)
                for each in (unsteady, unsteady - skew**2)
            )
        return Spread(variance * alike, skew, dof, short)

    def _ar1_design_effect(self) -> Values:
        """Variance inflation from lag-1 autocorrelation between time blocks: (1 + r) / (1 - r)."""
        carried = np.clip(self.autocorrelation(), 0, MOST_AUTOCORRELATION)
        return (1 + carried) / (1 - carried)

    def autocorrelation(self) -> Values:
        """The lag-1 autocorrelation of time blocks, corrected for their small number.

        Among two dozen blocks a little of it is noise, and a lot of it is understated.
        """
        seen = self._correlation(1) - 0.1
        if self.short_correlation is None:
            return 2 * seen
        return np.maximum(1.5 * seen, 2 * self.short_correlation)

    def _correlation(self, lag: int) -> Values:
        with np.errstate(all="ignore"):
            products = (self.shifts[lag:] * self.shifts[:-lag]).sum(0)
            return np.nan_to_num(ratio(products, (self.shifts**2).sum(0)))


def block_starts(units: int) -> Array:
    """Where each of the long blocks of time begins, among this many short ones."""
    blocks = min(units, TIME_BLOCKS)
    return np.arange(blocks) * units // blocks


def leave_one_out(unit_sums: Any) -> Any:
    """The totals, followed by the totals without each unit in turn."""
    if isinstance(unit_sums, Counts):
        return unit_sums.map(leave_one_out)
    if isinstance(unit_sums, Mapping):
        return _LeftOut(unit_sums)
    total = unit_sums.sum(0, keepdims=True)
    return np.concatenate([total, total - unit_sums])


class _LeftOut(Mapping[str, Array]):
    """Each sum is worked out when it is first read, as a formula reads few of them."""

    def __init__(self, unit_sums: Mapping[str, Array]) -> None:
        self._unit_sums = unit_sums
        self._read: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._read:
            self._read[name] = leave_one_out(self._unit_sums[name])
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._unit_sums)

    def __len__(self) -> int:
        return len(self._unit_sums)


def widest(jackknives: Sequence[Jackknife], level: float) -> Spread:
    """For each estimate, the spread over whichever kind of unit gives the widest interval."""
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


def design_effect(jackknives: Sequence[Jackknife], independent: Values, level: float) -> Values:
    """The design effect: how many rows are worth one independent row. At least 1, or NaN.

    An interval method that is sound for few independent rows stays sound for dependent ones when
    its counts are divided by this (Korn and Graubard 1998).
    """
    margin = widest(jackknives, level).margin(level) / t_for(level, np.inf)
    return np.maximum(ratio(margin * margin, independent), 1)
