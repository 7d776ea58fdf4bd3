"""Dates as people write them."""

import re

import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.inputs.reading.numbers import CELL, given, parse_numbers
from fourfold.inputs.reading.store import Field, bad_cells, gather

_ISO = (
    (pl.Date, "%Y-%m-%d"),
    (pl.Datetime, "%Y-%m-%d %H:%M:%S%.f"),
    (pl.Datetime, "%Y-%m-%dT%H:%M:%S%.f"),
)
_CLOCK = (
    r"(?:t|[ ,:]+(?:at )?)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-5][0-9](?:\.[0-9]+)?))? ?(?<half>[ap]m)? ?(?:z|utc|gmt)?"
    r"(?:(?<sign>[-+])(?<zone_hours>[0-9]{2}):?(?<zone_minutes>[0-9]{2})?)?$"
)
_MONTH = (
    r"(?:(jan)(?:uary)?|(feb)(?:ruary)?|(mar)(?:ch)?|(apr)(?:il)?|(may)|(jun)e?|(jul)y?"
    r"|(aug)(?:ust)?|(sep)(?:tember|t)?|(oct)(?:ober)?|(nov)(?:ember)?|(dec)(?:ember)?)"
)
# Polars takes 24 for the year 24, so each format is tried only on text of its own shape.
_SHAPES = {"%Y": r"\d{4}", "%y": r"\d\d", "%m": r"\d\d?", "%d": r"\d\d?", "%b": "[a-z]{3}"}
_CLEAR = ("%Y-%m-%d", "%Y-%b-%d", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y")
_MONTHS_ONLY = ("%Y-%m", "%m-%Y", "%b-%Y", "%Y-%b")
_DAY_FIRST = ("%d-%m-%Y", "%d-%m-%y")
_MONTH_FIRST = ("%m-%d-%Y", "%m-%d-%y")
_DAY = pl.col("day")
_NAMES_A_DATE = re.compile(r"date|day|month|timestamp|[_ ](on|at)\b", re.IGNORECASE)
_SERIAL_1970, _SERIAL_1990, _SERIAL_2050 = 25_569, 32_874, 54_789


def parse_times(
    cells: pl.LazyFrame, field: Field, mark: str | None, text: pl.Expr
) -> tuple[pl.Expr, tuple[str, ...]]:
    """The expression that reads `text` as dates, or as numbers if it holds those."""
    present = cells.select(given(CELL)).drop_nulls()
    first = gather(present.head(1)).to_series()
    if first.str.contains(r"^[-+]?[0-9]+([.,][0-9]+)?$").all():
        return parse_numbers(cells, field, mark, text)
    for dtype, spelling in _ISO:
        misfit = CELL.str.strptime(dtype, spelling, strict=False).is_null()
        misfit |= CELL.str.slice(4, 1) != "-"
        if gather(present.filter(misfit).head(1)).is_empty():
            parsed = given(text).str.strptime(dtype, spelling)
            # Spreadsheets keep a date as its midnight.
            timed = present.filter(~CELL.str.contains(r"^.{10}(.00:00:00(\.0+)?)?$"))
            return (parsed.dt.date() if gather(timed.head(1)).is_empty() else parsed), ()
    written = gather(present.unique(maintain_order=True))
    moments = _moments(written, cells, field)
    return given(text).replace_strict(written.to_series(), moments, default=None), ()


def from_serial_days(
    frame: pl.LazyFrame, key: str, field: Field
) -> tuple[pl.Expr, tuple[str, ...]]:
    """A spreadsheet's dates that lost their format, as dates again; other numbers as they are."""
    days = pl.col(key)
    if not field.spells_gaps or not _NAMES_A_DATE.search(field.title):
        return days, ()
    survey = frame.select(low=days.min(), high=days.max(), whole=(days == days.floor()).all())
    low, high, whole = gather(survey).row(0)
    if low is None or not _SERIAL_1990 <= low <= high <= _SERIAL_2050:
        return days, ()
    seconds = ((days.cast(pl.Float64) - _SERIAL_1970) * 86_400).round()
    moments = pl.from_epoch(seconds.cast(pl.Int64, strict=False), "s")
    note = f"In column {field.title}, numbers such as {low:.0f} were read as spreadsheet dates."
    return (moments.dt.date() if whole else moments), (note,)


def _moments(written: pl.DataFrame, cells: pl.LazyFrame, field: Field) -> pl.Series:
    """The date or time that each distinct spelling means."""
    lower = CELL.str.to_lowercase().str.replace_all(r"\s+", " ")
    parts = written.with_columns(day=_day_part(lower), clock=_clock(lower))
    clear = [_read(_DAY, each) for each in _CLEAR]
    clear += [_read(_DAY + "-1", each + "-%d") for each in _MONTHS_ONLY]
    clear += _quarter_and_week()
    parts = parts.with_columns(
        day_first=pl.coalesce(*clear, *(_read(_DAY, each) for each in _DAY_FIRST)),
        month_first=pl.coalesce(*clear, *(_read(_DAY, each) for each in _MONTH_FIRST)),
    )
    order = min(("day_first", "month_first"), key=lambda name: parts[name].null_count())
    unread = parts.filter(pl.col(order).is_null())["cell"]
    if len(unread):
        fix = "write every date the same way, best as year-month-day: 2024-01-31."
        raise bad_cells(cells, given(CELL).is_in(unread.to_list()), field, "no valid date", fix)
    if not parts["month_first"].has_nulls() and not parts["day_first"].has_nulls():
        _check_order_is_clear(parts, field)
    if not parts["clock"].to_physical().cast(pl.Boolean).any():
        return parts[order]
    return parts[order].cast(pl.Datetime("us")) + parts["clock"]


def _check_order_is_clear(parts: pl.DataFrame, field: Field) -> None:
    # Wherever dates are written with dots, the day comes first.
    dotted = CELL.str.contains(r"^\d\d?\. ?\d\d?\.")
    unclear = parts.filter((pl.col("day_first") != pl.col("month_first")) & ~dotted)
    if not unclear.is_empty():
        raise InputError(
            f"In column {field.title}, day and month cannot be told apart.",
            found=f"{first_few(unclear['cell'], 3)}; the first may be "
            f"{unclear['day_first'][0]:%d %B} or {unclear['month_first'][0]:%d %B}",
            fix="write the dates as year-month-day, such as 2024-01-31.",
        )


def _day_part(lower: pl.Expr) -> pl.Expr:
    """'monday, 3rd june 2024 10:00' as '3-jun-2024'."""
    day = lower.str.replace(_CLOCK, "").str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "")
    day = day.str.replace(r"(\d)(st|nd|rd|th)\b( of)?", "${1}")
    day = day.str.replace(_MONTH, "-" + "".join(f"${{{month}}}" for month in range(1, 13)) + "-")
    return day.str.replace_all(r"[-/., 年月日]+", "-").str.strip_chars("-")


def _read(day: pl.Expr, spelling: str) -> pl.Expr:
    shape = "-".join(_SHAPES[part] for part in spelling.split("-"))
    return pl.when(day.str.contains(f"^{shape}$")).then(day).str.to_date(spelling, strict=False)


def _quarter_and_week() -> list[pl.Expr]:
    """The first day of 2024Q3, Q3 2024 and 2024-W07."""
    quarter = _DAY.str.replace(r"^(q[1-4])-(\d{4})$", "${2}${1}")
    month = quarter.str.extract(r"^\d{4}-?q([1-4])$").cast(pl.Int8) * 3 - 2
    week = _DAY.str.extract(r"^(\d{4}-w\d\d)$")
    return [
        _read(quarter.str.head(4) + "-" + month.cast(pl.String) + "-1", "%Y-%m-%d"),
        (week + "-1").str.to_date("%G-w%V-%u", strict=False),
    ]


def _clock(lower: pl.Expr) -> pl.Expr:
    """The time since the day's midnight; in UTC where a zone is given."""
    found = lower.str.extract_groups(_CLOCK).struct

    def number(name: str) -> pl.Expr:
        return found.field(name).cast(pl.Float64, strict=False).fill_null(0)

    half = found.field("half")
    hour = pl.when(half.is_null()).then(number("hour"))
    hours = hour.otherwise(number("hour") % 12 + 12 * (half == "pm"))
    zone = number("zone_hours") * 60 + number("zone_minutes")
    offset = pl.when(found.field("sign") == "-").then(-zone).otherwise(zone)
    seconds = (hours * 60 + number("minute") - offset) * 60 + number("second")
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
