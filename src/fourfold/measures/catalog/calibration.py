"""Metrics of whether probabilities mean what they say."""

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.measures.catalog.means import Sums
from fourfold.measures.spec import CalibrationMetric, metric
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import UNBOUNDED
from fourfold.stats.logistic import LogisticFit


@metric(
    CalibrationMetric,
    "ECE",
    better="lower",
    undefined_when="the scores are not probabilities",
    has_interval=False,
)
def ece(buckets: Sums) -> Values:
    """The mean gap between what a row's bucket claims and what happened in it."""
    gaps = np.abs(buckets["positives"] - buckets["claimed"])
    return ratio(gaps.sum(-1), np.sum(buckets["weight"], axis=-1))


@metric(
    CalibrationMetric,
    "Calibration slope",
    better="neither",
    undefined_when="the scores of the two classes do not overlap",
    unit="number",
    range=UNBOUNDED,
)
def calibration_slope(fitted: LogisticFit) -> Values:
    """Ideally 1. Below that the scores are too extreme, and above it too timid."""
    return fitted.slope


@metric(
    CalibrationMetric,
    "Calibration intercept",
    better="neither",
    undefined_when="there is only one class",
    unit="number",
    range=UNBOUNDED,
)
def calibration_intercept(shifted: LogisticFit) -> Values:
    """Fitted with the slope fixed at 1, and ideally 0. Below that the scores run high."""
    return shifted.intercept


def net_benefit(counts: Counts, thresholds: Values) -> Values:
    """Positives caught for each row, less false alarms at the threshold's odds (Vickers 2006)."""
    return ratio(counts.caught - counts.false_alarms * thresholds / (1 - thresholds), counts.total)
