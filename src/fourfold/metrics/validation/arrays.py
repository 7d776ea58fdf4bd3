"""Light checks of the arrays that `fourfold.metrics` is given. Only NumPy is loaded."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from fourfold.engine.missing import is_missing
from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few, plural

_INFINITY_BITS = int(np.float64(np.inf).view(np.uint64))


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if not (value is None or isinstance(value, str | Real | np.bool_)) or value not in choices:
        raise InputError(
            f"{name}={value!r} is not supported.", fix=f"use one of {first_few(choices, 9)}."
        )


def check_number(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, Real | np.integer) or not low <= float(value) <= high:
        raise InputError(
            f"{name}={value!r} is not supported.", fix=f"pass a number from {low} to {high}."
        )


def check_same_rows(given: Mapping[str, Any]) -> None:
    """Rows are paired by position, so lengths must agree, and so must pandas indexes."""
    lengths, indexed = {}, None
    for name, values in given.items():
        if values is None and name == "sample_weight":
            continue
        lengths[name] = _length(values, name)
        if type(values) is not np.ndarray and hasattr(values, "iloc"):
            indexed = indexed or name
            if lengths[name] == lengths[indexed]:
                _check_indexes(indexed, given[indexed].index, name, values.index)
    if len(set(lengths.values())) > 1:
        raise InputError(
            "The arguments have different numbers of rows.",
            found=", ".join(f"{name} has {length:,}" for name, length in lengths.items()),
            fix="pass one value for each row in all of them.",
        )
    if not lengths[next(iter(lengths))]:
        raise InputError("There are no rows.", fix="pass at least one row.")


def _length(values: Any, name: str) -> int:
    if type(values) is np.ndarray or not isinstance(values, str | bytes | dict | set):
        try:
            return len(values)
        except TypeError:
            pass
    raise InputError(
        f"{name} must hold one value for each row.",
        found=f"a value of type {type(values).__name__}",
        fix="pass a list, an array or a series. Sparse and multilabel targets are not supported.",
    )


def _check_indexes(first_name: str, first: Any, name: str, index: Any) -> None:
    if index is not first and not index.equals(first):
        raise InputError(
            f"The pandas indexes of {first_name} and {name} disagree.",
            found=f"{first_few(first)} against {first_few(index)}",
            fix=f"pair the rows by index with {name}.loc[{first_name}.index], "
            f"or by position with {name}.to_numpy().",
        )


def as_array(values: Any, name: str, table: bool = False) -> Array:
    """One value for each row or, if a `table` is allowed, several."""
    array = values if type(values) is np.ndarray else _converted(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 and not (table and array.ndim == 2 and array.size):
        raise InputError(
            f"{name} must be one column: multilabel and multi-output data are not supported.",
            found=f"shape {array.shape}",
            fix="measure one column at a time; for one-hot classes, pass .argmax(axis=1).",
        )
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _converted(values: Any, name: str) -> Array:
    if hasattr(values, "_mask") and np.ma.is_masked(values):
        raise bad_rows(name, "no value", np.ma.getmaskarray(values))
    try:
        if isinstance(values, list | tuple) and any(isinstance(item, str) for item in values[:1]):
            return np.array(values, dtype=object)  # or NumPy would turn a NaN into the text 'nan'
        array = np.asarray(values)
        is_mixed = array.dtype.kind == "U" and isinstance(values, list | tuple)
        return np.array(values, dtype=object) if is_mixed else array
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{name} cannot be read as an array.",
            found=str(error)[:200],
            fix="pass one value for each row. Multilabel data is not supported.",
        ) from error


def as_numbers(values: Any, name: str, table: bool = False) -> Array:
    """Booleans, integers, float32 or float64. NaN is left to show in what is computed from them."""
    array = as_array(values, name, table)
    kind = array.dtype.kind
    if kind in "biu" or (kind == "f" and array.itemsize in (4, 8)):
        return array
    if kind == "O" and (missing := missing_objects(array)).any():
        raise bad_rows(name, "no value", missing)
    if kind == "f" or (kind == "O" and all(hasattr(item, "__float__") for item in array.flat)):
        try:
            return array.astype(float)
        except (TypeError, ValueError, OverflowError):
            pass
    raise InputError(
        f"{name} must hold numbers.",
        found=first_few(array.ravel()[:6].tolist()),
        fix="convert it to real numbers first.",
    )


def missing_objects(array: Array) -> Array:
    return np.fromiter(map(is_missing, array.flat), bool, array.size).reshape(array.shape)


def as_weights(values: Any) -> Array | None:
    if values is None:
        return None
    weight = as_numbers(values, "sample_weight").astype(float, copy=False)
    # One pass: read as integers, negative numbers and NaN lie above infinity.
    if not 0 < int(np.maximum.reduce(weight.view(np.uint64))) < _INFINITY_BITS:
        check_finite({"sample_weight": weight})
        if weight.min() < 0:
            fix = "use weights of zero or more."
            raise bad_rows("sample_weight", "a negative value", weight < 0, fix)
        if not weight.any():
            raise InputError("Every sample_weight is zero.", fix="give some rows a weight.")
    return weight


def check_present(values: Array, name: str) -> None:
    if values.dtype.kind == "f" and np.isnan(values.max()):
        raise bad_rows(name, "no value (NaN)", np.isnan(values))


def check_finite(columns: Mapping[str, Array]) -> None:
    for name, values in columns.items():
        check_present(values, name)
        if (infinite := np.isinf(values)).any():
            raise bad_rows(name, "an infinite value", infinite)


def check_probabilities(values: Array, name: str) -> None:
    if not (values.min() >= 0 and values.max() <= 1):
        check_present(values, name)
        fix = "pass probabilities, as from predict_proba, and not logits or percentages."
        raise bad_rows(name, "a value outside 0 to 1", (values < 0) | (values > 1), fix)


def rows_not_summing_to_one(table: Array, slack: float) -> Array:
    bad: Array = np.abs(np.einsum("ij->i", table, dtype=float) - 1) > slack
    return bad


def bad_rows(
    name: str, what: str, bad: Array, fix: str = "correct those rows, or leave them out."
) -> InputError:
    rows = np.flatnonzero(bad.reshape(len(bad), -1).any(axis=1))
    return InputError(
        f"{name} has {what} in {plural(len(rows), 'row')}.",
        found=f"first at positions {first_few(rows)}, counting from 0",
        fix=fix,
    )
