"""Cut numbers into bands that people can read."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fourfold.engine.plan import planned
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Expr, column
from fourfold.engine.source import Source
from fourfold.engine.units import Key, distribution, even_edges
from fourfold.measures.context import Context
from fourfold.measures.result import Label
from fourfold.prepare.features import EMPTY
from fourfold.prepare.sample import Feature

_BANDS = 12


@dataclass(frozen=True)
class Groups(Key):
    """A key whose codes have names."""

    labels: tuple[Label, ...] = ()


def groups_of(source: Source, feature: Feature) -> Groups:
    values = column(feature.column)
    if feature.labels is None:
        return planned(source).once(feature, lambda: bands(values, distribution(source, values)))
    return Groups(values, len(feature.labels), feature.labels)


def bands(values: Expr, ranking: Ranking, parts: int = 5) -> Groups:
    """About equal parts, with round edges. Minus infinity stands for an empty cell."""
    empty = int(ranking.scores[0] == -np.inf)
    present = Ranking(ranking.tally.take(slice(empty, None)))
    edges = _rounded(even_edges(present, parts).tolist(), present) if len(present.tally) else []
    texts = [f"{edge:,.15g}" for edge in edges]
    inner = [f"{low} to under {high}" for low, high in pairwise(texts)]
    labels = [f"under {texts[0]}", *inner, f"{texts[-1]} and up"] if edges else ["all values"]
    if empty:
        edges, labels = [-np.finfo(float).max, *edges], [EMPTY, *labels]
    return Groups(lambda rows: rows.bin(values(rows), edges), len(labels), tuple(labels))


def _rounded(edges: list[float], ranking: Ranking) -> list[float]:
    """Each edge moves by at most a fifth of the way to its nearer neighbour."""
    fence = [float(ranking.scores[0]), *edges, float(ranking.scores[-1])]
    rounded = set()
    for before, edge, after in zip(fence, edges, fence[2:], strict=False):
        room = min(edge - before, after - edge or math.inf) / 5
        if 0 < room < math.inf:
            edge = round(edge, -math.floor(math.log10(2 * room)))
        rounded.add(edge + 0.0)
    return sorted(edge for edge in rounded if math.isfinite(edge))


def score_bands(context: Context) -> Key:
    """Cut at quantiles of the positives and of all rows; for labels alone, passed and flagged."""
    if not context.model.scores:
        return Key(column(str(context.model.prediction)), 2)
    ranking, shares = context.ranking, np.arange(1, _BANDS) / _BANDS
    entries = ranking.positive_entries
    marks = [ranking.from_the_top(shares * context.sample.rows)]
    if len(entries):
        marks.append(ranking.scores[entries[(shares * len(entries)).astype(int)]])
    edges, score = np.unique(np.concatenate(marks)), context.scores.values
    return Key(lambda rows: rows.bin(score(rows), edges), len(edges) + 1)
