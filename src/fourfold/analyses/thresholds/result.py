"""The counts at other thresholds."""

from fourfold.records import record


@record
class SweepRow:
    threshold: float
    flagged: float
    caught: float
    missed: float
    precision: float
    recall: float
    f1: float
    cost: float
    """NaN without prices."""


@record
class TopRow:
    """The k rows with the highest scores. A tie at the cut counts pro rata."""

    k: int
    caught: float
    precision: float
    recall: float
    lift: float


@record
class Curves:
    """Exact counts at a few hundred thresholds, highest first, for every chart by threshold."""

    thresholds: tuple[float, ...]
    caught: tuple[float, ...]
    false_alarms: tuple[float, ...]
    flagged_rows: tuple[int, ...]
    recall: tuple[float, ...]
    precision: tuple[float, ...]
    false_alarm_rate: tuple[float, ...]
    cost: tuple[float, ...] = ()
    caught_rows: tuple[int, ...] = ()
    """Unweighted, like `flagged_rows`."""
