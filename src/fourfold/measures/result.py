"""A number with its interval and its do-nothing baseline, and the four counts."""

from math import nan

from fourfold.records import record

Label = str | int | float | bool


@record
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


@record
class FourCounts:
    """Whole numbers, unless the rows are weighted."""

    caught: float
    false_alarms: float
    missed: float
    correct_passes: float

    @property
    def positives(self) -> float:
        return self.caught + self.missed

    @property
    def negatives(self) -> float:
        return self.false_alarms + self.correct_passes

    @property
    def flagged(self) -> float:
        return self.caught + self.false_alarms

    @property
    def total(self) -> float:
        return self.positives + self.negatives
