"""The counts at other thresholds."""

from fourfold.records import record


@record
class SweepRow:
    """What one threshold would give.

    Attributes
    ----------
    threshold
        Scores of this and up are flagged.
    flagged, caught, missed
        Counts, weighted if the rows are.
    precision, recall, f1
        Point values.
    cost
        NaN without prices.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, sweep=[0.3])
    >>> report.sweep[0].caught, report.sweep[0].recall
    (60, 1.0)
    """

    threshold: float
    flagged: float
    caught: float
    missed: float
    precision: float
    recall: float
    f1: float
    cost: float


@record
class TopRow:
    """The k rows with the highest scores. A tie at the cut counts pro rata.

    Attributes
    ----------
    k, caught
        The rows reviewed, and the positives among them.
    precision, recall
        Point values.
    lift
        The precision over the share of positives in all the rows.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, top=30)
    >>> report.top[0].caught, report.top[0].lift
    (30, 2.0)
    """

    k: int
    caught: float
    precision: float
    recall: float
    lift: float


@record
class Curves:
    """Exact counts at a few hundred thresholds, for every chart by threshold.

    Attributes
    ----------
    thresholds
        Highest first. Every other field has one entry for each.
    caught, false_alarms
        Counts, weighted if the rows are.
    flagged_rows, caught_rows
        Unweighted counts.
    recall, precision, false_alarm_rate
        Point values.
    cost
        Empty without prices.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.7])
    >>> report.curves.thresholds
    (0.7, 0.6, 0.5, 0.4, 0.1)
    >>> report.curves.recall
    (0.5, 0.5, 0.5, 1.0, 1.0)
    """

    thresholds: tuple[float, ...]
    caught: tuple[float, ...]
    false_alarms: tuple[float, ...]
    flagged_rows: tuple[int, ...]
    recall: tuple[float, ...]
    precision: tuple[float, ...]
    false_alarm_rate: tuple[float, ...]
    cost: tuple[float, ...] = ()
    caught_rows: tuple[int, ...] = ()
