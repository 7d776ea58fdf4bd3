"""Durations and moments, as a user types them."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from fourfold.errors import InputError, option

DAY = 86_400
_SECONDS = {
    "h hr hrs hour hours": 3600,
    "d day days": DAY,
    "w wk week weeks": 7 * DAY,
    "mo month months": 365.25 / 12 * DAY,
    "y yr year years": 365.25 * DAY,
}
_UNITS = {word: seconds for words, seconds in _SECONDS.items() for word in words.split()}
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Time:
    """A duration or a moment, in seconds if it is `dated` and else in the units of `time`."""

    value: float
    dated: bool
    text: str


def parse_duration(name: str, value: Any) -> Time:
    """`60d`, `8 weeks`, a timedelta or a plain number."""
    if getattr(getattr(value, "dtype", None), "kind", "") == "m":  # NumPy's, without importing it
        value = value.astype("timedelta64[s]").item()
    if isinstance(value, timedelta):
        value = f"{value / timedelta(days=1):.10g}d"
    typed = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([a-z]*)", str(value).strip().lower())
    if not typed or typed[2] not in ("", *_UNITS):
        raise InputError(
            f"{option(name)} cannot be {value!r}.",
            fix="write a duration such as 36h, 60d, 8w or 3mo; or a plain number, where the times "
            "are plain numbers.",
        )
    return Time(float(typed[1]) * _UNITS.get(typed[2], 1), bool(typed[2]), typed[0])


def parse_moment(name: str, value: Any) -> Time:
    """An ISO date or time, read on its own clock as the rows' times are; or a plain number."""
    text = str(value).strip()
    if re.fullmatch(r"-?\d+\.?\d*", text):
        return Time(float(text), False, text)
    try:
        moment = datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        raise InputError(
            f"{option(name)} cannot be {value!r}.", fix="write it as 2026-12-31."
        ) from None
    return Time((moment - _EPOCH).total_seconds(), True, text.removesuffix(" 00:00:00"))
