"""The calibration slope and intercept: logistic fits of the outcomes on the claimed log-odds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analysis.calibration.ranges import Bins
from fourfold.analysis.measured import estimates
from fourfold.analysis.study import Study
from fourfold.errors import plural
from fourfold.formulas.calibration import (
    Line,
    calibration_intercept,
    calibration_slope,
    fit_line,
    from_log_odds,
    log_odds,
    moved,
    newton_step,
)
from fourfold.formulas.metric import Metric, ratio
from fourfold.results.estimate import Estimate
from fourfold.tally.blocks import BLOCK
from fourfold.tally.grid import STEPS_PER_UNIT
from fourfold.tally.ranking import Ranking
from fourfold.tally.rows import Array
from fourfold.tally.table import all_ones
from fourfold.uncertainty.jackknife import Jackknife
from fourfold.uncertainty.quantiles import z_for

_METHOD = "the wider of Wald and jackknife"
_NO_LINE = Line(math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Fit:
    brier: float
    certain_rows: int
    claimed: Array
    """The log-odds in the middle of each of the study's cells; empty if any row is certain."""
    free: Line = _NO_LINE
    shifted: Line = _NO_LINE
    """With the slope fixed at 1."""


def fit_scores(study: Study) -> Fit:
    """Fit on the cells, then correct for their width with one Newton step over every score."""
    ranking, cells = study.ranking, study.cells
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


def _exact_sums(ranking: Ranking, lines: Sequence[Line]) -> tuple[float, Array]:
    """The Brier score and each line's gradient, in one pass that finds each log-odds once."""
    tally, squared, gradients = ranking.tally, 0.0, np.zeros((len(lines), 2))
    for start in range(0, len(tally), BLOCK):
        scores, positive, weight = (
            tally[name][start : start + BLOCK] for name in ("score", "positive", "weight")
        )
        truth, plain = positive.astype(float), all_ones(weight)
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
    study, why = bins.study, None
    if not bins.ranges.sums["weight"].any(1).all():
        why = calibration_intercept.undefined_when
    elif fit.certain_rows:
        why = f"a score of exactly 0 or 1 has no log-odds ({plural(fit.certain_rows, 'row')})"
    constant = "every score is the same" if len(study.cells.low) == 1 else None
    return {
        calibration_slope.name: _estimate(bins, fit, calibration_slope, fit.free, why or constant),
        calibration_intercept.name: _estimate(
            bins, fit, calibration_intercept, fit.shifted, why or "no shift of the scores fits best"
        ),
    }


def _estimate(bins: Bins, fit: Fit, metric: Metric, line: Line, why: str | None) -> Estimate:
    study, value, sloped = bins.study, metric(line), metric is calibration_slope
    # A constant score at the base rate needs no shift, and has no slope.
    baseline = math.nan if sloped else 0.0
    if math.isnan(value):
        return estimates(metric, value, baselines=baseline, undefined=why)[0]
    weight, chances = study.cells.sums["weight"], from_log_odds(line.at(fit.claimed))
    variance, lever = chances * (1 - chances), np.ones(len(chances))
    if sloped:
        lever = fit.claimed - np.average(fit.claimed, weights=weight.sum(0) * variance)
    misses, hold = np.array([[0.0], [1.0]]) - chances, variance * lever * lever
    margin = _margin(bins, chances, misses * lever, np.broadcast_to(hold, misses.shape))
    bounds = value - margin, value + margin
    [estimate] = estimates(metric, value, bounds, study.method(_METHOD), baseline)
    if study.ranking.exact:
        return estimate
    # To first order, the most that moving each score within its step of the grid can do.
    sway = np.abs(line.slope * variance * lever) + sloped * np.abs(misses)
    bound = (weight * sway).sum() / (weight * hold).sum() / STEPS_PER_UNIT
    return replace(estimate, error_bound=float(bound))


def _margin(bins: Bins, chances: Array, pull: Array, hold: Array) -> float:
    """A coefficient moves as the sum of `pull` over that of `hold`, each by class and cell.

    Wald's variance is steady with few positives; the jackknife's holds where the line is wrong.
    """
    study, sums = bins.study, bins.study.cells.sums
    grain = bins.ranges.grain[1] * (1 - chances) + bins.ranges.grain[0] * chances
    information = sums["weight"] * hold
    wald = (information * grain).sum() / information.sum() / information.sum()
    spread = _by_row(sums, pull, hold).spread()
    z = z_for(study.level)
    # With uneven weights a few rows can make up most of the spread, which calls for a t quantile.
    uneven = sums["squares"].sum() * sums["rows"].sum() > 1.000001 * sums["weight"].sum() ** 2
    own = spread.margin(study.level) if uneven else z * np.sqrt(spread.variance)
    margin = float(np.fmax(z * math.sqrt(wald), own))
    if study.dependence:
        [inflated] = bins.inflation(_binned(bins, pull), _binned(bins, hold), study.level)
        margin *= math.sqrt(inflated)
    return margin


def _by_row(sums: Mapping[str, Array], pull: Array, hold: Array) -> Jackknife:
    """Leave out one row of each cell."""
    used = sums["weight"] > 0
    weight, pull, hold = sums["weight"][used], pull[used], hold[used]
    grain = sums["squares"][used] / weight
    shifts = ratio(grain * pull, weight @ hold - grain * hold)
    return Jackknife(shifts, sums["rows"].sum(), weight / grain)


def _binned(bins: Bins, values: Array) -> Array:
    """The mean of each cell's value by class and bin, as the one ratio of `Bins.inflation`."""
    cells, size = bins.study.cells, len(bins.ranges.low)
    place = np.searchsorted(bins.ranges.low[1:], cells.low, side="right")
    means = [
        ratio(np.bincount(place, weight * each, size), np.bincount(place, weight, size))
        for weight, each in zip(cells.sums["weight"], values, strict=True)
    ]
    binned: Array = np.nan_to_num(np.array([means]))
    return binned
