"""The least sizes of what a shared report may show, and rounding for what falls short."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from fourfold.analyses.slices.result import FEWEST_SHARED
from fourfold.commands.compare.result import Difference
from fourfold.measures.result import Estimate

FEWEST_ROWS = FEWEST_SHARED
FEWEST_PRICED = 5
"""Of the rows of one class whose own prices or weights are summed."""

Interval = TypeVar("Interval", Estimate, Difference)


def too_few(count: float, least: int = FEWEST_ROWS) -> bool:
    """An empty group gives nobody away."""
    return 1e-6 < count < least - 1e-6


def withheld(why: str, baseline: float = math.nan) -> Estimate:
    return Estimate(math.nan, baseline=baseline, undefined=why)


def round_unit(size: float) -> float:
    """The least of 1, 2, 5, 10, 20 and so on that is no less than `size`; 0 for no size."""
    if not 0 < size < math.inf:
        return 0.0
    power = math.floor(math.log10(size))
    return next(unit for lead in (1, 2, 5, 10) if (unit := float(f"{lead}e{power}")) >= size)


def rounded(value: float, unit: float, way: Callable[[float], int] = round) -> float:
    """To a multiple of the unit, but never to zero, so that the sign and the verdict hold."""
    if not (value and unit and math.isfinite(value)):
        return value
    return math.copysign(float(f"{max(abs(way(value / unit)), 1) * unit:.14g}"), value)


def rounded_outward(interval: Interval, unit: float) -> Interval:
    return replace(
        interval,
        value=rounded(interval.value, unit),
        low=rounded(interval.low, unit, math.floor),
        high=rounded(interval.high, unit, math.ceil),
    )


def significant(value: float, digits: int, way: Callable[[float], int] = round) -> float:
    if not (value and math.isfinite(value)):
        return value
    return rounded(value, 10.0 ** (math.floor(math.log10(abs(value))) + 1 - digits), way)
