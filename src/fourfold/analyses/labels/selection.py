"""Verification bias: whether a row's chance of a label depends on the model's output."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from fourfold.analyses.labels.result import Selection
from fourfold.engine.grid import Scores, rank
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.source import Source
from fourfold.engine.units import CLUSTERS, Key, even_edges, totals
from fourfold.measures.context import Context
from fourfold.render import wording
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.proportions import likelihood_root

_SIGNIFICANCE = 0.002
# One share must be a fifth below the other, and short by some rows, and by some for each positive.
_MATERIAL = 0.8
_FEWEST_LACKING = 5
_LACKING_PER_POSITIVE = 0.02
_SHARES = np.array([0, 0.001, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.99, 0.999])
_PERIODS = 24
# With this many trials for each row, a binomial count is a Poisson one.
_POISSON_LIMIT = 1000
_MOST_ANSWERS = 30
_SIDES = {"precision": 0, "npv": 1}


@dataclass(frozen=True, eq=False)
class Coverage:
    """Rows with a label and without, by cell: the model's answer, then band of scores."""

    context: Context
    answers: Sequence[str]
    """The rows with each answer, in words."""
    edges: Array
    cell: Key
    unlabelled: int
    rows: Array
    labelled: Array
    """Standardised over periods, since the newest rows often have no label yet."""
    sums: Mapping[str, Array]
    """Of the labelled rows, by cell."""

    @classmethod
    def of(cls, context: Context) -> "Coverage | None":
        """None where every row has a label."""
        blank = context.sample.unlabelled
        if blank is None or not (count := int(blank.reduce({}).total("rows"))):
            return None
        (answer, answers), (values, edges) = _answers(context), _bands(context, blank)
        bands = len(edges) + 1
        cell = Key(
            lambda rows: answer.code(rows) * bands + rows.bin(values(rows), edges),
            answer.size * bands,
        )
        period = _periods(context, blank)
        sums = totals(context.source, period=period, cell=cell)
        labelled = sums["rows"]
        rows = labelled + totals(blank, period=period, cell=cell)["rows"]
        rows *= labelled.any(-1, keepdims=True)
        expected = np.nan_to_num(ratio(labelled.sum(-1), rows.sum(-1))) @ rows
        shares = np.nan_to_num(ratio(labelled.sum(0), expected)) * labelled.sum() / rows.sum()
        by_cell = {name: each.sum(0) for name, each in sums.items()}
        return cls(
            context,
            answers,
            edges,
            cell,
            count,
            rows.sum(0),
            shares.clip(0, 1) * rows.sum(0),
            by_cell,
        )

    @cached_property
    def _class_sizes(self) -> Array:
        truth = Key(column("truth"), len(self.context.sample.classes))
        return totals(self.context.source, truth=truth)["rows"]

    def selection(self, side: int | None = None) -> Selection | None:
        """The clearest contrast that matters: among all rows, or the passed or the flagged ones."""
        words, sets = zip(*self._contrasts(), strict=True)
        members = np.array(sets, dtype=float)  # by contrast, set, side and band
        if side is not None:
            members[:, :, 1 - side] = 0
        members = members.reshape(len(words), 2, -1)
        critical = z_for(1 - _SIGNIFICANCE / len(words))
        labelled, rows = (members @ self.labelled).T, (members @ self.rows).T
        shares = np.nan_to_num(ratio(labelled, rows))
        evidence = np.abs(likelihood_root(labelled[0], rows[0], labelled[1], rows[1]))
        sparse = shares.argmin(0)
        lacking = np.ptp(shares, axis=0) * np.choose(sparse, rows)
        fewest = max(_FEWEST_LACKING, _LACKING_PER_POSITIVE * self._class_sizes.min())
        significant = (
            (shares.min(0) <= _MATERIAL * shares.max(0))
            & (lacking >= fewest)
            & (evidence >= critical)
        )
        if significant.any() and self.context.source.weighted:
            significant &= self._survives_weighting(members, critical)
        if significant.any() and self.context.sample.clustered:
            significant[significant] = self._survives_clustering(members[significant])
        if not significant.any():
            return None
        best = int(np.where(significant, evidence, 0).argmax())
        low = int(sparse[best])
        seen = ratio(members[best] @ self.sums["rows"], rows[:, best])
        named = words[best][low], words[best][1 - low]
        return Selection(
            self.context.model.name,
            *named,
            int(rows[low, best]),
            float(seen[low]),
            float(seen[1 - low]),
        )

    def unbiased_metrics(self) -> set[str]:
        """Precision needs only the flagged rows labelled at random; NPV, the passed ones."""
        if not self._class_sizes.all():  # a blank may then stand for the other class
            return {"flag_rate"}
        return {"flag_rate"} | {name for name, side in _SIDES.items() if not self.selection(side)}

    def _contrasts(self) -> Iterator[tuple[tuple[str, str], tuple[Array, Array]]]:
        """Each answer and each range of scores against the rest, and tail against tail."""
        bands = len(self.edges) + 1
        answer, band = np.indices((len(self.answers), bands))
        for code, named in enumerate(self.answers):
            yield (named, "other rows"), (answer == code, answer != code)
        ends = ["", *map(wording.threshold, self.edges)]
        for start in range(1, bands):
            upper = f"rows that score {ends[start]} or more", band >= start
            for end in range(1, start + 1):
                yield (upper[0], f"rows that score under {ends[end]}"), (upper[1], band < end)
        for start, end in combinations(range(1, bands), 2):
            inside = (band >= start) & (band < end)
            between = f"rows that score from {ends[start]} to {ends[end]}"
            yield (between, "other rows"), (inside, ~inside)

    def _survives_weighting(self, members: Array, critical: float) -> Array:
        """Weights of 1 / chance restore each band to its size, and so correct the bias."""
        weight, squares = (self.sums[name] for name in ("weight", "squares"))
        heaviest = np.nanmax(ratio(squares, weight))
        events, rows = (members @ weight).T / heaviest, (members @ self.rows).T
        rates = np.nan_to_num(ratio(events, rows))
        trials = rows * _POISSON_LIMIT
        evidence = np.abs(likelihood_root(events[0], trials[0], events[1], trials[1]))
        survives: Array = (rates.min(0) <= _MATERIAL * rates.max(0)) & (evidence >= critical)
        return survives

    def _survives_clustering(self, members: Array) -> Array:
        """Whole clusters may lack a label by chance, so the gap must hold across them too."""
        assert self.context.sample.unlabelled is not None
        labelled, blank = (
            members @ totals(source, cell=self.cell, unit=CLUSTERS.at_most(512))["rows"]
            for source in (self.context.source, self.context.sample.unlabelled)
        )
        rows = labelled + blank
        sizes = rows.sum(-1, keepdims=True)
        shares = labelled.sum(-1, keepdims=True) / sizes
        # Residuals from the common share, so that a set within one cluster proves nothing.
        common = labelled.sum((1, 2), keepdims=True) / sizes.sum(1, keepdims=True)
        influence = np.diff((labelled - common * rows) / sizes, axis=1)[:, 0]
        gap = np.abs(np.diff(shares[..., 0]))[:, 0]
        survives: Array = gap >= z_for(1 - _SIGNIFICANCE) * np.sqrt((influence**2).sum(-1))
        return survives


def _answers(context: Context) -> tuple[Key, list[str]]:
    """Flagged or passed; or the predicted class, with those past the first few taken as one."""
    if context.sample.boolean_truth:
        flagged = context.flagged or (lambda rows: rows["truth"] & False)
        return Key(lambda rows: rows.floor(rows.number(~flagged(rows))), 2), [
            "flagged rows",
            "passed rows",
        ]
    named = [f"rows predicted as {label!r}" for label in context.sample.classes[:_MOST_ANSWERS]]
    code = column(str(context.model.prediction))
    answer = Key(lambda rows: rows.floor(rows.clip(code(rows), 0, len(named))), len(named) + 1)
    return answer, [*named, "rows with another answer"]


def _bands(context: Context, blank: Source) -> tuple[Expr, Array]:
    """A score, cut at quantiles of both kinds of row: in the tails, and where each kind begins."""
    model = context.model
    if context.sample.boolean_truth and model.scores:
        scores, labelled = context.scores, context.ranking
    elif model.confidence:
        scores = Scores(column(model.confidence))
        labelled = rank(context.source, scores, None)
    else:
        return column(str(model.prediction)), np.empty(0)

    def marks(ranking: Ranking) -> Array:
        cuts = ranking.from_the_top((1 - _SHARES) * ranking.tally.total("rows"))
        return ranking.short_thresholds(cuts)

    edges = [marks(labelled)[1:], marks(rank(blank, scores, None))]
    edges.append(np.array([] if context.threshold is None else [context.threshold]))
    distinct = np.unique(np.concatenate(edges))
    return scores.values, distinct[np.isfinite(distinct)]


def _periods(context: Context, blank: Source) -> Key | None:
    """Rows before the first label and after the last one fall in periods that hold no label."""
    if not context.sample.timed:
        return None
    if blank.reduce({"timeless": lambda rows: rows["time"] == -np.inf})["timeless"].any():
        return None
    times = context.times.scores
    ends = [times[0], np.nextafter(times[-1], np.inf)]
    edges = np.union1d(even_edges(context.times, _PERIODS), ends)
    return Key(lambda rows: rows.bin(rows["time"], edges), len(edges) + 1)
