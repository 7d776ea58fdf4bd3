"""From a score to the chance of a positive, for weighing each row's prices."""

from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.ladder import Ladder
from fourfold.analyses.decision.result import Probability
from fourfold.analyses.decision.rules import on_axis
from fourfold.analyses.decision.smoothing import Logistic, evidence
from fourfold.engine.rows import Array, ArrayRows
from fourfold.measures.context import Context

# Half the 95% point of a chi-square with the map's two degrees of freedom.
_CONTRADICTED = 3.0
# So that one claim of certainty, right or wrong, does not set the slope.
_NEARLY_CERTAIN = 1e-12
_ROWS = ArrayRows(lambda name: np.empty(0))


def probability_of(context: Context, ladder: Ladder) -> Probability:
    """The score itself, unless it is no probability or the data contradict it."""
    scores = np.concatenate([ladder.cells.low, ladder.cells.high])
    if context.model.probabilities:
        inside = np.append(scores[(scores > 0) & (scores < 1)], 0.5)
        low = inside.min() / 2 if scores.min() == 0 else 0.0
        high = (1 + inside.max()) / 2 if scores.max() == 1 else 1.0
        ends = max(float(low), _NEARLY_CERTAIN), min(float(high), 1 - _NEARLY_CERTAIN)
        fitted, gain = _fit(ladder, Probability("logit", low=ends[0], high=ends[1]))
        return (
            fitted
            if gain - _likelihood(ladder, _places(ladder, fitted)) > _CONTRADICTED
            else Probability()
        )
    finite = scores[np.isfinite(scores)].tolist() or [0.0]
    maps = [Probability("linear", low=min(finite), high=max(finite))]
    if min(finite) >= 0 < max(finite):
        maps.append(replace(maps[0], axis="log", low=min(filter(None, finite))))
    return max((_fit(ladder, one) for one in maps), key=lambda fit: fit[1])[0]


def without_score(ladder: Ladder) -> Probability:
    """The share of positives, for every row."""
    negatives, positives = np.maximum(ladder.cells.sums["weight"].sum(-1), 1e-300)
    return Probability("linear", float(np.log(positives) - np.log(negatives)), 0.0, 0.0, 0.0)


def _places(ladder: Ladder, probability: Probability) -> Array:
    low, high = (on_axis(probability, _ROWS, end) for end in (ladder.cells.low, ladder.cells.high))
    places: Array = low / 2 + high / 2
    return places


def _offset(ladder: Ladder) -> float:
    """What counting each class by its evidence adds to the log-odds."""
    return float(np.diff(np.log(evidence(ladder)[:, 0]))[0])


def _likelihood(ladder: Ladder, odds: Array) -> float:
    given = Logistic((odds + _offset(ladder))[:, None], np.zeros(1))
    return float(given.log_posterior(np.ones(1), ladder.cells.sums["weight"] * evidence(ladder)))


def _fit(ladder: Ladder, probability: Probability) -> tuple[Probability, float]:
    """The map along this axis, and its log-likelihood."""
    places, classes = _places(ladder, probability), ladder.cells.sums["weight"] * evidence(ladder)
    centre, scale = float(np.median(places)), float(np.ptp(places)) or 1.0
    basis = np.column_stack([np.ones(len(places)), (places - centre) / scale])
    fitted = Logistic(basis, np.array([1e-4, 1e-6])).fit(classes, np.zeros((1, 2)))[0][0]
    slope = float(fitted[1]) / scale
    intercept = float(fitted[0]) - slope * centre - _offset(ladder)
    found = replace(probability, intercept=intercept, slope=slope)
    return found, _likelihood(ladder, intercept + slope * places)
