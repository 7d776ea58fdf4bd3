"""Isotonic regression of a binary outcome, by pooling adjacent violators."""

import numpy as np

from fourfold.engine.rows import BLOCK, Array

_MOST_ROUNDS = 24


def pool_violators(negatives: Array, positives: Array) -> Array:
    """Isotonic regression: the points at which to cut so that the share of positives always rises.

    The arguments are running totals, from either end, with no point repeated. The cuts are the
    corners of their convex hull, and include both ends. SciPy's routine takes longer to import
    than this takes on ten million rows.
    """
    kept: Array = np.concatenate(
        [
            start + _thin(negatives[start : start + BLOCK], positives[start : start + BLOCK])
            for start in range(0, len(negatives), BLOCK)
        ]
    )
    kept = kept[_thin(negatives[kept], positives[kept])]
    if _rises(negatives[kept], positives[kept]).all():
        return kept
    # A long rise that one late point undoes would take a round of thinning for each of its points.
    hull: list[tuple[float, float, int]] = []
    for point in zip(negatives[kept].tolist(), positives[kept].tolist(), kept, strict=True):
        while len(hull) > 1:
            (x0, y0, _), (x1, y1, _) = hull[-2:]
            if (y1 - y0) * (point[0] - x1) < (point[1] - y1) * (x1 - x0):
                break
            hull.pop()
        hull.append(point)
    return np.array([point[2] for point in hull])


def _thin(negatives: Array, positives: Array) -> Array:
    """Drop all the points at which the share does not rise, for a bounded number of rounds."""
    kept = np.arange(len(negatives))
    for _ in range(_MOST_ROUNDS):
        corners = np.flatnonzero(_rises(negatives, positives))
        if len(corners) == len(kept):
            break
        kept, negatives, positives = kept[corners], negatives[corners], positives[corners]
    return kept


def _rises(negatives: Array, positives: Array) -> Array:
    across, up = negatives[1:] - negatives[:-1], positives[1:] - positives[:-1]
    rises = np.ones(len(negatives), dtype=bool)
    rises[1:-1] = up[:-1] * across[1:] < up[1:] * across[:-1]
    return rises
