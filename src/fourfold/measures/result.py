"""A number with its interval and its do-nothing baseline, and the four counts."""

from math import nan

from fourfold.records import record

Label = str | int | float | bool


@record
class Estimate:
    """A number with its interval and its do-nothing baseline. What is not known is NaN.

    Attributes
    ----------
    value, low, high
        The point estimate, and the ends of its interval.
    baseline
        What doing nothing scores.
    method
        How the interval was found, or why there is none.
    undefined
        Why the value is NaN.
    caution
        Why the interval cannot be relied on.
    error_bound
        The most that putting values on a grid can have moved the value; None when exact.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> area = report.metrics["roc_auc"]
    >>> area.value, area.baseline, area.low < area.value < area.high
    (0.75, 0.5, True)
    """

    value: float
    low: float = nan
    high: float = nan
    baseline: float = nan
    method: str | None = None
    undefined: str | None = None
    caution: str | None = None
    error_bound: float | None = None

    def far_below(self, reference: float) -> bool:
        """Whether the reference lies above the value by half as much again as the interval."""
        return self.value + 1.5 * (self.high - self.value) < reference


@record
class FourCounts:
    """The fourfold table. The counts are whole numbers, unless the rows are weighted.

    Attributes
    ----------
    caught, missed
        The positives that were flagged, and passed: true positives and false negatives.
    false_alarms, correct_passes
        The negatives that were flagged, and passed: false positives and true negatives.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> report.counts
    FourCounts(caught=1, false_alarms=1, missed=1, correct_passes=1)
    """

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
