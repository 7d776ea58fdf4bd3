"""A column of labels as small integer codes, without sorting the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from fourfold.engine.missing import is_missing
from fourfold.engine.rows import Array, blocks, sample_of
from fourfold.errors import InputError, first_few
from fourfold.metrics.validation.arrays import as_array, bad_rows, check_finite

_BYTES = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
_HASH_BITS = 16


@dataclass(frozen=True, eq=False)
class Coded:
    codes: Array
    """Each row's place in `labels`, in the smallest unsigned type."""
    labels: Sequence[Any]
    """Plain Python values."""

    def recoded(self, labels: Sequence[Any]) -> "Coded":
        """By another list of labels, which holds all of these."""
        if list(self.labels) == list(labels[: len(self.labels)]):
            return Coded(self.codes, labels)
        places = {label: place for place, label in enumerate(labels)}
        table = [places.get(label, 0) for label in self.labels]
        return Coded(np.array(table, _code_type(len(labels))).take(self.codes), labels)

    def rows_of(self, label: Any) -> Array:
        if label not in self.labels:
            return np.zeros(len(self.codes), dtype=bool)
        place = self.labels.index(label)
        if place == 1 and len(self.labels) == 2:
            return self.codes.view(bool)
        found: Array = self.codes == place
        return found


def code_labels(values: Any, name: str) -> Coded:
    """The labels that occur, in ascending order, and each row's place among them."""
    if type(values) is not np.ndarray and (coded := _from_library(values, name)):
        return coded
    array = as_array(values, name)
    kind = array.dtype.kind
    if kind in "biuf":
        return _from_numbers(array, name)
    if kind in "US":
        return _from_fixed_width(array)
    if kind in "OT":
        return _from_objects(array.tolist(), name)
    raise InputError(
        f"{name} holds values of type {array.dtype}.", fix="pass whole numbers or text as labels."
    )


def _code_type(labels: int) -> np.dtype[Any]:
    return _BYTES[1 if labels <= 1 << 8 else 2 if labels <= 1 << 16 else 4]


def _from_numbers(array: Array, name: str) -> Coded:
    if array.dtype.kind == "b":
        return _occurring(array.view(np.uint8), [False, True])
    if array.dtype.kind == "f":
        whole = _from_numbers(_whole(array, name), name)
        return Coded(whole.codes, [float(label) for label in whole.labels])
    # Most labels are 0, 1, 2 and so on: check and narrow each block while it is in the cache.
    unsigned, top = array.view(_BYTES[array.itemsize]), 0
    codes = np.empty(len(array), dtype=np.uint8)
    for block in blocks(len(array)):
        top = max(top, int(np.maximum.reduce(unsigned[block])))
        if top > 127:
            return _from_any_integers(array)
        codes[block] = unsigned[block]
    return _occurring(codes, range(top + 1))


def _whole(array: Array, name: str) -> Array:
    with np.errstate(invalid="ignore"):
        for size in (np.int8, np.int64):
            whole = array.astype(size)
            if not (differs := whole != array).any():
                return whole
    check_finite({name: array})
    raise InputError(
        f"{name} holds continuous numbers where class labels are needed.",
        found=first_few(array[differs]),
        fix="turn scores into labels first, as in score >= 0.5, or use a metric that takes them.",
    )


def _from_any_integers(array: Array) -> Coded:
    low, high = int(array.min()), int(array.max())
    if high - low >= min(max(4 * len(array), 1 << 10), 1 << 16):
        return _from_fixed_width(array)
    codes = array.astype(_code_type(high - low + 1))
    codes -= codes.dtype.type(low % (1 << 8 * codes.itemsize))  # both wrap round alike
    return _occurring(codes, range(low, high + 1))


def _occurring(codes: Array, candidates: Sequence[Any]) -> Coded:
    """Without the candidates that no row has."""
    if len(candidates) <= 2:
        ones = np.count_nonzero(codes)
        if 0 < ones < len(codes):
            return Coded(codes, list(candidates))
        return Coded(np.zeros(len(codes), dtype=np.uint8), [candidates[int(ones > 0)]])
    seen = np.bincount(codes[: 1000 + 30 * len(candidates)], minlength=len(candidates))
    if np.count_nonzero(seen) == len(candidates):
        return Coded(codes, list(candidates))
    unseen = np.flatnonzero(seen == 0)
    if len(unseen) <= 8:
        seen[unseen] = [np.count_nonzero(codes == code) for code in unseen.tolist()]
    else:
        seen = np.bincount(codes, minlength=len(candidates))
    used = np.flatnonzero(seen).tolist()
    labels = [candidates[code] for code in used]
    if len(used) == 2:
        return Coded((codes == used[1]).view(np.uint8), labels)
    places = (np.cumsum(seen > 0) - 1).astype(_code_type(len(used)))
    return Coded(places.take(codes), labels)


def _from_fixed_width(array: Array) -> Coded:
    """Guess each row's label from a hash of its bytes, and sort only the rows guessed wrong."""
    array = np.ascontiguousarray(array)
    known = np.unique(sample_of(array, max(len(array) // 100, 64)))
    table: Array = np.zeros(1 << _HASH_BITS, dtype=_code_type(len(known)))
    table[_hashed(known)] = np.arange(len(known))
    codes: Array = np.empty(len(array), dtype=table.dtype)
    missed = []
    for block in blocks(len(array)):
        codes[block] = table.take(_hashed(array[block]))
        guessed = known.take(codes[block])
        if not np.array_equal(_words(guessed), _words(array[block])):
            missed.append(np.flatnonzero(guessed != array[block]) + block.start)
    if not missed:
        return Coded(codes, known.tolist())
    rows = np.concatenate(missed)
    labels = np.union1d(known, array[rows])
    codes = np.searchsorted(labels, known).astype(_code_type(len(labels))).take(codes)
    codes[rows] = np.searchsorted(labels, array[rows])
    return Coded(codes, labels.tolist())


def _words(array: Array) -> Array:
    return array.view(np.uint8 if array.itemsize % 4 else np.uint32).reshape(len(array), -1)


def _hashed(array: Array) -> Array:
    words = _words(array)
    factors = np.full(words.shape[1], 0x9E3779B1, dtype=np.uint32).cumprod(dtype=np.uint32)
    hashes: Array = np.einsum("ij,j->i", words, factors) >> (32 - _HASH_BITS)
    return hashes


def _from_objects(items: list[Any], name: str) -> Coded:
    try:
        distinct = set(items)
    except TypeError as error:
        raise InputError(
            f"{name} holds several values in a row: multilabel data is not supported.",
            fix="pass one label for each row.",
        ) from error
    if any(map(is_missing, distinct)):
        raise bad_rows(name, "no value", np.array([is_missing(item) for item in items]))
    labels = _sorted(distinct, name)
    places = {label: place for place, label in enumerate(labels)}
    codes = np.fromiter(map(places.__getitem__, items), _code_type(len(labels)), len(items))
    return Coded(codes, labels)


def _sorted(distinct: Any, name: str) -> list[Any]:
    if all(isinstance(label, str) for label in distinct):
        return sorted(map(str.__str__, distinct))
    if all(isinstance(label, Real | np.bool_) for label in distinct):
        labels = np.array(sorted(distinct))
        if labels.dtype.kind == "f":
            _whole(labels, name)
        return list(labels.tolist())
    raise InputError(
        f"{name} must hold only whole numbers or only text.",
        found=first_few(sorted(distinct, key=repr)),
        fix="convert the labels to one type.",
    )


def _from_library(values: Any, name: str) -> Coded | None:
    """pandas and Polars code their own text and categories, without making a string a row."""
    dtype = getattr(values, "dtype", None)
    if hasattr(values, "factorize") and getattr(dtype, "kind", None) in ("O", "U"):
        if isinstance(dtype, np.dtype):
            return None
        codes, distinct = values.factorize()
        if codes.min() < 0:
            raise bad_rows(name, "no value", codes < 0)
        seen = distinct.tolist()
        return Coded(codes.astype(_code_type(len(seen))), seen).recoded(_sorted(seen, name))
    if type(dtype).__module__.startswith("polars"):
        import polars as pl

        if values.has_nulls():
            raise bad_rows(name, "no value", values.is_null().to_numpy())
        if dtype in (pl.String, pl.Categorical, pl.Enum):
            labels = sorted(values.unique().to_list())
            codes = values.cast(pl.Enum(labels)).to_physical().to_numpy()
            return Coded(codes.astype(_code_type(len(labels)), copy=False), labels)
    return None
