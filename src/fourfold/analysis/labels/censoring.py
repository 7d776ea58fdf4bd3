"""A sharp fall in the rate of positives above some score: a regression discontinuity.

A blocked payment can never be charged back, so a log records it as a negative.
"""

from dataclasses import dataclass

import numpy as np

from fourfold.analysis.study import Study
from fourfold.formulas.calibration import log_odds
from fourfold.formulas.metric import ratio
from fourfold.results.labels import Censoring
from fourfold.tally.counts import Values
from fourfold.tally.ranking import Cells, Ranking
from fourfold.tally.rows import Array
from fourfold.uncertainty.proportions import likelihood_root
from fourfold.uncertainty.quantiles import z_for

_SIGNIFICANCE = 0.002
_LEAST_EXPECTED, _LEAST_EXPECTED_WITH_A_TRICKLE = 10, 25
# Where the scores' own claims vouch for the rise, a flat rate need only make the stop this odd.
_WITH_CLAIMS = 1.8
# A few blocked rows may have been let through, so the rate need only fall to this share.
_STOPS = 0.2
# The rate just below the cut: at least this share of the rate further down, and this many
# standard errors above that of all the rest.
_SUSTAINED, _RISES = 0.65, 3.0
# In a tail, the last positives lie this many times as far apart as the next ones.
_TAPERS = 2.2
# So many positives may be absent by chance, just below the true cut.
_BY_CHANCE = 3
_FEWEST_IN_WINDOW, _MOST_IN_WINDOW = 5, 100
_MOST_CUTS = 3000


@dataclass(frozen=True, eq=False)
class Running:
    """A sum for each class, from the top score down. Cut number k has k ranges above it."""

    negatives: Array
    positives: Array

    @classmethod
    def of(cls, cells: Cells, name: str) -> "Running":
        return cls(*np.pad(cells.sums[name][:, ::-1].cumsum(-1), ((0, 0), (1, 0))))

    def past(self, cuts: Values, positives: Values) -> Values:
        """The cuts that lie so many positives further down."""
        return self.positives.searchsorted(self.positives[cuts] + positives).clip(
            max=len(self.positives) - 1
        )

    def between(self, start: Values, end: Values) -> tuple[Values, Values]:
        """The positives, and all the rows."""
        positives = self.positives[end] - self.positives[start]
        return positives, positives + self.negatives[end] - self.negatives[start]


def censoring(study: Study) -> Censoring | None:
    """The clearest cut just above a positive. It must show in the rows and in their weights."""
    if not study.model.scores:
        return None
    ranking = study.ranking
    positives = ranking.tally["rows"][ranking.positive_entries].sum()
    if positives < 2 * _FEWEST_IN_WINDOW:
        return None
    cells = _top_cells(ranking)
    rows = Running.of(cells, "rows")
    cuts = np.flatnonzero(np.diff(rows.positives))[:_MOST_CUTS]
    cuts = cuts[rows.positives[cuts] <= positives / 2]
    window = int(np.clip(positives // 4, _FEWEST_IN_WINDOW, _MOST_IN_WINDOW))
    near = rows.past(cuts, window)
    above, below = rows.between(0 * cuts, cuts), rows.between(cuts, near)
    expected, evidence = above[1] * ratio(*below), likelihood_root(*below, *above)
    # The first cut, above every positive, is one test; the others are a search.
    needed = np.full(len(cuts), z_for(1 - _SIGNIFICANCE / len(cuts)))
    needed[0] = z_for(1 - _SIGNIFICANCE)
    if study.model.probabilities and evidence[0] >= _WITH_CLAIMS:
        claimed = _expected_by_claims(
            ranking, cells.low[-cuts[0]], cells.low[-near[0]], below[0][0]
        )
        if claimed >= max(expected[0], _LEAST_EXPECTED):
            expected[0], needed[0] = claimed, _WITH_CLAIMS
    found = (expected >= _LEAST_EXPECTED) & (evidence >= needed)
    if not found.any():
        return None
    found &= likelihood_root(*below, *rows.between(near, 0 * near - 1)) >= _RISES
    spans = [
        (0 * cuts, cuts),
        (rows.past(cuts, -window / 4), cuts),
        (cuts, near),
        (near, rows.past(near, 2 * window)),
    ]
    for sums in (rows, Running.of(cells, "weight")):
        beyond, just_beyond, at, further = (ratio(*sums.between(*span)) for span in spans)
        found &= (np.fmax(beyond, just_beyond) <= _STOPS * at) & (at >= _SUSTAINED * further)
    # One or two positives far out are the end of a tail, not a trickle that was let through.
    found &= (above[0] == 0) | (expected >= _LEAST_EXPECTED_WITH_A_TRICKLE)
    best = int(np.where(found, evidence, 0).argmax())
    if not found[best] or _tapers(study, cells, rows, cuts[best], window):
        return None
    cut = float(ranking.short_thresholds([cells.low[-cuts[best]]])[0])
    return Censoring(
        study.model.name, cut, int(above[1][best]), int(above[0][best]), float(expected[best])
    )


def passes_are_labelled(study: Study, stop: Censoring) -> bool:
    """Whether the threshold is at or below the cut, as nearly as the cut can be placed."""
    if study.model.prediction or study.threshold is None:
        return False
    flagged = study.ranking.counts([study.threshold], "rows").flagged[0]
    return bool(stop.expected * (1 - flagged / stop.rows) < _BY_CHANCE)


def _top_cells(ranking: Ranking) -> Cells:
    """A range for the score of each of the top positives, and one for each gap between them."""
    marks = ranking.scores[ranking.positive_entries[-(_MOST_CUTS + 3 * _MOST_IN_WINDOW) :]]
    starts = np.union1d(
        ranking.scores.searchsorted(marks), ranking.scores.searchsorted(marks, "right")
    )
    return ranking.cells(np.union1d(starts[starts < len(ranking.tally)], [0]))


def _expected_by_claims(ranking: Ranking, cut: float, start: float, positives: float) -> float:
    """The sum of the probabilities above the cut, less what those just below it overclaimed."""
    first, middle = ranking.scores.searchsorted([start, cut])
    claims = ranking.scores[first:] * ranking.tally["rows"][first:]
    return float(
        claims[middle - first :].sum()
        * np.fmin(ratio(positives, claims[: middle - first].sum()), 1)
    )


def _tapers(study: Study, cells: Cells, rows: Running, cut: int, window: int) -> bool:
    """Whether the last positives spread out, both among the rows and along the scale of scores.

    That is the tail of their own distribution, where the top scores are mere outliers. A cut
    leaves them as dense as those further down.
    """
    nearest = max(window // 3, _FEWEST_IN_WINDOW)
    marks = np.append(cut, rows.past(cut, np.array([nearest, 4 * nearest])))
    scores = cells.high[::-1][marks - [0, 1, 1]]
    scores = log_odds(scores.clip(1e-12, 1 - 1e-12)) if study.model.probabilities else scores
    positives, between = rows.between(marks[:-1], marks[1:])
    with np.errstate(all="ignore"):
        in_rows, in_scores = (np.divide(*(span / positives)) for span in (between, np.diff(scores)))
    return bool(in_rows > 1 and in_scores > _TAPERS)
