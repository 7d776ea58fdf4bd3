"""Metrics of whether probabilities mean what they say."""

from dataclasses import dataclass

import numpy as np

from fourfold.formulas.means import Sums
from fourfold.formulas.metric import metric, ratio
from fourfold.tally.blocks import BLOCK
from fourfold.tally.counts import Counts, Values
from fourfold.tally.rows import Array

_MOST_STEPS = 100
_MOST_ROUNDS = 24
# No step of a fit moves a log-odds further than from the least float to the greatest probability.
_LONGEST_STEP = 800.0


@dataclass(frozen=True)
class Line:
    """True log-odds as a straight line in the claimed ones."""

    intercept: float = 0.0
    slope: float = 1.0

    def at(self, claimed: Array) -> Array:
        return self.intercept + self.slope * claimed


@metric("ECE", better="lower", undefined_when="the scores are not probabilities")
def ece(buckets: Sums) -> Values:
    """The mean gap between what a row's bucket claims and what happened in it."""
    gaps = np.abs(buckets["positives"] - buckets["claimed"])
    return ratio(gaps.sum(-1), np.sum(buckets["weight"], axis=-1))


@metric(
    "Calibration slope",
    better="neither",
    undefined_when="the scores of the two classes do not overlap",
    unit="number",
)
def calibration_slope(fitted: Line) -> Values:
    """Ideally 1. Below that the scores are too extreme, and above it too timid."""
    return fitted.slope


@metric(
    "Calibration intercept",
    better="neither",
    undefined_when="there is only one class",
    unit="number",
)
def calibration_intercept(shifted: Line) -> Values:
    """Fitted with the slope fixed at 1, and ideally 0. Below that the scores run high."""
    return shifted.intercept


def net_benefit(counts: Counts, thresholds: Values) -> Values:
    """Positives caught for each row, less false alarms at the threshold's odds (Vickers 2006)."""
    return ratio(counts.caught - counts.false_alarms * thresholds / (1 - thresholds), counts.total)


def log_odds(probabilities: Array) -> Array:
    odds: Array = probabilities / (1 - probabilities)
    return np.log(odds)


def from_log_odds(values: Array) -> Array:
    with np.errstate(over="ignore"):
        chances: Array = 1 / (1 + np.exp(-values))
    return chances


def surprise_at(fitted: Array, classes: Array) -> float:
    """The total log loss of these log-odds, given the weight of negatives and positives at each."""
    shared = np.log1p(np.exp(-np.abs(fitted)))
    above = np.maximum(fitted, 0)
    return float(classes[0] @ (shared + above) + classes[1] @ (shared + above - fitted))


def fit_line(claimed: Array, classes: Array, *, free_slope: bool) -> Line:
    """Logistic regression on ascending log-odds, by damped Newton steps; NaN if none is best."""
    negatives, positives = (np.flatnonzero(weight) for weight in classes)
    if not (len(negatives) and len(positives)) or (
        free_slope and (negatives[-1] <= positives[0] or positives[-1] <= negatives[0])
    ):
        return Line(np.nan, np.nan)
    weight = classes.sum(0)
    base = float(np.log(classes[1].sum() / classes[0].sum()))
    centre = float(weight @ claimed / weight.sum())
    starts = Line(), Line(base, 0.0) if free_slope else Line(base - centre)
    loss, line = min(
        ((surprise_at(line.at(claimed), classes), line) for line in starts), key=lambda one: one[0]
    )
    for _ in range(_MOST_STEPS):
        chances = from_log_odds(line.at(claimed))
        misses = classes[1] - weight * chances
        gradient = misses.sum(), misses @ claimed
        step = newton_step(claimed, weight * chances * (1 - chances), gradient, free_slope)
        reach = float(np.abs(step.at(claimed[[0, -1]])).max())
        if reach < 1e-7:
            return moved(line, step)
        share = min(1.0, _LONGEST_STEP / reach)
        # Steps that short cannot overshoot, and their gain is lost in the rounding of the loss.
        while share * reach > 1e-2:
            tried = surprise_at(moved(line, step, share).at(claimed), classes)
            if tried <= loss:
                loss = tried
                break
            share /= 2
        line = moved(line, step, share)
    return Line(np.nan, np.nan)


def newton_step(
    claimed: Array, information: Array, gradient: tuple[float, float], free_slope: bool
) -> Line:
    """The gradient is the sum of truth - fit, and of that times the claimed log-odds."""
    total = information.sum()
    if not free_slope:
        return Line(float(ratio(gradient[0], total)), 0.0)
    centre = ratio(information @ claimed, total)
    slope = ratio(gradient[1] - centre * gradient[0], information @ (claimed - centre) ** 2)
    return Line(float(ratio(gradient[0], total) - slope * centre), float(slope))


def moved(line: Line, step: Line, share: float = 1.0) -> Line:
    return Line(line.intercept + share * step.intercept, line.slope + share * step.slope)


def pool_violators(negatives: Array, positives: Array) -> Array:
    """Isotonic regression: the points at which to cut so that the share of positives always rises.

    The arguments are running totals, from either end, with no point repeated. The cuts are the
    corners of their convex hull, and include both ends. SciPy's routine takes longer to import
    than this takes on ten million rows.
    """
    kept: Array = np.concatenate(
        [
            start + _thin(negatives[start : start + BLOCK], positives[start : start + BLOCK])
            for start in range(0, len(negatives), BLOCK)
        ]
    )
    kept = kept[_thin(negatives[kept], positives[kept])]
    if _rises(negatives[kept], positives[kept]).all():
        return kept
    # A long rise that one late point undoes would take a round of thinning for each of its points.
    hull: list[tuple[float, float, int]] = []
    for point in zip(negatives[kept].tolist(), positives[kept].tolist(), kept, strict=True):
        while len(hull) > 1:
            (x0, y0, _), (x1, y1, _) = hull[-2:]
            if (y1 - y0) * (point[0] - x1) < (point[1] - y1) * (x1 - x0):
                break
            hull.pop()
        hull.append(point)
    return np.array([point[2] for point in hull])


def _thin(negatives: Array, positives: Array) -> Array:
    """Drop all the points at which the share does not rise, for a bounded number of rounds."""
    kept = np.arange(len(negatives))
    for _ in range(_MOST_ROUNDS):
        corners = np.flatnonzero(_rises(negatives, positives))
        if len(corners) == len(kept):
            break
        kept, negatives, positives = kept[corners], negatives[corners], positives[corners]
    return kept


def _rises(negatives: Array, positives: Array) -> Array:
    across, up = negatives[1:] - negatives[:-1], positives[1:] - positives[:-1]
    rises = np.ones(len(negatives), dtype=bool)
    rises[1:-1] = up[:-1] * across[1:] < up[1:] * across[:-1]
    return rises
