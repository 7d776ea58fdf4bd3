"""Frozen results to strict JSON values and back, by cattrs, guided by their type annotations.

NaN is written as null, and an infinity as the text "Infinity" or "-Infinity". A field that a
saved file lacks takes its default, so adding a field with a default keeps old files readable.
cattrs would convert a value of the wrong type, such as "3" to 3; the hooks here refuse it.
"""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Union, get_args, get_origin

if TYPE_CHECKING:
    from cattrs import BaseConverter

Result = TypeVar("Result")
Reader = Callable[[Any, Any], Any]

_INFINITIES = {"Infinity": math.inf, "-Infinity": -math.inf}
_SCALARS = frozenset({str, int, float, bool, type(None)})


def encode(value: Any) -> Any:
    """A record, or a collection, as dicts, lists, text, finite numbers and None."""
    return _writer().unstructure(value)


def decode(shape: type[Result], saved: Any) -> Result:
    """The record that `encode` wrote. Raises TypeError where the saved value has another shape."""
    return _reader().structure(saved, shape)


@cache
def _writer() -> "BaseConverter":
    # Imported here, as only JSON needs it. `Converter` would compile a function for each class,
    # which takes longer than converting a whole report.
    from cattrs import BaseConverter

    converter = BaseConverter()
    converter.register_unstructure_hook(float, _write_float)
    converter.register_unstructure_hook_func(_is_sequence, _write_sequence)
    return converter


@cache
def _reader() -> "BaseConverter":
    from cattrs import BaseConverter

    converter = BaseConverter(detailed_validation=False)
    converter.register_structure_hook(float, _read_float)
    for exact in (int, bool, str):
        converter.register_structure_hook(exact, _expect)
    converter.register_structure_hook_func(_is_label, _read_label)
    converter.register_structure_hook_func(_is_choice, _read_choice)
    converter.register_structure_hook_factory(_is_sequence, _sequence_reader)
    converter.register_structure_hook_factory(_is_object, _object_reader)
    return converter


def _is_sequence(shape: Any) -> bool:
    return (get_origin(shape) or shape) in (tuple, list)


def _is_choice(shape: Any) -> bool:
    origin: object = get_origin(shape)
    return origin is Literal


def _is_object(shape: Any) -> bool:
    return is_dataclass(shape) or get_origin(shape) in (Mapping, dict)


def _is_label(shape: Any) -> bool:
    """Whether it is a union of several scalar types, as a class's label is."""
    members = set(get_args(shape)) if get_origin(shape) in (UnionType, Union) else set()
    return members <= _SCALARS and len(members - {type(None)}) > 1


def _write_float(value: Any) -> Any:
    """A whole count in a field of floats stays whole."""
    if not isinstance(value, float):
        return value
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return None if math.isnan(value) else float(value)


def _write_sequence(items: Any) -> list[Any]:
    kinds = set(map(type, items))
    # A confusion matrix has millions of these, and a curve thousands.
    if kinds == {int} or (kinds == {float} and math.isfinite(sum(items))):
        return list(items)
    return list(map(_write_float if kinds <= _SCALARS else _writer().unstructure, items))


def _read_float(saved: Any, shape: Any) -> Any:
    if type(saved) is int and abs(saved) > sys.float_info.max:
        raise TypeError(f"{saved!r:.20}... is too large a number")
    return math.nan if saved is None else _expect(_INFINITIES.get(saved, saved), float | int)


def _read_label(saved: Any, shape: Any) -> Any:
    allowed = saved is None and type(None) in get_args(shape)
    return saved if allowed else _expect(saved, str | float | int)


def _read_choice(saved: Any, shape: Any) -> Any:
    if saved not in get_args(shape):
        raise TypeError(f"{saved!r:.40} is not one of {', '.join(get_args(shape))}")
    return saved


def _sequence_reader(shape: Any, converter: "BaseConverter") -> Reader:
    parts = get_args(shape)
    if parts[-1] is Ellipsis:
        read = converter.get_structure_hook(parts[0])
        return lambda saved, _: tuple([read(item, parts[0]) for item in _expect(saved, list)])
    return lambda saved, _: tuple(
        converter.structure(item, part)
        for part, item in zip(parts, _expect(saved, list), strict=True)
    )


def _object_reader(shape: Any, converter: "BaseConverter") -> Reader:
    from cattrs.cols import mapping_structure_factory

    if is_dataclass(shape):
        read: Reader = converter.structure_attrs_fromdict
    else:
        read = mapping_structure_factory(shape, converter, detailed_validation=False)
    return lambda saved, _: read(_expect(saved, dict), shape)


def _expect(saved: Any, shape: Any) -> Any:
    if not isinstance(saved, shape):
        raise TypeError(f"{saved!r:.40} stands where {getattr(shape, '__name__', shape)} belongs")
    return saved
