"""Sums of row expressions over whole arrays, with none of the bookkeeping of a grouped tally."""

from collections.abc import Callable, Mapping

import numpy as np

from fourfold.engine.rows import Array, ArrayRows, Rows, blocks

Terms = Callable[[Rows], Mapping[str, Array]]
"""Several expressions at once, so that they can share their steps."""


def totals(terms: Terms, columns: Mapping[str, Array], weight: Array | None) -> dict[str, float]:
    """The weighted sum of each term, and the total `weight`. A NaN in any row shows in its sum."""
    length = len(next(iter(columns.values())))
    sums = {"weight": float(length) if weight is None else 0.0}
    with np.errstate(all="ignore"):
        for block in blocks(length):
            part = None if weight is None else weight[block]
            if part is not None:
                sums["weight"] += float(np.add.reduce(part))
            for name, values in terms(ArrayRows(columns.__getitem__, block)).items():
                sums[name] = sums.get(name, 0.0) + _total(values, part)
    return sums


def _total(values: Array, weight: Array | None) -> float:
    if weight is not None:
        # Not `dot`: waking BLAS's threads costs more than a block takes.
        return float(np.einsum("i,i->", values.astype(float, copy=False), weight))
    return float(np.count_nonzero(values) if values.dtype.kind == "b" else np.add.reduce(values))
