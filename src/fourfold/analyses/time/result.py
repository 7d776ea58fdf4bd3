"""What changed over time."""

from fourfold.records import record


@record
class Drift:
    """A change in one signal, between two spans of time.

    Attributes
    ----------
    metric
        A metric, `prevalence`, or `cost`, which here is for each row.
    early, late
        The two sets of rows, in words.
    before, after
        The signal in each.
    p_value
        Corrected for the comparisons tried.
    calibration_holds
        The scores moved, and each still stands for the same chance of a positive.

    Examples
    --------
    >>> import fourfold as ff
    >>> passed = [1, 1, 1, 1, 0] * 100 + [1, 0, 0, 0, 0] * 100
    >>> drift = ff.evaluate(grade=passed, time=list(range(1000))).drifts[0]
    >>> drift.metric, drift.before > drift.after
    ('mean_grade', True)
    """

    metric: str
    early: str
    late: str
    before: float
    after: float
    p_value: float
    calibration_holds: bool = False
