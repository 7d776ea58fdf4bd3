"""Which rows each fold of a cross-validation trains on, and which it holds out."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.rows import Array
from fourfold.errors import InputError, plural
from fourfold.prepare.result import Repeats
from fourfold.spec.options import parse_whole

MOST_FOLDS = 2_000

# Stratifying takes a Python loop over the groups. With this many, chance balances the folds.
_MOST_STRATIFIED_GROUPS = 5_000

_LEAST_SHARE = 0.05
_FEWEST_DISTINCT = 30
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Split:
    """One fold's training rows and test rows, as positions."""

    training: Array
    test: Array


def make_splits(
    cv: Any, repeats: Any, X: Any, truth: Array, groups: Array | None, *, stratify: bool, seed: int
) -> list[Split]:
    """The folds, checked. `cv` is their number, a splitter, or pairs of training and test rows."""
    repeats = parse_whole("repeats", repeats)
    counted = isinstance(cv, Integral)
    if repeats > 1 and not counted:
        raise InputError(
            "repeats= needs cv= to be a number of folds.",
            fix="leave it out, or use a splitter that repeats, such as RepeatedStratifiedKFold.",
        )
    if isinstance(cv, str) or not (counted or hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(
            f"cv cannot be {cv!r}.", fix="give a number of folds, a splitter or index pairs."
        )
    try:
        with warnings.catch_warnings():
            # A class rarer than the folds shows in the report, and groups are checked below.
            warnings.filterwarnings("ignore", "The least populated class|The groups parameter")
            if counted:
                cv = _shuffled(int(cv), repeats, truth, groups, stratify, seed)
            pairs = cv.split(X, truth, groups) if hasattr(cv, "split") else cv
            splits = [
                Split(_rows(training, len(truth)), _rows(test, len(truth)))
                for training, test in islice(pairs, MOST_FOLDS + 1)
            ]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(
            "The rows cannot be split into these folds.",
            found=str(error),
            fix="use fewer folds, or check the splitter or the index pairs.",
        ) from error
    _check(splits, np.arange(len(truth)) if groups is None else groups, groups is not None)
    return splits


def _shuffled(
    folds: int, repeats: int, truth: Array, groups: Array | None, stratify: bool, seed: int
) -> Iterator[tuple[Array, Array]]:
    """Repeated, shuffled k-fold splits: stratified where asked, and with groups kept whole."""
    from sklearn import model_selection as splitters

    if groups is None:
        kind = splitters.StratifiedKFold if stratify else splitters.KFold
    elif stratify and groups.max() < _MOST_STRATIFIED_GROUPS:
        kind = splitters.StratifiedGroupKFold
    else:
        kind = splitters.GroupKFold
    for repeat in range(repeats):
        splitter = kind(folds, shuffle=True, random_state=(seed + repeat) % 2**32)
        yield from splitter.split(truth, truth, groups)


def _rows(given: Any, rows: int) -> Array:
    """Positions from positions or a mask, each of which must exist."""
    given = np.asarray(given)
    positions: Array = np.arange(rows)[given] if given.size else np.empty(0, dtype=int)
    return positions


def _check(splits: list[Split], units: Array, grouped: bool) -> None:
    """Refuse too few or too many folds, an empty one, and a unit on both sides of one."""
    if not 2 <= len(splits) <= MOST_FOLDS:
        raise InputError(
            f"Cross-validation takes 2 to {MOST_FOLDS:,} folds.",
            found=plural(len(splits), "fold") if len(splits) < 2 else "more than that",
            fix="use cv=5 or cv=10. For a single test set, use evaluate(model=, X=).",
        )
    for number, split in enumerate(splits, start=1):
        if not (len(split.training) and len(split.test)):
            raise InputError(
                f"Fold {number} has no training rows or no test rows.", fix="use fewer folds."
            )
        trained = np.zeros(units.max() + 1, dtype=bool)
        trained[units[split.training]] = True
        if seen := np.count_nonzero(trained[units[split.test]]):
            raise InputError(
                f"Fold {number} tests on {plural(int(seen), 'row')} "
                + ("whose group it also trains on." if grouped else "that it also trains on."),
                fix="give cv= a number, or a splitter that keeps groups whole. To allow for "
                "groups in the intervals alone, pass them as cluster=."
                if grouped
                else "keep each fold's training and test rows apart.",
            )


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
