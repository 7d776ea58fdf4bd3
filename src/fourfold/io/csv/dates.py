"""Dates as people write them."""

import re
from datetime import timedelta

import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.io.csv.numbers import CELL, given, parse_numbers
from fourfold.io.store import Field, bad_cells, gather

_ISO = (
    (pl.Date, "%Y-%m-%d"),
    (pl.Datetime, "%Y-%m-%d %H:%M:%S%.f"),
    (pl.Datetime, "%Y-%m-%dT%H:%M:%S%.f"),
)
_CLOCK = (
    r"(?:t|[ ,:]+(?:at )?)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-5][0-9](?:\.[0-9]+)?))? ?(?<half>[ap]m)? ?(?<utc>z|utc|gmt)?"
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
_YEAR_FIRST = "%y-%m-%d"
_ORDERS = ("day_first", "month_first", "year_first")
_DAY = pl.col("day")
_NAMES_A_DATE = re.compile(r"date|day|month|timestamp|[_ ](on|at)\b", re.IGNORECASE)
_SERIAL_1970, _SERIAL_1990, _SERIAL_2050 = 25_569, 32_874, 54_789
_MOST_DAYS = 200 * 366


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
    moments, notes = _moments(written, cells, field)
    return given(text).replace_strict(written.to_series(), moments, default=None), notes


def from_serial_days(
    frame: pl.LazyFrame, key: str, field: Field
) -> tuple[pl.Expr, tuple[str, ...]]:
    """Dates kept as numbers (20240325, or a spreadsheet's 45376) as dates; other numbers stay."""
    days = pl.col(key)
    number = days.cast(pl.Float64).fill_nan(None)
    survey = frame.select(low=number.min(), high=number.max(), whole=(number % 1 == 0).all())
    low, high, whole = gather(survey).row(0)
    if low is None:
        return days, ()
    if whole and 1_011_900 <= low <= high <= 31_122_099:
        return _from_digits(frame, days, field)
    is_named = field.spells_gaps and _NAMES_A_DATE.search(field.title)
    if not is_named or not _SERIAL_1990 <= low <= high <= _SERIAL_2050:
        return days, ()
    seconds = ((days.cast(pl.Float64) - _SERIAL_1970) * 86_400).round()
    moments = pl.from_epoch(seconds.cast(pl.Int64, strict=False), "s")
    note = f"In column {field.title}, the numbers were read as spreadsheet dates."
    return (moments.dt.date() if whole else moments), (note,)


def _from_digits(
    frame: pl.LazyFrame, column: pl.Expr, field: Field
) -> tuple[pl.Expr, tuple[str, ...]]:
    """20240325, 25032024 or 3252024 as dates, if every number in the column is one."""
    digits = column.cast(pl.Int64, strict=False).cast(pl.String).str.zfill(8)
    cells = frame.select(cell=digits)
    written = gather(cells.drop_nulls().unique(maintain_order=True).head(_MOST_DAYS))
    year, two = r"((?:19|20)\d\d)", r"(\d\d)"
    for shape in (f"^{year}{two}{two}$", f"^{two}{two}{year}$"):
        parts = _readings(written, CELL.str.replace(shape, "${1}-${2}-${3}"))
        if not all(parts[order].has_nulls() for order in _ORDERS):
            dates = parts[_order(parts, cells, field)]
            note = f"In column {field.title}, the numbers were read as the digits of dates."
            return digits.replace_strict(parts["cell"], dates, default=None), (note,)
    return column, ()


def _moments(
    written: pl.DataFrame, cells: pl.LazyFrame, field: Field
) -> tuple[pl.Series, tuple[str, ...]]:
    """The date or time that each distinct spelling means, on the clock it was written by."""
    lower = CELL.str.to_lowercase().str.replace_all(r"\s+", " ")
    parts = _readings(written, _day_part(lower)).with_columns(**_clock(lower))
    dates, clock, notes = parts[_order(parts, cells, field)], parts["clock"], []
    # One zone's offsets differ by its summer hour at most. Several zones share no local day.
    if parts.select(pl.col("offset").max() - pl.col("offset").min() > 3600).item():
        clock -= parts["offset"].fill_null(0)
        notes.append(f"Column {field.title} has times from several zones, so its days are UTC's.")
    if (clock != 0).any():
        since_midnight = (clock * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
        dates = dates.cast(pl.Datetime("us")) + since_midnight
    return dates, tuple(notes)


def _readings(written: pl.DataFrame, day: pl.Expr) -> pl.DataFrame:
    """Each spelling's date in each order of its fields; null where that gives none."""
    clear = [_read(_DAY, each) for each in _CLEAR]
    clear += [_read(_DAY + "-1", each + "-%d") for each in _MONTHS_ONLY]
    clear += _quarter_and_week()
    return written.with_columns(day=day).with_columns(
        day_first=pl.coalesce(*clear, *(_read(_DAY, each) for each in _DAY_FIRST)),
        month_first=pl.coalesce(*clear, *(_read(_DAY, each) for each in _MONTH_FIRST)),
        year_first=pl.coalesce(*clear, _read(_DAY, _YEAR_FIRST)),
    )


def _order(parts: pl.DataFrame, cells: pl.LazyFrame, field: Field) -> str:
    """The one order of day, month and year that the column allows."""
    order = min(_ORDERS, key=lambda name: parts[name].null_count())
    unread = parts.filter(pl.col(order).is_null())["cell"]
    if len(unread):
        fix = "write every date the same way, best as year-month-day: 2024-01-31."
        raise bad_cells(cells, given(CELL).is_in(unread.to_list()), field, "no valid date", fix)
    if not parts["month_first"].has_nulls() and not parts["day_first"].has_nulls():
        _check_agree(_without_plain_dots(parts), order, "month_first", "day and month", field)
    if not parts["year_first"].has_nulls() and _year_may_be_first(parts, order):
        _check_agree(parts, order, "year_first", "day and year", field)
    return order


def _without_plain_dots(parts: pl.DataFrame) -> pl.DataFrame:
    """With dots the day comes first, unless 01.01, 02.01, 03.01 may as well be monthly dates."""
    dates = parts["day_first"].dt
    if dates.month().n_unique() == 1 < dates.day().n_unique():
        return parts
    return parts.filter(~CELL.str.contains(r"^\d\d?\. ?\d\d?\."))


def _year_may_be_first(parts: pl.DataFrame, order: str) -> bool:
    """Whether 24/01/03 is as plausible with the year first as with it last.

    Most dates with the year last are valid the other way round too, but then lie scattered over
    decades. They are in doubt if they lie as close together, or form an unbroken monthly series.
    """
    first, last = (parts[name].unique().sort() for name in ("year_first", order))
    if first[-1] - first[0] <= 1.1 * (last[-1] - last[0]) + timedelta(days=31):
        return True
    steps = (first.dt.year() * 12 + first.dt.month()).diff().drop_nulls().unique().to_list()
    # The 1st to the 28th of every month of one year would be such a series, from 2001.
    return steps in ([1], [3]) and first[0].year != 2001


def _check_agree(parts: pl.DataFrame, one: str, other: str, which: str, field: Field) -> None:
    unclear = parts.filter(pl.col(one) != pl.col(other))
    if not unclear.is_empty():
        shown = "%d %B %Y" if other == "year_first" else "%d %B"
        raise InputError(
            f"In column {field.title}, {which} cannot be told apart.",
            found=f"{first_few(unclear['cell'], 3)}; the first may be "
            f"{unclear[one][0]:{shown}} or {unclear[other][0]:{shown}}",
            fix="write the dates as year-month-day, such as 2024-01-31.",
        )


def _day_part(lower: pl.Expr) -> pl.Expr:
    """'monday, 3rd june 2024 10:00' as '3-jun-2024'."""
    day = lower.str.replace(_CLOCK, "").str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "")
    day = day.str.replace(r"^(\d\d年)", "20${1}").str.replace(r"(\d)(st|nd|rd|th)\b( of)?", "${1}")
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


def _clock(lower: pl.Expr) -> dict[str, pl.Expr]:
    """In seconds: the time since the local midnight, and the offset from UTC if one is given."""
    found = lower.str.extract_groups(_CLOCK).struct

    def number(name: str) -> pl.Expr:
        return found.field(name).cast(pl.Float64, strict=False).fill_null(0)

    half = found.field("half")
    hour = pl.when(half.is_null()).then(number("hour"))
    hours = hour.otherwise(number("hour") % 12 + 12 * (half == "pm"))
    zone = number("zone_hours") * 60 + number("zone_minutes")
    is_zoned = found.field("sign").is_not_null() | found.field("utc").is_not_null()
    return {
        "clock": (hours * 60 + number("minute")) * 60 + number("second"),
        "offset": 60 * pl.when(found.field("sign") == "-").then(-zone).when(is_zoned).then(zone),
    }
