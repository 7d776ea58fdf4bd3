"""The two-sample Kolmogorov-Smirnov statistic between the scores of the two classes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Cells, Steps
from fourfold.engine.rows import blocks
from fourfold.measures.spec import Law, RankingInterval, RankingMetric, Spans, metric
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Bounds
from fourfold.stats.proportions import wilson
from fourfold.stats.ranking import RankingVariance

# A maximum runs high, the more so the wider the plateau of cuts that could have won: those within
# _PLATEAU standard errors of the peak. Its bias is taken as a share of the standard deviation of
# the gap's change across the plateau: _SHARP for a sharp peak, and _FLAT for a flat curve.
# That is rough, so the high end drops by less. Set by benchmarks/coverage.py.
_PLATEAU, _SHARP, _FLAT, _HIGH_END = 2.0, 0.2, 0.7, 0.2


@dataclass(frozen=True)
class Peak(RankingVariance):
    """The cut where the two classes' shares differ most: the larger share, and the smaller."""

    upper: Values = np.nan
    lower: Values = np.nan
    upper_rows: Values = np.nan
    lower_rows: Values = np.nan


def _peak(cells: Cells) -> Peak:
    rows, shares = cells.effective_rows, np.minimum(ratio(cells.flagged, cells.totals), 1)
    gaps = np.abs(shares[1] - shares[0])
    best = gaps.argmax()
    at = shares[:, best]
    variance = (at * (1 - at) / rows).sum()
    near = shares[:, ~(gaps < gaps[best] - _PLATEAU * np.sqrt(variance))]
    spans = near[:, 0] - near[:, -1]
    bias = (_SHARP + (_FLAT - _SHARP) * spans.sum() / 2) * np.sqrt((spans / rows).sum())
    up, down = (1, 0) if at[1] > at[0] else (0, 1)
    return Peak(variance, rows[0], rows[1], bias, 0.0, at[up], at[down], rows[up], rows[down])


def _bounds(value: Values, peak: Peak, deff: Values, level: float) -> Bounds:
    """Newcombe's interval for the two shares' difference, moved down by the bias.

    It reaches zero wherever Smirnov's test does not reject that the classes score alike.
    """
    upper = wilson(peak.upper, peak.upper_rows / deff, level)
    lower = wilson(peak.lower, peak.lower_rows / deff, level)
    down = np.hypot(peak.upper - upper[0], lower[1] - peak.lower)
    up = np.hypot(upper[1] - peak.upper, peak.lower - lower[0])
    bias = peak.excess * np.sqrt(deff)
    noise = np.sqrt(deff * (1 / peak.positives + 1 / peak.negatives) * np.log(2 / (1 - level)) / 2)
    ends = np.where(value > noise, value - down - bias, 0.0), value + up - _HIGH_END * bias
    known = np.minimum(peak.negatives, peak.positives) > 1 + 1e-9
    low, high = np.where(known, np.clip(ends, 0, 1), np.nan)
    return low, high


def _largest_gap(steps: Steps, any_order: bool = False) -> Values:
    """Over the cuts at each positive's score, and just above it.

    With `any_order`, the rows that share a score may be ordered to widen the gap.
    """
    positives, negatives = (
        np.asarray(one)[..., None] for one in (steps.positives, steps.negatives)
    )
    largest = 0 * ratio(steps.positives * steps.negatives, steps.positives * steps.negatives)
    for block in blocks(np.shape(steps.caught)[-1]):
        gap = steps.caught[..., block] / positives - steps.false_alarms[..., block] / negatives
        gained, tied = steps.gained[..., block] / positives, steps.tied[..., block] / negatives
        ahead, behind = (gap + tied, gained - gap) if any_order else (gap, gained - tied - gap)
        largest = np.maximum(largest, np.maximum(ahead, behind).max(-1))
    return np.minimum(largest, 1)


def _laws(span: Spans) -> Iterator[Law]:
    """The ROC curve touches a line that far from the diagonal, and never crosses it."""
    gap, area, recall, specificity, balanced = map(
        span, ("ks", "roc_auc", "recall", "specificity", "balanced_accuracy")
    )
    why = "KS is never below the gap between recall and the false-alarm rate"
    least = max(recall.low + specificity.low - 1, 1 - recall.high - specificity.high)
    yield Law(("ks", "recall", "specificity"), least, gap.high, why)
    least = max(2 * balanced.low - 1, 1 - 2 * balanced.high)
    yield Law(("ks", "balanced_accuracy"), least, gap.high, why)
    why = "so large a KS needs a ROC-AUC further from 0.5"
    yield Law(("ks", "roc_auc"), gap.low, max(area.high, 1 - area.low), why)
    least = max(2 * area.low - 1, 1 - 2 * area.high)
    why = "so small a KS needs a ROC-AUC nearer to 0.5"
    yield Law(("ks", "roc_auc"), least, gap.high * (2 - gap.high), why)


@metric(
    RankingMetric,
    "KS",
    better="higher",
    undefined_when="the truth holds only one class",
    smooth=False,
    directed=False,
    laws=_laws,
    baseline=lambda prevalence: 0.0,
    interval=RankingInterval(_peak, _bounds, "Newcombe at the peak, allowing for its choice"),
    grid_bound=lambda steps: _largest_gap(steps, any_order=True) - _largest_gap(steps),
)
def ks(steps: Steps) -> Values:
    """The widest gap, at any threshold and either way, between recall and the false-alarm rate."""
    return _largest_gap(steps)
