"""True against predicted class codes, counted."""

import numpy as np

from fourfold.engine.counts import ClassCounts
from fourfold.engine.rows import BLOCK, Array, blocks


def confusion(truth: Array, prediction: Array, classes: int, weight: Array | None) -> Array:
    """Rows are truth. Codes are unsigned; the table holds integers unless there are weights."""
    if classes == 2 and weight is None:
        positives, flagged = np.count_nonzero(truth), np.count_nonzero(prediction)
        caught = np.count_nonzero(truth & prediction)
        passes = len(truth) - positives - flagged + caught
        return np.array([[passes, flagged - caught], [positives - caught, caught]], dtype=np.int64)
    return _cross(truth, prediction, (classes, classes), weight)


def class_counts(truth: Array, prediction: Array, classes: int, weight: Array | None) -> Array:
    """Three rows: each class's right answers, its support and its predictions."""
    if classes * classes <= min(max(len(truth) // 8, 1 << 12), 1 << 16):  # the table fits the cache
        table = confusion(truth, prediction, classes, weight)
        return np.array([table.diagonal(), np.add.reduce(table, 1), np.add.reduce(table, 0)])
    right = (truth == prediction).view(np.uint8)
    missed, caught = _cross(right, truth, (2, classes), weight)
    false_alarms = _cross(right, prediction, (2, classes), weight)[0]
    return np.array([caught, caught + missed, caught + false_alarms])


def against_the_rest(margins: Array) -> ClassCounts:
    """From `class_counts`. As floats, since products of counts overflow integers."""
    return ClassCounts.from_classes(*margins.astype(float, copy=False))


def _cross(first: Array, second: Array, shape: tuple[int, int], weight: Array | None) -> Array:
    size = shape[0] * shape[1]
    narrow = np.uint8 if size < 1 << 8 else np.uint16 if size < 1 << 16 else np.intp

    def count(block: slice) -> Array:
        cells = np.multiply(first[block], shape[1], dtype=narrow)
        cells += second[block]
        return np.bincount(cells, None if weight is None else weight[block], size)

    head, *rest = blocks(len(first), max(BLOCK, 4 * size))
    table = count(head)
    for block in rest:
        table += count(block)
    return table.reshape(shape)
