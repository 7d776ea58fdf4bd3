"""A level shift in series of time blocks, told apart from autocorrelation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from fourfold.engine.rows import Array
from fourfold.stats.arithmetic import ratio
from fourfold.stats.constants import (
    SHIFT_CLEAR,
    SHIFT_CLEAR_FOR_ONE_BLOCK,
    SHIFT_FREAKS,
    SHIFT_LIKELY,
    SHIFT_MATERIAL,
    STEADY_DESIGN_EFFECT,
)

# A block this far toward the other level counts as wholly at it.
_WHOLLY = 0.85
_FEWEST_STEADY_BLOCKS = 5
_PARAMETERS = 4


@dataclass(frozen=True, eq=False)
class LevelShift:
    """Blocks `first` to `last` lie at another level. The one on each side may do so in part."""

    first: int
    last: int
    steady: Array
    """Which blocks it does not touch."""
    changes: tuple[int, ...]
    """The blocks whose start is nearest to a change of level: one for a step, two for a burst."""
    evidence: float
    """Twice the log likelihood ratio of two levels with white noise, against AR(1)."""
    explained: float
    """The sum of squares between the levels."""
    amid_dependence: bool = False
    """The other blocks vary more than independent rows would make them."""


def level_shifts(series: Array, independent: Callable[[], Sequence[Array]]) -> list[LevelShift]:
    """The steps and short bursts among some series of the same blocks, one series a row.

    `independent` gives the same series over hash buckets of rows. That takes a scan, so it is
    asked for only when there is a shift to confirm.
    """
    fitted = [(place, _best_shift(one)) for place, one in enumerate(series)]
    likely = [(place, shift) for place, shift in fitted if shift and shift.evidence >= SHIFT_LIKELY]
    if not likely:
        return []
    squares = [one**2 for one in independent()]
    expected, steady, clear = np.array([one.sum() for one in squares]), [], []
    for place, shift in likely:
        if shift.explained < max(
            SHIFT_MATERIAL * expected[place], SHIFT_FREAKS * squares[place].max()
        ):
            continue
        rest = series[:, shift.steady].var(1, ddof=1) * (series.shape[1] - 1)
        if not (ratio(rest, expected) > STEADY_DESIGN_EFFECT).any():
            steady.append(shift)
        if shift.evidence >= (
            SHIFT_CLEAR_FOR_ONE_BLOCK if shift.first == shift.last else SHIFT_CLEAR
        ):
            clear.append(replace(shift, amid_dependence=True))
    # A rare event bunches under memory too, but then shows in its own series alone.
    return steady or (clear if len(clear) >= min(2, len(series)) else [])


def _best_shift(series: Array) -> LevelShift | None:
    """The step or burst that fits best by least squares; None for a flat or undefined series."""
    series = series - series.mean()
    total = float(series @ series)
    inside, beside = _spans(len(series))
    if not (0 < total < np.inf and len(inside)):
        return None
    outside = ~inside & ~beside
    levels = [(side @ series / side.sum(1))[:, None] for side in (inside, outside)]
    between = np.clip(series, np.minimum(*levels), np.maximum(*levels))
    fitted = np.where(beside, between, np.where(inside, *levels))
    left = np.maximum(((series - fitted) ** 2).sum(1), 1e-12 * total)
    best = int(left.argmin())
    evidence = (len(series) - _PARAMETERS) * np.log(_ar1_misfit(series) / left[best])
    toward = ratio(fitted[best] - levels[1][best], levels[0][best] - levels[1][best])
    first, last = np.flatnonzero(inside[best] | (toward >= _WHOLLY))[[0, -1]].tolist()
    changes = tuple((np.flatnonzero(np.diff(toward > 0.5)) + 1).tolist())
    return LevelShift(first, last, outside[best], changes, float(evidence), total - left[best])


@cache
def _spans(blocks: int) -> tuple[Array, Array]:
    """Each span of at most half the blocks: its blocks, and the two beside it."""
    spans = np.column_stack(np.triu_indices(blocks))
    first, last, place = spans[:, :1], spans[:, 1:], np.arange(blocks)
    inside, beside = (first <= place) & (place <= last), (place == first - 1) | (place == last + 1)
    kept = (2 * inside.sum(1) <= blocks) & ((~inside & ~beside).sum(1) >= _FEWEST_STEADY_BLOCKS)
    return inside[kept], beside[kept]


def _ar1_misfit(series: Array) -> float:
    """The sum of squares that white noise would need to be as likely as the best AR(1)."""
    carried = np.linspace(0, 0.98, 50)
    shocks = series[1:] - carried[:, None] * series[:-1]
    fresh = 1 - carried**2
    return float((((shocks**2).sum(1) + fresh * series[0] ** 2) / fresh ** (1 / len(series))).min())
