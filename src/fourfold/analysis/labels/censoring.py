"""A sharp fall in the rate of positives above some score: a regression discontinuity.

A blocked payment can never be charged back, so a log records it as a negative.
"""

import numpy as np

from fourfold.analysis.study import Study
from fourfold.formulas.metric import ratio
from fourfold.results.labels import Censoring
from fourfold.tally.rows import Array
from fourfold.uncertainty.proportions import likelihood_root
from fourfold.uncertainty.quantiles import z_for

_SIGNIFICANCE = 0.002
_LEAST_EXPECTED = 10
# A few blocked rows may have been let through, so the rate need only fall to this share.
_STOPS = 0.2
# Just below the cut, the rate must be at least this share of the rate further below. Where the
# top scores are merely outliers, positives thin out first.
_SUSTAINED = 0.65
# So many positives may be absent by chance, just below the true cut.
_BY_CHANCE = 3
_RISES = 3.0
_FEWEST_IN_WINDOW, _MOST_IN_WINDOW = 5, 100
_MOST_CUTS = 3000


def censoring(study: Study) -> Censoring | None:
    """The clearest cut just above a positive. It must show in the rows and in their weights."""
    if not study.model.scores:
        return None
    ranking = study.ranking
    entries = ranking.positive_entries[-(_MOST_CUTS + 3 * _MOST_IN_WINDOW) :]
    positives = ranking.tally["rows"][ranking.positive_entries].sum()
    if positives < 2 * _FEWEST_IN_WINDOW:
        return None
    marks = ranking.scores[entries]
    starts = np.union1d(
        ranking.scores.searchsorted(marks), ranking.scores.searchsorted(marks, "right")
    )
    starts = np.union1d(starts, [0])
    cells = ranking.cells(starts[starts < len(ranking.tally)])
    # From the top down; cut number k has k ranges above it.
    rows, weight = (
        np.pad(cells.sums[name][:, ::-1].cumsum(-1), ((0, 0), (1, 0)))
        for name in ("rows", "weight")
    )
    cuts = np.flatnonzero((np.diff(rows[1]) > 0) & (rows[1, :-1] <= positives / 2))[:_MOST_CUTS]
    window = int(np.clip(positives // 4, _FEWEST_IN_WINDOW, _MOST_IN_WINDOW))
    near = rows[1].searchsorted(rows[1, cuts] + window).clip(max=rows.shape[1] - 1)
    far = rows[1].searchsorted(rows[1, near] + 2 * window).clip(max=rows.shape[1] - 1)
    top = rows[1].searchsorted(rows[1, cuts] - window / 4).clip(max=cuts)
    spans = (0 * cuts, cuts), (top, cuts), (cuts, near), (near, far), (near, 0 * near - 1)
    above, _, below, _, rest = (_between(rows, *span) for span in spans)
    expected = above[1] * ratio(*below)
    evidence = likelihood_root(*below, *above)
    # The cut above every positive is one test; the others are a search.
    needed = np.where(
        above[0] > 0, z_for(1 - 2 * _SIGNIFICANCE / len(cuts)), z_for(1 - _SIGNIFICANCE)
    )
    found = (expected >= _LEAST_EXPECTED) & (evidence >= needed)
    found &= likelihood_root(*below, *rest) >= _RISES
    for sums in (rows, weight):
        beyond, just_beyond, at, further, _ = (ratio(*_between(sums, *span)) for span in spans)
        found &= (np.fmax(beyond, just_beyond) <= _STOPS * at) & (at >= _SUSTAINED * further)
    if not found.any():
        return None
    best = int(np.where(found, evidence, 0).argmax())
    cut = ranking.short_thresholds([cells.low[-cuts[best]]])[0]
    counted = int(above[1][best]), int(above[0][best])
    return Censoring(study.model.name, float(cut), *counted, float(expected[best]))


def passes_are_labelled(study: Study, stop: Censoring) -> bool:
    """Whether the threshold is at or below the cut, as nearly as the cut can be placed."""
    if study.model.prediction or study.threshold is None:
        return False
    flagged = study.ranking.counts([study.threshold], "rows").flagged[0]
    return bool(stop.expected * (1 - flagged / stop.rows) < _BY_CHANCE)


def _between(running: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The positives, and all the rows, between two cuts."""
    negatives, positives = running[:, end] - running[:, start]
    return positives, negatives + positives
