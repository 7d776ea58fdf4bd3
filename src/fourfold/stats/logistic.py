"""Logistic regression on grouped rows, by damped Newton steps."""

from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio

_MOST_STEPS = 100
_MOST_HALVINGS = 30
# No step of a fit moves a log-odds further than from the least float to the greatest probability.
_LONGEST_STEP = 800.0
# A line's Newton decrement, for each unit of the rarer class's weight, at which the last step
# leaves it right to about twelve digits.
_LINE_TOLERANCE = 1e-14
# With less information than this on the same scale, the likelihood is too flat to fix a line.
_LEAST_INFORMATION = 1e-12


@dataclass(frozen=True, eq=False)
class LogisticSolution:
    """For each replicate of a fit, its coefficients and the posterior's curvature there."""

    coefficients: Array
    curvature: Array
    converged: bool


@dataclass(frozen=True, eq=False)
class LogisticModel:
    """A logistic regression on bins of rows, with a normal prior on each coefficient.

    Its data, `classes`, are the weights by class and bin, after any axis of replicates.
    """

    basis: Array
    """By bin, then coefficient."""
    precision: Array
    """Of each coefficient's prior, which is centred on 0. A precision of 0 is no prior."""
    offset: Values = 0.0
    """Log-odds that are added in each bin."""

    def log_odds(self, coefficients: Array) -> Array:
        odds: Array = np.dot(coefficients, self.basis.T) + self.offset
        return odds

    def log_posterior(self, coefficients: Array, classes: Array) -> Array:
        """Up to a constant."""
        return self._log_posterior(coefficients, self.log_odds(coefficients), classes)

    def fit(self, classes: Array, start: Array, tolerance: float) -> LogisticSolution:
        """The posterior mode of each replicate, from a row of `start`.

        The last step is the first whose Newton decrement, twice the gain that it promises, is
        within the tolerance.
        """
        size, weight = self.basis.shape[1], classes.sum(-2)
        pairs = (self.basis[:, :, None] * self.basis[:, None, :]).reshape(-1, size * size)
        prior = self.precision[..., None] * np.eye(size)
        now, odds = start, self.log_odds(start)
        reached = self._log_posterior(now, odds, classes)
        for _ in range(_MOST_STEPS):
            chances = from_log_odds(odds)
            expected = weight * chances
            gradient = (classes[..., 1, :] - expected) @ self.basis - self.precision * now
            curvature = ((expected * (1 - chances)) @ pairs).reshape(-1, size, size) + prior
            try:
                step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
            except np.linalg.LinAlgError:  # with no prior, and chances of exactly 0 or 1
                break
            if np.abs((step * gradient).sum(-1)).max() < tolerance:
                return LogisticSolution(now + step, curvature, converged=True)
            now, odds, reached = self._damped(now, step, reached, classes)
        return LogisticSolution(now, curvature, converged=False)

    def _damped(
        self, now: Array, step: Array, reached: Array, classes: Array
    ) -> tuple[Array, Array, Array]:
        """The coefficients, log-odds and log-posterior after each step, halved until it gains."""
        reach = np.abs(np.dot(step, self.basis.T)).max(-1, keepdims=True)
        step = step * (_LONGEST_STEP / np.maximum(reach, _LONGEST_STEP))
        for _ in range(_MOST_HALVINGS):
            after = now + step
            odds = self.log_odds(after)
            tried = self._log_posterior(after, odds, classes)
            # The gain of a very short step is lost in the rounding of the loss.
            if not (worse := tried < reached - 1e-9 * np.abs(reached)).any():
                break
            step[worse] /= 2
        return after, odds, tried

    def _log_posterior(self, coefficients: Array, odds: Array, classes: Array) -> Array:
        total: Array = -_log_loss(odds, classes) - (self.precision * coefficients**2).sum(-1) / 2
        return total


@dataclass(frozen=True)
class LogisticFit:
    """True log-odds as a straight line in the claimed ones."""

    intercept: float = 0.0
    slope: float = 1.0

    def at(self, claimed: Array) -> Array:
        return self.intercept + self.slope * claimed


def log_odds(probabilities: Array) -> Array:
    """The logit. It runs over every score, and SciPy's takes ten times as long."""
    odds: Array = probabilities / (1 - probabilities)
    return np.log(odds)


def from_log_odds(values: Array) -> Array:
    """The logistic function, which in SciPy takes four times as long."""
    with np.errstate(over="ignore"):
        chances: Array = 1 / (1 + np.exp(-values))
    return chances


def log_loss_at(fitted: Array, classes: Array) -> float:
    """The total log loss of these log-odds, given the weight of negatives and positives at each."""
    return float(_log_loss(fitted, classes))


def _log_loss(odds: Array, classes: Array) -> Values:
    above = np.maximum(odds, 0)
    shared = np.log1p(np.exp(-np.abs(odds)))
    of_negatives = np.einsum("...i,...i", classes[..., 0, :], shared + above)
    return of_negatives + np.einsum("...i,...i", classes[..., 1, :], shared + (above - odds))


def fit_line(claimed: Array, classes: Array, *, free_slope: bool) -> LogisticFit:
    """The maximum-likelihood line in ascending log-odds; NaN where the data do not fix one."""
    negatives, positives = (np.flatnonzero(weight) for weight in classes)
    if not (len(negatives) and len(positives)) or (
        free_slope and (negatives[-1] <= positives[0] or positives[-1] <= negatives[0])
    ):
        return LogisticFit(np.nan, np.nan)
    weight = classes.sum(0)
    base = float(np.log(classes[1].sum() / classes[0].sum()))
    centre = float(weight @ claimed / weight.sum())
    if free_slope:
        # Centred where the rarer class lies, as most of the information does.
        centre = float(np.average(claimed, weights=classes[classes.sum(-1).argmin()]))
        model = LogisticModel(np.array([np.ones(len(claimed)), claimed - centre]).T, np.zeros(2))
        starts = np.array([[centre, 1.0], [base, 0.0]])
    else:
        model = LogisticModel(np.ones((len(claimed), 1)), np.zeros(1), offset=claimed)
        starts = np.array([[0.0], [base - centre]])
    # From the claimed log-odds themselves or from the base rate, whichever fits better.
    start = starts[[model.log_posterior(starts, classes).argmax()]]
    rarer = classes.sum(-1).min()
    with np.errstate(all="ignore"):
        solution = model.fit(classes, start, _LINE_TOLERANCE * rarer)
    if not solution.converged or solution.curvature[0, 0, 0] < _LEAST_INFORMATION * rarer:
        return LogisticFit(np.nan, np.nan)
    level, *slope = solution.coefficients[0].tolist()
    return LogisticFit(level - slope[0] * centre, slope[0]) if slope else LogisticFit(level)


def newton_step(
    claimed: Array, information: Array, gradient: tuple[float, float], free_slope: bool
) -> LogisticFit:
    """One Newton step for a line, in closed form, from a gradient that was summed elsewhere.

    The gradient is the sum of truth - fit, and of that times the claimed log-odds.
    """
    total = information.sum()
    if not free_slope:
        return LogisticFit(float(ratio(gradient[0], total)), 0.0)
    centre = ratio(information @ claimed, total)
    slope = ratio(gradient[1] - centre * gradient[0], information @ (claimed - centre) ** 2)
    return LogisticFit(float(ratio(gradient[0], total) - slope * centre), float(slope))


def moved(line: LogisticFit, step: LogisticFit) -> LogisticFit:
    """The line after a step."""
    return LogisticFit(line.intercept + step.intercept, line.slope + step.slope)
