"""Ways to look at part of an array."""

from fourfold.tally.rows import Array

BLOCK = 1 << 15
"""Rows worked on at a time, so that temporary arrays stay in the cache."""


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def sample_of(values: Array, count: int) -> Array:
    """About `count` evenly spaced rows. The step is odd, as rows often alternate."""
    return values[:: len(values) // count | 1]
