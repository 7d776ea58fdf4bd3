"""Copies of a row on both sides of a fold, as oversampling before cross-validation leaves them."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.inputs.folding import Split
from fourfold.results.hygiene import Repeats
from fourfold.tally.rows import Array

_LEAST_SHARE = 0.05
_FEWEST_DISTINCT = 30
_NEARLY_ALL = 0.9


def copies_across(X: Any, truth: Array, splits: Sequence[Split]) -> Repeats | None:
    """The test rows that have a copy among their fold's training rows, if they are many."""
    codes = _copy_codes(X, truth)
    if codes is None:
        return None
    seen = np.zeros(len(truth), dtype=bool)
    for split in splits:
        seen[split.test] |= np.isin(codes[split.test], codes[split.training])
    rows = int(seen.sum())
    enough = rows >= _LEAST_SHARE * len(truth)
    return Repeats("X", len(np.unique(codes[seen])), rows) if enough else None


def _copy_codes(X: Any, truth: Array) -> Array | None:
    """A code for each distinct row. None where rows could be equal by chance or by design: that
    is ruled out by two continuous columns, and by equal rows having an equal truth."""
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        X = frame.select(nw.selectors.numeric()).to_numpy()
    if not (isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] > 1 and X.dtype.kind == "f"):
        return None
    # A column with no repeats rules copies out, with no need to read the others.
    if max(len(np.unique(column)) for column in X.T[:3]) > (1 - _LEAST_SHARE / 2) * len(X):
        return None
    hashes = pl.from_numpy(X.astype(float, copy=False), orient="row").hash_rows().to_numpy()
    _, first, codes = np.unique(hashes, return_index=True, return_inverse=True)
    if not _FEWEST_DISTINCT <= len(first) < len(X):
        return None
    continuous = sum(len(np.unique(column)) >= _NEARLY_ALL * len(first) for column in X[first].T)
    later = first[codes] != np.arange(len(X))
    agreeing = np.mean(truth[later] == truth[first[codes]][later])
    return codes if continuous > 1 and agreeing >= _NEARLY_ALL else None
