"""Lists, arrays and series of any library as one Polars series."""

import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from operator import attrgetter
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from fourfold.engine.missing import is_missing
from fourfold.errors import InputError

NO_MULTILABEL = "Several labels in a row (multilabel) are not supported."


def is_pandas(value: object, *classes: str) -> bool:
    """Whether this is one of the named pandas classes, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(attrgetter(c)(pandas) for c in classes))


def index_of(values: Any) -> Any:
    """The pandas index of these values, or None."""
    return values.index if is_pandas(values, "Series", "DataFrame") else None


def name_of(values: Any) -> str | None:
    """The name that a series or a one-column frame carries."""
    name = getattr(values, "name", None)
    if is_pandas(values, "DataFrame") or isinstance(values, pl.DataFrame):
        name = next(iter(values.columns), None)
    return name if isinstance(name, str) and name else None


def as_series(values: Any, title: str, nested: bool = False) -> pl.Series:
    """One value for each row, sharing the caller's memory where the types allow.

    With `nested`, that value may be a list, a vector or a dict.
    """
    if nested and (rows := _nested_rows(values)) is not None:
        return _from_nested(rows, title)
    if isinstance(values, nw.Series | nw.DataFrame):
        values = values.to_native()
    if isinstance(values, pl.DataFrame) or is_pandas(values, "DataFrame"):
        _check_shape(values.shape, title)
        values = values.to_series() if isinstance(values, pl.DataFrame) else values.iloc[:, 0]
    if isinstance(values, pl.Series):
        return _from_objects(values.to_list(), title) if values.dtype == pl.Object else values
    if is_pandas(values, "api.extensions.ExtensionArray"):
        values = sys.modules["pandas"].Series(values, copy=False)
    if is_pandas(values, "Series", "Index"):
        return _from_pandas(values, title)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        series = pl.Series(values)
        is_table = series.dtype == pl.Struct and not (nested and len(series.struct.fields) > 1)
        return as_series(series.struct.unnest(), title) if is_table else series
    if hasattr(values, "__array__"):
        return _from_numpy(_as_array(values, title), title)
    if isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set):
        return _from_objects(list(values), title)
    raise InputError(
        f"{title} is neither a column's name nor a value for each row.",
        found=f"a value of type {type(values).__name__}",
        fix="pass a column name, a list, an array or a series.",
    )


def _nested_rows(values: Any) -> list[Any] | None:
    """The rows as plain lists and dicts, if they are Python objects that hold several values."""
    if is_pandas(values, "Series") and values.dtype == object:
        values = values.to_numpy()
    if isinstance(values, np.ndarray):
        if values.dtype != object and not (values.ndim == 2 and values.shape[1] > 1):
            return None
    elif not isinstance(values, list | tuple):
        return None
    first = _plain(next((row for row in values if row is not None and not is_missing(row)), None))
    return [_plain(row) for row in values] if isinstance(first, list | dict) else None


def _plain(value: Any) -> Any:
    if hasattr(value, "toArray"):  # a vector of Spark MLlib
        value = value.toArray()
    if hasattr(value, "asDict"):  # a row of Spark
        value = value.asDict()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_as_text(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        items: list[Any] = [item if type(item) is float else _plain(item) for item in value]
        is_map = bool(items) and all(isinstance(one, list) and len(one) == 2 for one in items)
        return [{"key": key, "value": inner} for key, inner in items] if is_map else items
    return None if is_missing(value) else float(value) if isinstance(value, Decimal) else value


def _from_nested(rows: list[Any], title: str) -> pl.Series:
    """A series of lists or structs, by the one constructor of Polars that looks at every row."""
    try:
        records = [{"row": row} for row in rows]
        return pl.from_dicts(records, infer_schema_length=None).to_series()
    except (pl.exceptions.PolarsError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"The rows of {title} are not all laid out alike.",
            found=repr(str(error).partition("\n")[0][:200]),
            fix="give one number for each class in every row.",
        ) from error


def _check_shape(shape: tuple[int, ...], title: str) -> None:
    if len(shape) != 1 and shape[1:] != (1,):
        fix = "pass one column, of shape (n,) or (n, 1)."
        raise InputError(
            f"{title} must hold one value for each row.",
            found=f"shape {shape}" if shape else "a single value",
            fix=f"{fix} {NO_MULTILABEL}" if len(shape) == 2 else fix,
        )


def _as_array(values: Any, title: str) -> NDArray[Any]:
    try:
        return values if np.ma.isMaskedArray(values) else np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{title} cannot be read as an array.",
            found=str(error)[:200],
            fix="pass a NumPy array with one value for each row.",
        ) from error


def _from_numpy(array: NDArray[Any], title: str) -> pl.Series:
    _check_shape(array.shape, title)
    array = array.reshape(-1)
    if type(array) is not np.ndarray:
        return _without(_from_numpy(np.asarray(array), title), np.ma.getmaskarray(array))
    kind = array.dtype.kind
    if kind == "f" and array.itemsize not in (4, 8):
        return pl.Series(array.astype(np.float64))
    if kind in "biuf":
        return pl.Series(array.astype(array.dtype.newbyteorder("="), copy=False))
    if kind in "Mm":
        return pl.Series(array.astype(f"{kind}8[us]"))
    if kind in "cV":
        raise InputError(
            f"{title} holds values of type {array.dtype}.", fix="pass real numbers or labels."
        )
    return _from_objects(array.tolist(), title)


def _without(series: pl.Series, missing: NDArray[np.bool_]) -> pl.Series:
    return series.set(pl.Series(missing), None) if missing.any() else series


def _from_pandas(values: Any, title: str) -> pl.Series:
    if is_pandas(values, "Index") and len(values) and all(type(at) is tuple for at in values):
        return pl.Series([", ".join(map(str, levels)) for levels in values], dtype=pl.String)
    dtype, array = values.dtype, values.array
    if isinstance(dtype, np.dtype):
        return _from_numpy(values.to_numpy(), title)
    if is_pandas(dtype, "CategoricalDtype"):
        codes = _without(pl.Series(array.codes), array.codes < 0)
        return _from_pandas(dtype.categories, title).gather(codes)
    if is_pandas(dtype, "DatetimeTZDtype"):
        return _from_numpy(np.asarray(array.tz_localize(None)), title)
    if is_pandas(dtype, "PeriodDtype"):
        return _from_numpy(np.asarray(array.to_timestamp()), title)
    if getattr(dtype, "storage", None) == "pyarrow":
        return pl.Series(array.__arrow_array__())
    if hasattr(dtype, "numpy_dtype"):
        filled = array.to_numpy(dtype=dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _without(_from_numpy(filled, title), array.isna())
    return _from_objects(values.to_numpy(dtype=object).tolist(), title)


def _from_objects(items: list[Any], title: str) -> pl.Series:
    """A series typed by all its items. Polars would go by the first, and cut 2.5 to 2 after 1."""
    types = set(map(type, items))
    if types <= {str, type(None)}:
        return _from_text(items, title)
    if any(issubclass(each, Iterable) and not issubclass(each, str | bytes) for each in types):
        return _from_objects([_only_value(item, len(items), title) for item in items], title)
    if bool in types or not all(issubclass(each, int | float | np.number) for each in types):
        items = [None if is_missing(item) else item for item in items]
        types = {type(item) for item in items if item is not None}

    def all_are(*classes: type) -> bool:
        return all(issubclass(each, classes) for each in types)

    if all_are(bool, np.bool_):
        return pl.Series(items, dtype=pl.Boolean, strict=False)
    if all_are(Integral, np.bool_):
        whole = pl.Series(items, dtype=pl.Int64, strict=False)
        if whole.null_count() == items.count(None):
            return whole
    elif all_are(np.float32):
        return pl.Series(np.array(items, dtype=np.float32))
    elif all_are(Real, Decimal, np.bool_):
        with suppress(OverflowError):
            return pl.Series(np.array(items, dtype=np.float64))
    elif all_are(date) and not any(issubclass(each, datetime) for each in types):
        return pl.Series(items, dtype=pl.Date)
    return _from_text([_as_text(item) for item in items], title)


def _from_text(items: list[str | None], title: str) -> pl.Series:
    try:
        return pl.Series(items, dtype=pl.String)
    except (UnicodeError, TypeError) as error:
        raise InputError(
            f"{title} holds text that is not valid Unicode.", fix="correct those values."
        ) from error


def _only_value(item: Any, rows: int, title: str) -> Any:
    if isinstance(item, str | bytes) or not isinstance(item, Iterable):
        return item
    if getattr(item, "ndim", None) == 0:
        return None if item is np.ma.masked else item.item()  # type: ignore[attr-defined]
    inner = list(item.values() if isinstance(item, Mapping) else item)
    _check_shape((rows, len(inner)), title)
    return inner[0]


def _as_text(item: Any) -> str | None:
    if isinstance(item, Enum):
        return str(item.value)
    if isinstance(item, bytes):
        return item.decode(errors="backslashreplace")
    return None if item is None else str(item)
