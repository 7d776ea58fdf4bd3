"""Frozen results to strict JSON values and back, guided by their type annotations.

NaN is written as null, and an infinity as the text "Infinity" or "-Infinity". A field that a
saved file lacks takes its default, so adding a field with a default keeps old files readable.
"""

import math
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Result = TypeVar("Result")

_INFINITIES = {"Infinity": math.inf, "-Infinity": -math.inf}


def encode(value: Any) -> Any:
    if isinstance(value, float):
        if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return None if math.isnan(value) else float(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, tuple | list):
        if set(map(type, value)) == {int}:  # a confusion matrix has millions of these
            return list(value)
        return [encode(item) for item in value]
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    return {field.name: encode(getattr(value, field.name)) for field in fields(value)}


def decode(shape: type[Result], saved: Any) -> Result:
    """Raises TypeError where the saved value does not have the shape."""
    return cast(Result, _decode(shape, saved))


def _decode(shape: Any, saved: Any) -> Any:
    origin, arguments = get_origin(shape), get_args(shape)
    if origin in (UnionType, Union):
        if saved is None and NoneType in arguments:
            return None
        choices = [choice for choice in arguments if choice is not NoneType]
        return (
            _decode(choices[0], saved) if len(choices) == 1 else _expect(saved, str | float | int)
        )
    if origin is tuple:
        items = _expect(saved, list)
        if arguments[-1] is Ellipsis:
            return tuple(_decode(arguments[0], item) for item in items)
        return tuple(_decode(*pair) for pair in zip(arguments, items, strict=True))
    if origin in (Mapping, dict):
        return {key: _decode(arguments[1], item) for key, item in _expect(saved, dict).items()}
    if origin is Literal:
        if saved not in arguments:
            raise TypeError(f"{saved!r:.40} is not one of {', '.join(arguments)}")
        return saved
    if shape is float:
        if type(saved) is int and abs(saved) > sys.float_info.max:
            raise TypeError(f"{saved!r:.20}... is too large a number")
        return math.nan if saved is None else _expect(_INFINITIES.get(saved, saved), float | int)
    if isinstance(shape, type) and is_dataclass(shape):
        hints, given = _hints(shape), _expect(saved, dict)
        names = [field.name for field in fields(shape)]
        return shape(**{key: _decode(hints[key], given[key]) for key in names if key in given})
    return _expect(saved, shape if shape in (int, bool) else str)


def _expect(saved: Any, shape: Any) -> Any:
    if not isinstance(saved, shape):
        raise TypeError(f"{saved!r:.40} stands where {getattr(shape, '__name__', shape)} belongs")
    return saved


_hints = cache(get_type_hints)
