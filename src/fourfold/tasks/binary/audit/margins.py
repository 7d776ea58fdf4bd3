"""Sift tables by their margins: how many rows are positive, and how many are flagged.

Given both, every count metric is a straight line in the number caught, so a claim leaves a run of
tables that needs no search. Where there are too many margins to try, they are tried in bands,
which can keep a table too many but never loses one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.commands.audit.result import Claim
from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Array
from fourfold.tasks.binary.audit.region import Form

CURVED = ("balanced_accuracy", "mcc", "kappa")
"""The count metrics that are no ratio of two sums of counts, but whose line is known."""

MOST_TRIED = 1 << 19
_MOST_BANDS = 1 << 16
_ZOOMS = 6
_SLACK = 1e-14

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Sifted:
    """The bands of margins that are left, each with the least and the most of three counts."""

    positives: Array
    flagged: Array
    caught: Array
    rows: float
    exact: bool
    """Each band is one pair of margins, and every table in it fits the claims."""

    def __bool__(self) -> bool:
        return bool(self.caught.size)

    @property
    def extremes(self) -> Counts:
        """The worst and the best table of each band."""
        positives, flagged, caught = self.positives[::-1], self.flagged[::-1], self.caught
        cells = (
            caught,
            flagged - caught,
            positives - caught,
            self.rows - positives - flagged + caught,
        )
        return Counts(*(np.maximum(cell, 0) for cell in cells))


def sift(
    conditions: Sequence[Form],
    curved: Mapping[str, Claim],
    positives: Span,
    flagged: Span,
    rows: int | None,
) -> Sifted:
    """The tables that fit, by their margins. With no number of rows, all of it is in shares."""
    for _ in range(_ZOOMS):
        sifted = _sift_once(conditions, curved, positives, flagged, rows)
        if sifted.exact or not sifted:
            break
        before = pairs(positives, flagged, rows)
        positives, flagged = (
            (side.min(), side.max()) for side in (sifted.positives, sifted.flagged)
        )
        if pairs(positives, flagged, rows) > 0.7 * before:
            break
    return sifted


def pairs(positives: Span, flagged: Span, rows: int | None) -> float:
    """How many pairs of margins there are to try."""
    return _length(positives, rows) * _length(flagged, rows)


def _length(span: Span, rows: int | None) -> float:
    return float(span[1] - span[0]) * (1 if rows else 1 / _SLACK) + 1


def _sift_once(
    conditions: Sequence[Form],
    curved: Mapping[str, Claim],
    positive_span: Span,
    flagged_span: Span,
    rows: int | None,
) -> Sifted:
    exact = rows is not None and pairs(positive_span, flagged_span, rows) <= MOST_TRIED
    positives, flagged = _grid(
        positive_span, flagged_span, rows, MOST_TRIED if exact else _MOST_BANDS
    )
    total, slack = float(rows or 1), _SLACK * (rows or 1)
    least = np.maximum(positives[0] + flagged[0] - total, 0)
    most = np.minimum(positives[1], flagged[1])
    for form in conditions:
        if form[4] and rows is None:
            continue
        slope, rest = _line(form, positives, flagged, total)
        if slope > 0:
            least = np.maximum(least, -rest / slope)
        else:
            most = (
                np.minimum(most, rest / -slope) if slope else np.where(rest < -slack, -total, most)
            )
    for name, claim in curved.items():
        low, high = _curved(name, claim, positives / total, flagged / total)
        least, most = np.maximum(least, low * total), np.minimum(most, high * total)
    caught = np.stack([np.maximum(least - slack, 0), most + slack])
    if rows:
        caught = np.stack([np.ceil(caught[0]), np.floor(caught[1])])
    kept = caught[0] <= caught[1]
    return Sifted(positives[:, kept], flagged[:, kept], caught[:, kept], total, exact)


def _grid(positives: Span, flagged: Span, rows: int | None, most: int) -> tuple[Array, Array]:
    lengths = _length(positives, rows), _length(flagged, rows)
    down = int(min(lengths[0], max(most**0.5, most // lengths[1])))
    across = int(min(lengths[1], most // down))
    first, second = _bands(positives, down, rows), _bands(flagged, across, rows)
    return np.repeat(first, across, axis=1), np.tile(second, down)


def _bands(span: Span, count: int, rows: int | None) -> Array:
    edges = np.linspace(span[0], span[1] + bool(rows), count + 1)
    edges = edges.round() if rows else edges
    return np.stack([edges[:-1], edges[1:] - bool(rows)])


def _line(form: Form, positives: Array, flagged: Array, total: float) -> tuple[float, Values]:
    """A condition as `slope * caught + rest >= 0`, with `rest` at its most in each band."""
    caught, false_alarms, missed, passes, constant = form
    by_positives, by_flagged = float(missed - passes), float(false_alarms - passes)
    rest = (
        by_positives * positives[int(by_positives > 0)] + by_flagged * flagged[int(by_flagged > 0)]
    )
    return float(caught - false_alarms - missed + passes), rest + float(
        passes * int(total) + constant
    )


def _curved(name: str, claim: Claim, positives: Array, flagged: Array) -> tuple[Array, Array]:
    """The least and most share caught. Each metric is the excess over chance, on its own scale."""
    low, high = claim.low, claim.high
    if name == "kappa":
        corners = np.array([(p + f) / 2 - p * f for p in positives for f in flagged])
        scale = np.stack([corners.min(0), corners.max(0)])
    elif name == "mcc":
        scale = np.sqrt(_variance(positives) * _variance(flagged))
    else:
        low, high, scale = 2 * low - 1, 2 * high - 1, _variance(positives)
    chance = positives * flagged
    return chance[0] + (low * scale).min(0), chance[1] + (high * scale).max(0)


def _variance(shares: Array) -> Array:
    """The least and most of p(1 - p) in each band."""
    middle = np.clip(0.5, *shares)
    return np.stack([(shares * (1 - shares)).min(0), middle * (1 - middle)])
