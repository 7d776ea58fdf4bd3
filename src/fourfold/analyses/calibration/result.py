"""Whether the probabilities mean what they say."""

from math import nan
from typing import Literal

from fourfold.measures.result import Estimate
from fourfold.records import record


@record
class Bucket:
    """The rows that score from `start` up to `end`. Only the last bucket includes its end."""

    start: float
    end: float
    rows: int
    positive_rows: int
    claimed: float
    """The mean score."""
    observed: Estimate
    """The share that was positive."""


@record
class Reliability:
    """The CORP curve: the best fit of outcomes to scores that never falls. Ascending scores."""

    claimed: tuple[float, ...]
    observed: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    """The band about the diagonal where, point by point, the curve of true probabilities lies."""
    rows: tuple[int, ...]
    """How many rows each point stands for."""


@record
class Decomposition:
    """brier = miscalibration - discrimination + uncertainty."""

    brier: float
    miscalibration: float
    discrimination: float
    uncertainty: float


@record
class NetBenefit:
    """Positives caught for each row, less false alarms at the odds of each threshold."""

    thresholds: tuple[float, ...]
    model: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    flag_everyone: tuple[float, ...]
    """Flagging nothing has a net benefit of 0."""
    flags_avoided: tuple[float, ...]
    """The gain over flagging everyone, as false alarms avoided for each row."""


@record
class Recalibration:
    """A map from scores to probabilities that fit these rows."""

    method: Literal["logistic", "isotonic"]
    intercept: float = nan
    slope: float = nan
    """Logistic: the new log-odds are intercept + slope x the old."""
    scores: tuple[float, ...] = ()
    probabilities: tuple[float, ...] = ()
    """Isotonic: points to join with straight lines."""


@record
class Mismatch:
    """The range of scores whose claims are most clearly and materially wrong."""

    start: float
    end: float
    rows: int
    claimed: float
    observed: float
    p_value: float
    """Corrected for the number of ranges tried."""


@record
class Calibration:
    claimed: float
    """The mean score."""
    observed: float
    """The share that was positive."""
    buckets: tuple[Bucket, ...]
    """Those of ten equal-width buckets that hold rows."""
    curve: Reliability
    decomposition: Decomposition
    net_benefit: NetBenefit
    recalibration: Recalibration | None = None
    """None with only one class."""
    mismatch: Mismatch | None = None
    """None where no range is off by enough to matter."""
    certain_rows: int = 0
    """Rows that score exactly 0 or 1, which leave the slope and the intercept undefined."""
