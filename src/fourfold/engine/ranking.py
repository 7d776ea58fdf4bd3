"""A tally by score and class, and the views of it that ranking metrics and sweeps need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Array
from fourfold.engine.tally import Tally, ones, run_starts


@dataclass(frozen=True, eq=False)
class Steps:
    """One entry for each score that a positive has, lowest first, along the last axis.

    ROC-AUC and average precision change only there, so the negatives between need no entries.
    """

    gained: Values
    """Positives with this score."""
    tied: Values
    """Negatives with this score."""
    caught: Values
    """Positives with this score or more."""
    false_alarms: Values
    positives: Values
    negatives: Values
    one_each: bool = False
    """Every step gains exactly 1, which allows shortcuts."""
    untied: bool = False
    """No negative shares a positive's score."""

    @classmethod
    def from_cells(cls, negatives: Array, positives: Array) -> "Steps":
        """From the weight of each class in ascending bins, each taken as one score."""
        caught, false_alarms = from_top(positives), from_top(negatives)
        return cls(positives, negatives, caught, false_alarms, caught[..., 0], false_alarms[..., 0])


@dataclass(frozen=True, eq=False)
class Cells:
    """Ascending ranges of scores. Each sum has two rows: the negatives', then the positives'."""

    low: Array
    """The lowest score in each range, so the threshold that flags it and all above."""
    high: Array
    sums: Mapping[str, Array]

    @cached_property
    def totals(self) -> Array:
        """The weight of each class, as a column."""
        totals: Array = self.sums["weight"].sum(-1, keepdims=True)
        return totals

    @cached_property
    def flagged(self) -> Array:
        """The weight of each class in each range and above it."""
        return from_top(self.sums["weight"])

    @cached_property
    def effective_rows(self) -> Array:
        """Kish's effective sample size of each class; NaN for one without rows."""
        with np.errstate(invalid="ignore"):
            rows: Array = self.totals[:, 0] ** 2 / self.sums["squares"].sum(-1)
        return rows

    def counts(self, name: str = "weight") -> Counts:
        """The four counts when each range and those above it are flagged, then when none is."""
        nothing = np.zeros((2, 1))
        padded = np.concatenate([nothing, self.sums[name], nothing], axis=1)
        flagged, passed = from_top(padded)[:, 1:], np.cumsum(padded, axis=-1)[:, :-1]
        return Counts(flagged[1], flagged[0], passed[1], passed[0])


@dataclass(frozen=True, eq=False)
class Ranking:
    """A tally keyed by `score`, then `positive`."""

    tally: Tally
    is_float32: bool = False
    """The scores came as float32, so thresholds are compared in that precision."""
    exact: bool = True
    """False when each score stands for a narrow range, of which it is the lowest."""
    _classed: dict[int, tuple[Array, Array]] = field(default_factory=dict, repr=False)

    @property
    def scores(self) -> Array:
        return self.tally.keys["score"]

    @cached_property
    def positive_entries(self) -> Array:
        return np.flatnonzero(self.tally.keys["positive"])

    @cached_property
    def steps(self) -> Steps:
        at, weight = self.positive_entries, self.tally.sums["weight"]
        if one_each := "weight" in self.tally.ones:
            gained, caught = ones(len(at)), np.arange(len(at), 0, -1, dtype=float)
            false_alarms = np.subtract(len(weight), at, dtype=float)
            false_alarms -= caught
            positives, negatives = float(len(at)), float(len(weight) - len(at))
        else:
            gained = weight[at]
            caught = from_top(gained).astype(float, copy=False)
            above = from_top(self._by_class(weight)[0])
            false_alarms = above[at].astype(float, copy=False)
            positives, negatives = float(caught[:1].sum()), float(above[:1].sum())
        # A score has at most two entries: the negatives', then the positives'.
        ties = np.flatnonzero(self.scores[1:] == self.scores[:-1])
        tied = np.broadcast_to(0.0, len(at))
        if len(ties):
            tied = np.zeros(len(at))
            tied[np.searchsorted(at, ties)] = weight[ties]
            false_alarms += tied
        return Steps(
            gained, tied, caught, false_alarms, positives, negatives, one_each, not len(ties)
        )

    def _by_class(self, values: Array) -> tuple[Array, Array]:
        """A sum with the positives' entries zeroed, and with the negatives'. Each is made once."""
        if id(values) not in self._classed:
            positives = values * self.tally.keys["positive"]
            self._classed[id(values)] = values - positives, positives
        return self._classed[id(values)]

    def first_flagged(self, thresholds: Sequence[float] | Array) -> Array:
        """For each threshold, the first entry whose score is at least that."""
        return np.searchsorted(self.scores, in_precision(thresholds, self.is_float32))

    def cells(self, starts: Array, only: str | None = None) -> Cells:
        """Merge the entries into ranges, which begin at these distinct ascending entries."""
        ends = np.append(starts[1:], len(self.tally))
        merged: dict[int, Array] = {}
        wanted = {only: self.tally.sums[only]} if only else self.tally.sums
        for name, values in wanted.items():
            if id(values) in merged:  # without weights, three of the sums are one array
                continue
            if name in self.tally.ones:
                positives = np.diff(
                    np.searchsorted(self.positive_entries, np.append(starts, ends[-1]))
                )
                both = [ends - starts - positives, positives]
            else:
                both = [np.add.reduceat(side, starts) for side in self._by_class(values)]
            merged[id(values)] = np.array(both, dtype=float)
        sums = {name: merged[id(values)] for name, values in wanted.items()}
        return Cells(self.scores[starts], self.scores[ends - 1], sums)

    def every_score(self) -> Cells:
        """The exact sweep: one range for each distinct score."""
        return self.cells(run_starts(len(self.tally), self.scores))

    def coarse_starts(self, most: int) -> Array:
        """The starts of about `most` ranges, which resolve both classes and both tails.

        Where the positives are few enough, each of their scores gets a range of its own, which
        leaves ROC-AUC and average precision unchanged.
        """
        if len(self.tally) <= most:
            return run_starts(len(self.tally), self.scores)
        marks = self.scores[self.positive_entries[_spread(len(self.positive_entries), most // 3)]]
        others = self.scores[_spread(len(self.tally), most // 3)]
        starts = [np.searchsorted(self.scores, np.append(marks, others))]
        starts.append(np.searchsorted(self.scores, marks, side="right"))
        distinct = np.unique(np.concatenate(starts))
        return distinct[distinct < len(self.tally)]

    def coarse(self, most: int) -> Cells:
        return self.cells(self.coarse_starts(most))

    def counts(self, thresholds: Sequence[float] | Array, name: str = "weight") -> Counts:
        """One sum in each of the four outcomes, at each threshold."""
        first = self.first_flagged(thresholds)
        starts = np.unique(np.append(first[first < len(self.tally)], 0))
        counts = self.cells(starts, only=name).counts(name)
        return counts.map(lambda count: count[np.searchsorted(starts, first)])

    def short_thresholds(self, scores: Sequence[float] | Array) -> Array:
        """For each score, a short decimal that flags the same rows, for people to type."""
        scores = np.asarray(scores, dtype=float)
        if not self.exact:  # rows may lie anywhere below a cell's lowest score
            return scores
        entries = self.first_flagged(scores)
        upper = np.where(entries < len(self.tally), self.scores.take(entries, mode="clip"), np.inf)
        with np.errstate(all="ignore"):
            lower = np.where(entries > 0, self.scores[entries - 1], -np.inf)
            # Two digits at least, so that the threshold stays near the score it stands for.
            places = np.arange(1, 15)[:, None] - np.floor(np.log10(np.abs(scores)))
            up, down = 10.0 ** places.clip(0), 10.0 ** (-places).clip(0)
            nearest = np.round(scores * up / down)
            tries = np.stack([nearest, nearest - 1], axis=1) * down[:, None] / up[:, None]
        tries = np.vstack([tries.reshape(28, len(scores)), scores])
        compared = in_precision(tries, self.is_float32)
        works = (lower < compared) & (compared <= upper)
        works[-1] = True
        shortest: Array = tries[works.argmax(axis=0), np.arange(len(scores))]
        return shortest

    def from_the_top(self, amounts: Sequence[float] | Array, name: str = "rows") -> Array:
        """The score at which a sum, taken from the highest score down, reaches each amount."""
        counts = self.tally.sums[name]
        if name in self.tally.ones:
            above = np.ceil(amounts).astype(np.intp) - 1
        else:
            above = np.searchsorted(np.cumsum(counts[::-1]), amounts)
        scores: Array = self.scores[::-1][above.clip(0, len(counts) - 1)]
        return scores


def in_precision(thresholds: Sequence[float] | Array, is_float32: bool) -> Array:
    """Thresholds as they compare with the scores: a float32 score of 0.7 meets 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, dtype=np.float32 if is_float32 else float).astype(float)


def from_top(values: Array) -> Array:
    """Each entry plus all that follow it."""
    return values[..., ::-1].cumsum(-1)[..., ::-1]


def _spread(length: int, most: int) -> Array:
    """About `most` indexes: evenly spaced, and ever closer toward both ends."""
    if length <= most:
        return np.arange(length)
    tail = np.geomspace(1, length / 2, max(most // 4, 1)).astype(np.intp) - 1
    even = np.linspace(0, length - 1, max(most // 2, 1)).astype(np.intp)
    return np.concatenate([tail, even, length - 1 - tail])


def quantiles(ranking: Ranking, shares: Array | list[float]) -> Array:
    """Weighted quantiles of the scores; halfway between two where a share falls exactly there."""
    weight = ranking.tally.sums["weight"]
    last = len(weight) - 1
    if "weight" in ranking.tally.ones:
        wanted = np.asarray(shares) * len(weight)
        below, above = np.ceil(wanted).astype(np.intp) - 1, np.floor(wanted).astype(np.intp)
    else:
        running = np.cumsum(weight)
        wanted = np.asarray(shares) * running[-1]
        slack = 1e-13 * running[-1]
        below = np.searchsorted(running, wanted - slack)
        above = np.searchsorted(running, wanted + slack, side="right")
    lower, upper = ranking.scores[below.clip(0, last)], ranking.scores[above.clip(0, last)]
    middle: Array = np.where(lower == upper, lower, lower / 2 + upper / 2)
    return middle
