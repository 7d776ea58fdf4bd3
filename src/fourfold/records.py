"""Frozen records that print in a line or two. Every part of a result is one."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, TypeGuard, TypeVar, cast, dataclass_transform

Shape = TypeVar("Shape")

_LONGEST_REPR = 240
_LONGEST_VALUE = 60


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(shape: type[Shape]) -> type[Shape]:
    """A frozen dataclass whose repr leaves out what is empty, and counts what is long."""
    if "__repr__" not in vars(shape):
        shape.__repr__ = _short_repr  # type: ignore[method-assign]
    return dataclass(frozen=True, repr=False)(shape)


def recast(source: Any, shape: type[Shape], **changes: Any) -> Shape:
    """A record as its subclass or its base class, with the fields that the two have in common."""
    held, wanted = vars(source), fields(cast(Any, shape))
    return shape(**{one.name: held[one.name] for one in wanted if one.name in held} | changes)


def _short_repr(self: Any) -> str:
    values = ((one.name, getattr(self, one.name)) for one in fields(self) if one.repr)
    shown: list[str] = []
    for part in (f"{name}={brief(value)}" for name, value in values if not _is_empty(value)):
        if sum(map(len, [*shown, part])) > _LONGEST_REPR:
            shown.append("...")
            break
        shown.append(part)
    return f"{type(self).__name__}({', '.join(shown)})"


def _is_collection(value: object) -> TypeGuard[Sized]:
    scalar = isinstance(value, str) or getattr(value, "shape", None) == ()
    return isinstance(value, Sized) and not scalar


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, tuple | Mapping) and not value)


def brief(value: object) -> str:
    """A value's repr within one short line. A long collection is only counted."""
    if _is_collection(value) and (len(value) > 8 or len(repr(value)) > _LONGEST_VALUE):
        return f"<{len(value):,} item{'s' * (len(value) > 1)}>"
    if is_dataclass(value):
        lead = fields(value)[0].name
        return f"{type(value).__name__}({lead}={brief(getattr(value, lead))}, ...)"
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 4]}...{text[-1]}"
