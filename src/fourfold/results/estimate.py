"""A number with its interval and its do-nothing baseline."""

from dataclasses import dataclass
from math import nan

Label = str | int | float | bool


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = nan
    high: float = nan
    baseline: float = nan
    method: str | None = None
    """How the interval was found, or why there is none."""
    undefined: str | None = None
    """Why the value is NaN."""
    caution: str | None = None
    """Why the interval cannot be relied on."""
    error_bound: float | None = None
    """The most that putting values on a grid can have moved the value; None when exact."""

    def far_below(self, reference: float) -> bool:
        """Whether the reference lies above the value by half as much again as the interval."""
        return self.value + 1.5 * (self.high - self.value) < reference
