"""Logistic regression on one predictor."""

from dataclasses import dataclass

import numpy as np

from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio

_MOST_STEPS = 100
# No step of a fit moves a log-odds further than from the least float to the greatest probability.
_LONGEST_STEP = 800.0


@dataclass(frozen=True)
class LogisticFit:
    """True log-odds as a straight line in the claimed ones."""

    intercept: float = 0.0
    slope: float = 1.0

    def at(self, claimed: Array) -> Array:
        return self.intercept + self.slope * claimed


def log_odds(probabilities: Array) -> Array:
    odds: Array = probabilities / (1 - probabilities)
    return np.log(odds)


def from_log_odds(values: Array) -> Array:
    with np.errstate(over="ignore"):
        chances: Array = 1 / (1 + np.exp(-values))
    return chances


def log_loss_at(fitted: Array, classes: Array) -> float:
    """The total log loss of these log-odds, given the weight of negatives and positives at each."""
    shared = np.log1p(np.exp(-np.abs(fitted)))
    above = np.maximum(fitted, 0)
    return float(classes[0] @ (shared + above) + classes[1] @ (shared + above - fitted))


def fit_line(claimed: Array, classes: Array, *, free_slope: bool) -> LogisticFit:
    """Logistic regression on ascending log-odds, by damped Newton steps; NaN if none is best."""
    negatives, positives = (np.flatnonzero(weight) for weight in classes)
    if not (len(negatives) and len(positives)) or (
        free_slope and (negatives[-1] <= positives[0] or positives[-1] <= negatives[0])
    ):
        return LogisticFit(np.nan, np.nan)
    weight = classes.sum(0)
    base = float(np.log(classes[1].sum() / classes[0].sum()))
    centre = float(weight @ claimed / weight.sum())
    starts = LogisticFit(), LogisticFit(base, 0.0) if free_slope else LogisticFit(base - centre)
    loss, line = min(
        ((log_loss_at(line.at(claimed), classes), line) for line in starts), key=lambda one: one[0]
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
            tried = log_loss_at(moved(line, step, share).at(claimed), classes)
            if tried <= loss:
                loss = tried
                break
            share /= 2
        line = moved(line, step, share)
    return LogisticFit(np.nan, np.nan)


def newton_step(
    claimed: Array, information: Array, gradient: tuple[float, float], free_slope: bool
) -> LogisticFit:
    """The gradient is the sum of truth - fit, and of that times the claimed log-odds."""
    total = information.sum()
    if not free_slope:
        return LogisticFit(float(ratio(gradient[0], total)), 0.0)
    centre = ratio(information @ claimed, total)
    slope = ratio(gradient[1] - centre * gradient[0], information @ (claimed - centre) ** 2)
    return LogisticFit(float(ratio(gradient[0], total) - slope * centre), float(slope))


def moved(line: LogisticFit, step: LogisticFit, share: float = 1.0) -> LogisticFit:
    return LogisticFit(line.intercept + share * step.intercept, line.slope + share * step.slope)
