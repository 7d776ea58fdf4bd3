"""A class that stops dead at some score: a regression discontinuity in its rate.

A blocked payment can never be charged back, and one that nobody reviewed is never confirmed, so a
log records them all as one class.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fourfold.analyses.labels.result import Censoring
from fourfold.engine.counts import Values
from fourfold.engine.rows import Array
from fourfold.measures.context import Context
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.logistic import log_odds
from fourfold.stats.proportions import likelihood_root

_SIGNIFICANCE = 0.002
_LEAST_EXPECTED, _LEAST_EXPECTED_IF_DOUBTFUL = 10, 25
# Where the scores' own claims vouch for the rise, a flat rate need only make the stop this odd.
_WITH_CLAIMS = 1.8
# A few blocked rows may have been let through, so the rate need only fall to this share.
_STOPS = 0.3
# The rate just inside the cut: at least this share of the rate further in, and this many standard
# errors above that of all the rest.
_SUSTAINED, _RISES = 0.65, 3.0
# In a tail, the last rows of a class lie this many times as far apart as the next ones.
_TAPERS, _TAPERS_TO_A_TRICKLE = 1.8, 1.3
# It is no tail if even the rate of its last ten rows leaves this many missing, and
# more for each one that remains.
_FLAGRANT, _FLAGRANT_FOR_EACH = 80, 10
# Claims may be off by this factor, and still vouch for a stop.
_CALIBRATED = 0.5
# So many rows of a class may be absent by chance, just inside the true cut.
_BY_CHANCE = 3
_FEWEST_IN_WINDOW, _MOST_IN_WINDOW = 5, 100
_MOST_CUTS = 3000


@dataclass(frozen=True, eq=False)
class Running:
    """A sum for the class in question and for the other, from one end of the scores inward."""

    own: Array
    other: Array

    def past(self, cuts: Values, count: Values) -> Values:
        """The cuts that lie so many rows of the class further in."""
        return self.own.searchsorted(self.own[cuts] + count).clip(max=len(self.own) - 1)

    def between(self, start: Values, end: Values) -> tuple[Values, Values]:
        """The class's sum, and that of both classes."""
        own = self.own[end] - self.own[start]
        return own, own + self.other[end] - self.other[start]


@dataclass(frozen=True, eq=False)
class Tail:
    """One end of the scores, as one class sees it. Cut number k has k ranges beyond it."""

    context: Context
    positive: bool
    top: bool
    starts: Array
    """The first entry of each range, lowest first."""
    outer: Array
    """Each range's score nearest to this end."""
    rows: Running
    weight: Running

    @classmethod
    def of(cls, context: Context, positive: bool, top: bool) -> "Tail":
        """A range for each of the class's outermost scores, and one for each gap between them."""
        ranking, most = context.ranking, _MOST_CUTS + 3 * _MOST_IN_WINDOW
        entries, inward = ranking.positive_entries, slice(None, None, -1 if top else 1)
        if positive:
            marks = ranking.scores[entries[inward][:most]]
        else:
            scores, positives = (
                each[inward][: most + len(entries)]
                for each in (ranking.scores, ranking.tally["positive"])
            )
            marks = scores[~positives][:most]
        starts = np.union1d(
            ranking.scores.searchsorted(marks), ranking.scores.searchsorted(marks, "right")
        )
        starts = np.union1d(starts[starts < len(ranking.tally)], [0])
        cells = ranking.cells(starts)

        def running(name: str) -> Running:
            sums = np.zeros((2, len(starts) + 1))
            np.cumsum(cells.sums[name][:, inward], -1, out=sums[:, 1:])
            return Running(sums[int(positive)], sums[int(not positive)])

        outer = (cells.high if top else cells.low)[inward]
        return cls(context, positive, top, starts, outer, running("rows"), running("weight"))

    @property
    def window(self) -> int:
        """How many rows of the class measure its rate at a cut."""
        return int(np.clip(self.rows.own[-1] // 4, _FEWEST_IN_WINDOW, _MOST_IN_WINDOW))

    @property
    def last(self) -> int:
        """The cut just beyond the outermost row of the class."""
        return int(np.flatnonzero(np.diff(self.rows.own))[0])

    def entry(self, cut: int) -> int:
        """The first entry of the ranking above a cut."""
        ends = np.append(self.starts, len(self.context.ranking.tally))
        return int(ends[-1 - cut if self.top else cut])

    def claimed(self, start: int, end: int) -> float:
        """The rows of the class that the probabilities promise between two cuts."""
        ranking, entries = (
            self.context.ranking,
            slice(*sorted([self.entry(start), self.entry(end)])),
        )
        scores = ranking.scores[entries]
        return float(
            ((scores if self.positive else 1 - scores) * ranking.tally["rows"][entries]).sum()
        )

    def taper(self, cut: int, count: int) -> tuple[float, float]:
        """The spacing of the class's last rows over that of the next: in rows, and in score.

        It is large in the tail of their own distribution, and near 1 at a cut.
        """
        nearest = max(count, _FEWEST_IN_WINDOW)
        marks = np.append(cut, self.rows.past(cut, np.array([nearest, 4 * nearest])))
        scores = self.outer[marks - [0, 1, 1]]
        scores = (
            log_odds(scores.clip(1e-12, 1 - 1e-12)) if self.context.model.probabilities else scores
        )
        own, between = self.rows.between(marks[:-1], marks[1:])
        with np.errstate(all="ignore"):
            in_rows, in_scores = (np.divide(*(span / own)) for span in (between, np.diff(scores)))
        return float(in_rows), float(in_scores)

    def found(self, cut: int, expected: float) -> Censoring:
        ranking, (own, rows) = self.context.ranking, self.rows.between(0, cut)
        score = float(ranking.short_thresholds([ranking.scores[self.entry(cut)]])[0])
        return Censoring(
            self.context.model.name, score, int(rows), int(own), expected, self.positive, self.top
        )


def censoring(context: Context) -> Censoring | None:
    """The first stop that is found, of either class at either end of the scores."""
    if not context.model.scores or not (
        context.ranking.steps.positives and context.ranking.steps.negatives
    ):
        return None
    for top in (True, False):
        tail = Tail.of(context, top, top)
        if tail.rows.own[-1] >= 2 * _FEWEST_IN_WINDOW and (stop := _stop_after_rise(tail)):
            return stop
    ends = (False, True) if context.model.probabilities else ()
    tails = (Tail.of(context, not top, top) for top in ends if _pure(context, top))
    abrupt = list(filter(_ends_abruptly, tails))
    # Classes that each stop at their own end merely overlap in the middle.
    return _stop_against_claims(abrupt[0]) if len(abrupt) == 1 else None


def known_beside(context: Context, stop: Censoring) -> set[str]:
    """NPV, or precision, if the threshold keeps clear of the rows beyond the cut."""
    if context.model.prediction or context.threshold is None:
        return set()
    counts = context.ranking.counts([context.threshold], "rows")
    clear = (counts.flagged if stop.above else counts.passed)[0] / stop.rows
    return (
        {"npv" if stop.above else "precision"}
        if stop.expected * (1 - clear) < _BY_CHANCE
        else set()
    )


def _stop_after_rise(tail: Tail) -> Censoring | None:
    """Where the class should be commonest. It must show in the rows and in their weights."""
    rows, window = tail.rows, tail.window
    cuts = np.flatnonzero(np.diff(rows.own))[:_MOST_CUTS]
    cuts = cuts[(rows.own[cuts] <= rows.own[-1] / 2) & (cuts > 0)]
    # A tie at the very end that holds both classes is an override or a code for "no score".
    cuts = cuts[(rows.own[cuts] == 0) | (2 * _end_tie(tail) < rows.between(0 * cuts, cuts)[1])]
    if not len(cuts):
        return None
    near = rows.past(cuts, window)
    beyond, inside = rows.between(0 * cuts, cuts), rows.between(cuts, near)
    expected, evidence = beyond[1] * ratio(*inside), likelihood_root(*inside, *beyond)
    # A cut with none of the class beyond it is one test; the others are a search.
    clean = beyond[0] == 0
    needed = np.where(clean, z_for(1 - _SIGNIFICANCE), z_for(1 - _SIGNIFICANCE / len(cuts)))
    if tail.context.model.probabilities and clean[0] and evidence[0] >= _WITH_CLAIMS:
        kept = np.fmin(ratio(inside[0][0], tail.claimed(cuts[0], near[0])), 1)
        if (claimed := tail.claimed(0, cuts[0]) * kept) >= max(expected[0], _LEAST_EXPECTED):
            expected[0], needed[0] = claimed, _WITH_CLAIMS
    significant = (expected >= np.where(clean, _LEAST_EXPECTED, _LEAST_EXPECTED_IF_DOUBTFUL)) & (
        evidence >= needed
    )
    if not significant.any():
        return None
    significant &= likelihood_root(*inside, *rows.between(near, 0 * near - 1)) >= _RISES
    spans = [
        (0 * cuts, cuts),
        (rows.past(cuts, -window / 4), cuts),
        (cuts, near),
        (near, rows.past(near, 2 * window)),
    ]
    for sums in (rows, tail.weight):
        outside, just_outside, at, further = (ratio(*sums.between(*span)) for span in spans)
        significant &= (np.fmax(outside, just_outside) <= _STOPS * at) & (
            at >= _SUSTAINED * further
        )
    best = int(np.where(significant, evidence, 0).argmax())
    last = rows.between(cuts[best], rows.past(cuts[best], 2 * _FEWEST_IN_WINDOW))
    flagrant = beyond[1][best] * ratio(*last) >= _FLAGRANT + _FLAGRANT_FOR_EACH * beyond[0][best]
    tapers = [] if flagrant else [tail.taper(cuts[best], window // part) for part in (1, 2, 3)]
    least = _TAPERS if clean[best] else _TAPERS_TO_A_TRICKLE
    if not significant[best] or any(
        in_rows > 1 and in_scores > least for in_rows, in_scores in tapers
    ):
        return None
    return tail.found(cuts[best], float(expected[best]))


def _end_tie(tail: Tail) -> float:
    """The rows that share the outermost score."""
    ranking = tail.context.ranking
    ends = slice(-2, None) if tail.top else slice(2)
    return float(ranking.tally["rows"][ends] @ (ranking.scores[ends] == tail.outer[0]))


def _pure(context: Context, top: bool) -> bool:
    """A glance: whether the outermost entries all belong to the class that is common there."""
    positive = context.ranking.tally["positive"]
    return bool(positive[-1] if top else not positive[0])


def _ends_abruptly(tail: Tail) -> bool:
    return (
        tail.rows.own[-1] >= 4 * _LEAST_EXPECTED
        and tail.claimed(0, tail.last) >= _LEAST_EXPECTED_IF_DOUBTFUL
        and not tail.taper(tail.last, tail.window // 3)[1] > _TAPERS
    )


def _stop_against_claims(tail: Tail) -> Censoring | None:
    """Where the class is rare anyway, only probabilities that hold elsewhere can show a stop."""
    rows, cut = tail.rows, tail.last
    marks = [cut, *rows.past(cut, tail.window * np.array([1, 3])).tolist(), len(rows.own) - 1]
    for start, end in pairwise(marks):
        own, total = rows.between(start, end)
        promised = tail.claimed(start, end)
        seen = np.array([own, total - own])
        due = np.array([promised, total - promised])
        off = np.minimum(seen, due) < _CALIBRATED * np.maximum(seen, due)
        if (off & (np.abs(seen - due) > 2.5 * np.sqrt(due))).any():
            return None
    inside, beyond = rows.between(cut, marks[1]), rows.between(0, cut)
    sharp = likelihood_root(*inside, *beyond) >= z_for(1 - _SIGNIFICANCE)
    rises = any(
        likelihood_root(*rows.between(mark, marks[-1]), *rows.between(cut, mark)) >= _RISES
        for mark in marks[1:3]
    )
    return tail.found(cut, tail.claimed(0, cut)) if sharp and rises else None
