"""Sort scores together with their labels, without an argsort.

NumPy's plain sort is vectorised and about seven times as fast as its argsort. So each score
becomes an integer that orders like it, with the label in the lowest bit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fourfold.engine.rows import Array
from fourfold.engine.tally import Tally, row_sums


@dataclass(frozen=True, eq=False)
class Packed:
    keys: Array
    """Ordered as (score, label)."""
    unpack: Callable[[Array], Array]
    """From ascending keys, shifted right by one, back to scores. May overwrite its argument."""


def pack(scores: Array, labels: Array) -> Packed:
    """Scores are floats without NaN; labels are booleans."""
    bits = scores.view(f"u{scores.itemsize}")
    if not len(bits) or not bits.max() >> (8 * scores.itemsize - 1):
        # With no sign bit set, floats already order as their bits do, and the top bit is free.
        keys, unpack = bits << 1, lambda halves: halves.view(scores.dtype)
    else:
        keys, unpack = _signed_keys(scores)
    keys |= labels.view(np.uint8)
    return Packed(keys, unpack)


def _signed_keys(scores: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Scaling by a power of two into (-1, 1) is exact, and frees the exponent's top bit."""
    largest = max(-scores.min(), scores.max())
    exponent = max(int(np.frexp(largest)[1]), 0)
    try:
        with np.errstate(all="raise"):
            scaled = scores * scores.dtype.type(2.0**-exponent + (largest - largest))
    except FloatingPointError:  # an infinity, or a range too wide to scale without loss
        distinct, places = np.unique(scores + 0.0, return_inverse=True)
        return places << 1, lambda halves: distinct[halves]
    keys = scaled.view(f"i{scores.itemsize}")
    signs = -np.signbit(scaled).view(np.int8)
    keys <<= 1
    keys ^= signs  # with the next line: negate where negative, so that -0.0 meets 0.0
    keys -= signs

    def unpack(halves: Array) -> Array:
        negative = int(np.searchsorted(halves, halves.dtype.type(0)))
        halves[:negative] *= -1
        values = halves.view(scores.dtype)
        values[:negative] *= -1
        return np.ldexp(values, exponent, out=values)

    return keys, unpack


def tally_scores(scores: Array, labels: Array) -> Tally:
    """Unweighted rows, tallied by `score` and `positive`."""
    packed = pack(scores, labels)
    keys = packed.keys
    keys.sort()
    ends = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=ends[:-1])
    last = None if ends.all() else np.flatnonzero(ends)
    halves, positive = split_keys(keys if last is None else keys[last])
    entries = {"score": packed.unpack(halves), "positive": positive}
    if last is None:
        return Tally.of_rows(len(keys), entries)
    return Tally(entries, row_sums(np.diff(last, prepend=-1)))


def split_keys(keys: Array) -> tuple[Array, Array]:
    """Packed keys as their score part, in place, and their label."""
    positive = keys.astype(np.uint8)
    positive &= 1
    keys >>= 1
    return keys, positive.view(bool)
