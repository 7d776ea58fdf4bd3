"""Ways to look at part of an array."""

import numpy as np

from fourfold.tally.rows import Array

BLOCK = 1 << 15
"""Rows worked on at a time, so that temporary arrays stay in the cache."""

# Until glibc has seen a large array freed, it hands each block's temporaries back to the system
# and faults them in again for the next block. This one is never touched, so it costs nothing.
np.empty(1 << 23, dtype=np.uint8)


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def sample_of(values: Array, count: int) -> Array:
    """About `count` evenly spaced rows. The step is odd, as rows often alternate."""
    return values[:: len(values) // count | 1]
