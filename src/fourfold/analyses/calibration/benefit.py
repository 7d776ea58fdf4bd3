"""Net benefit across thresholds: decision curve analysis."""

import numpy as np

from fourfold.analyses.calibration.ranges import Bins, effective_rows
from fourfold.analyses.calibration.result import NetBenefit
from fourfold.engine.counts import Counts
from fourfold.engine.rows import Array
from fourfold.measures.catalog.calibration import net_benefit
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Bounds
from fourfold.stats.proportions import combine, wilson

_THRESHOLDS = np.concatenate(
    [[0.0001, 0.0002, 0.0005], np.arange(1, 10) / 1000, np.arange(1, 100) / 100]
)
_ODDS = _THRESHOLDS / (1 - _THRESHOLDS)


def benefit_curve(bins: Bins) -> NetBenefit:
    counts = bins.context.ranking.counts(_THRESHOLDS)
    model = net_benefit(counts, _THRESHOLDS)
    everyone = net_benefit(Counts(counts.positives, counts.negatives, 0, 0), _THRESHOLDS)
    columns = _THRESHOLDS, model, *_bounds(bins, counts), everyone, (model - everyone) / _ODDS
    return NetBenefit(*(tuple(np.asarray(values).tolist()) for values in columns))


def _bounds(bins: Bins, counts: Counts) -> Bounds:
    """From Wilson's intervals for the shares of all rows that are false alarms, and caught."""
    context, total = bins.context, np.asarray(counts.total)[:, None]
    squared = context.ranking.counts(_THRESHOLDS, "squares") if context.source.weighted else counts

    def outside_and_inside(sums: Counts) -> Array:
        inside = np.stack([sums.false_alarms, sums.caught], axis=-1)
        return np.array([np.asarray(sums.total)[:, None] - inside, inside])

    weight, squares = outside_and_inside(counts), outside_and_inside(squared)
    shares, grain = weight[1] / total, bins.ranges.grain.T
    usual = np.array([np.full_like(grain, (squares.sum(0) / total)[0, 0]), grain])
    prices = np.stack([-_ODDS, np.ones_like(_ODDS)], axis=-1)
    gains = prices[:, :, None] * (bins.ranges.claimed >= _THRESHOLDS[:, None, None])
    deff = bins.design_effect(gains, np.ones(1), context.level)[:, None]
    rows = effective_rows(weight, squares, usual, shares) / deff
    # A row is never both, so the two shares move against each other and their difference more.
    apart = (prices**2 * shares * (1 - shares)).sum(-1)
    widening = 1 + np.nan_to_num(ratio(2 * _ODDS * shares.prod(-1), apart))
    return combine(shares, wilson(shares, rows, context.level), prices, widening)
