"""The calibration slope and intercept: logistic fits of the outcomes on the claimed log-odds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analyses.calibration.ranges import Bins
from fourfold.engine.grid import STEPS_PER_UNIT
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import BLOCK, Array
from fourfold.errors import plural
from fourfold.measures.catalog.calibration import calibration_intercept, calibration_slope
from fourfold.measures.context import Context
from fourfold.measures.estimates import estimates
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Jackknife
from fourfold.stats.logistic import (
    LogisticFit,
    fit_line,
    from_log_odds,
    log_odds,
    moved,
    newton_step,
)

_METHOD = "the wider of Wald and jackknife"
_NO_LINE = LogisticFit(math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Fit:
    brier: float
    certain_rows: int
    claimed: Array
    """The log-odds in the middle of each of the context's cells; empty if any row is certain."""
    free: LogisticFit = _NO_LINE
    shifted: LogisticFit = _NO_LINE
    """With the slope fixed at 1."""


def fit_scores(context: Context) -> Fit:
    """Fit on the cells, then correct for their width with one Newton step over every score."""
    ranking, cells = context.ranking, context.cells
    rows, ends = ranking.tally["rows"], np.searchsorted(ranking.scores, [5e-324, 1.0])
    certain = int(rows[: ends[0]].sum() + rows[ends[1] :].sum())
    if certain:
        return Fit(_exact_sums(ranking, ())[0], certain, np.empty(0))
    claimed, classes = (log_odds(cells.low) + log_odds(cells.high)) / 2, cells.sums["weight"]
    lines = [fit_line(claimed, classes, free_slope=free) for free in (True, False)]
    brier, gradients = _exact_sums(ranking, lines)
    for place, (line, gradient) in enumerate(zip(lines, gradients, strict=True)):
        chances = from_log_odds(line.at(claimed))
        information = classes.sum(0) * chances * (1 - chances)
        lines[place] = moved(line, newton_step(claimed, information, tuple(gradient), place == 0))
    return Fit(brier, 0, claimed, *lines)


def _exact_sums(ranking: Ranking, lines: Sequence[LogisticFit]) -> tuple[float, Array]:
    """The Brier score and each line's gradient, in one pass that finds each log-odds once."""
    tally, squared, gradients = ranking.tally, 0.0, np.zeros((len(lines), 2))
    for start in range(0, len(tally), BLOCK):
        scores, positive, weight = (
            tally[name][start : start + BLOCK] for name in ("score", "positive", "weight")
        )
        truth, plain = positive.astype(float), "weight" in tally.ones
        misses = truth - scores
        # einsum, unlike a dot product, starts no threads for a block this small.
        squared += np.einsum("i,i", misses, misses if plain else misses * weight)
        claimed = log_odds(scores) if lines else scores
        for gradient, line in zip(gradients, lines, strict=True):
            misses = truth - from_log_odds(line.at(claimed))
            misses = misses if plain else misses * weight
            gradient += misses.sum(), np.einsum("i,i", misses, claimed)
    total = squared if ranking.exact else tally.total("squared")
    return float(total / (ranking.steps.positives + ranking.steps.negatives)), gradients


def line_estimates(bins: Bins, fit: Fit) -> dict[str, Estimate]:
    context, why = bins.context, None
    if not bins.ranges.sums["weight"].any(1).all():
        why = calibration_intercept.undefined_when
    elif fit.certain_rows:
        why = f"a score of exactly 0 or 1 has no log-odds ({plural(fit.certain_rows, 'row')})"
    constant = "every score is the same" if len(context.cells.low) == 1 else None
    return {
        calibration_slope.name: _estimate(bins, fit, calibration_slope, fit.free, why or constant),
        calibration_intercept.name: _estimate(
            bins, fit, calibration_intercept, fit.shifted, why or "no shift of the scores fits best"
        ),
    }


def _estimate(
    bins: Bins, fit: Fit, metric: MetricSpec, line: LogisticFit, why: str | None
) -> Estimate:
    context, value, sloped = bins.context, metric(line), metric is calibration_slope
    # A constant score at the base rate needs no shift, and has no slope.
    baseline = math.nan if sloped else 0.0
    if math.isnan(value):
        return estimates(metric, value, baselines=baseline, undefined=why)[0]
    weight, chances = context.cells.sums["weight"], from_log_odds(line.at(fit.claimed))
    variance, lever = chances * (1 - chances), np.ones(len(chances))
    if sloped:
        lever = fit.claimed - np.average(fit.claimed, weights=weight.sum(0) * variance)
    misses, hold = np.array([[0.0], [1.0]]) - chances, variance * lever * lever
    margin = _margin(bins, chances, misses * lever, np.broadcast_to(hold, misses.shape))
    bounds = value - margin, value + margin
    [estimate] = estimates(metric, value, bounds, context.method(_METHOD), baseline)
    if context.ranking.exact:
        return estimate
    # To first order, the most that moving each score within its step of the grid can do.
    sway = np.abs(line.slope * variance * lever) + sloped * np.abs(misses)
    bound = (weight * sway).sum() / (weight * hold).sum() / STEPS_PER_UNIT
    return replace(estimate, error_bound=float(bound))


def _margin(bins: Bins, chances: Array, pull: Array, hold: Array) -> float:
    """A coefficient moves as the sum of `pull` over that of `hold`, each by class and cell.

    Wald's variance is steady with few positives; the jackknife's holds where the line is wrong.
    """
    context, sums = bins.context, bins.context.cells.sums
    grain = bins.ranges.grain[1] * (1 - chances) + bins.ranges.grain[0] * chances
    information = sums["weight"] * hold
    wald = (information * grain).sum() / information.sum() / information.sum()
    spread = _by_row(sums, pull, hold).spread()
    z = z_for(context.level)
    # With uneven weights a few rows can make up most of the spread, which calls for a t quantile.
    uneven = sums["squares"].sum() * sums["rows"].sum() > 1.000001 * sums["weight"].sum() ** 2
    own = spread.margin(context.level) if uneven else z * np.sqrt(spread.variance)
    margin = float(np.fmax(z * math.sqrt(wald), own))
    if context.dependence:
        [deff] = bins.design_effect(_binned(bins, pull), _binned(bins, hold), context.level)
        margin *= math.sqrt(deff)
    return margin


def _by_row(sums: Mapping[str, Array], pull: Array, hold: Array) -> Jackknife:
    """Leave out one row of each cell."""
    used = sums["weight"] > 0
    weight, pull, hold = sums["weight"][used], pull[used], hold[used]
    grain = sums["squares"][used] / weight
    shifts = ratio(grain * pull, weight @ hold - grain * hold)
    return Jackknife(shifts, sums["rows"].sum(), weight / grain)


def _binned(bins: Bins, values: Array) -> Array:
    """The mean of each cell's value by class and bin, as the one ratio of `Bins.design_effect`."""
    cells, size = bins.context.cells, len(bins.ranges.low)
    place = np.searchsorted(bins.ranges.low[1:], cells.low, side="right")
    means = [
        ratio(np.bincount(place, weight * each, size), np.bincount(place, weight, size))
        for weight, each in zip(cells.sums["weight"], values, strict=True)
    ]
    binned: Array = np.nan_to_num(np.array([means]))
    return binned
