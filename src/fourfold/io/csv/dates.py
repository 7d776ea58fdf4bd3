"""Dates and times in text or in numbers, parsed by Polars in whichever format fits the column.

Polars can infer a format, but it goes by the first value and takes 01/02/2024 for the 1st of
February. So each candidate format is tried on the distinct values, and a column that two formats
read differently is an error.
"""

import re
from collections.abc import Iterable
from datetime import timedelta

import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.io.csv.numbers import CELL, non_missing, parse_numbers
from fourfold.io.store import Field, bad_cells, run_query

# These are parsed in place, with no table of distinct values.
_ISO_FORMATS = (
    (pl.Date, "%Y-%m-%d"),
    (pl.Datetime, "%Y-%m-%d %H:%M:%S%.f"),
    (pl.Datetime, "%Y-%m-%dT%H:%M:%S%.f"),
)
# For text with a dash between its fields. %B takes a month's short name too.
_UNAMBIGUOUS_FORMATS = ("%Y-%m-%d", "%Y-%B-%d", "%d-%B-%Y", "%d-%B-%y", "%B-%d-%Y", "%B-%d-%y")
_FORMATS_BY_ORDER = {
    "day_first": ("%d-%m-%Y", "%d-%m-%y"),
    "month_first": ("%m-%d-%Y", "%m-%d-%y"),
    "year_first": ("%y-%m-%d",),
}
# For a month or a week, once "-1" has been added for its first day.
_PERIOD_FORMATS = ("%Y-%m-%d", "%m-%Y-%d", "%B-%Y-%d", "%Y-%B-%d", "%G-w-%V-%u")
_CLOCK_FORMATS = (
    *("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"),
    *("%H:%M:%S%.f %p", "%H:%M %p"),  # 14:05 pm
)
# Polars takes 24 for the year 24 under %Y, and 4 for 2004 under %y.
_FIELD_WIDTHS = {"%Y": r"\d{4}", "%G": r"\d{4}", "%y": r"\d\d", "%V": r"\d\d"}
_QUARTERS = {"q-1": "jan", "q-2": "apr", "q-3": "jul", "q-4": "oct"}
_TIME_SUFFIX = (
    r"(?:t|[ ,:]+(?:at )?)(?<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?)"
    r" ?(?<zone>(?:z|utc|gmt)?(?:[-+][\d:]+)?)$"
)
_DAY, _CLOCK, _ZONE = map(pl.col, ("day", "clock", "zone"))

_DATE_HEADER = re.compile(r"date|day|month|timestamp|[_ ](on|at)\b", re.IGNORECASE)
_SERIAL_1970, _SERIAL_1990, _SERIAL_2050 = 25_569, 32_874, 54_789
_MOST_DAYS = 200 * 366


def parse_times(
    cells: pl.LazyFrame, field: Field, mark: str | None, text: pl.Expr
) -> tuple[pl.Expr, tuple[str, ...]]:
    """The expression that reads `text` as dates, or as numbers if it holds those."""
    present = cells.select(non_missing(CELL)).drop_nulls()
    first = run_query(present.head(1)).to_series()
    if first.str.contains(r"^[-+]?[0-9]+([.,][0-9]+)?$").all():
        return parse_numbers(cells, field, mark, text)
    for dtype, iso_format in _ISO_FORMATS:
        misfit = CELL.str.strptime(dtype, iso_format, strict=False).is_null()
        misfit |= CELL.str.slice(4, 1) != "-"
        if run_query(present.filter(misfit).head(1)).is_empty():
            parsed = non_missing(text).str.strptime(dtype, iso_format)
            # Spreadsheets keep a date as its midnight.
            timed = present.filter(~CELL.str.contains(r"^.{10}(.00:00:00(\.0+)?)?$"))
            return (parsed.dt.date() if run_query(timed.head(1)).is_empty() else parsed), ()
    distinct = run_query(present.unique(maintain_order=True))
    times, notes = _parse_distinct(distinct, cells, field)
    return non_missing(text).replace_strict(distinct.to_series(), times, default=None), notes


def dates_from_numbers(
    frame: pl.LazyFrame, key: str, field: Field
) -> tuple[pl.Expr, tuple[str, ...]]:
    """Dates kept as numbers (20240325, or a spreadsheet's 45376) as dates; other numbers stay."""
    days = pl.col(key)
    number = days.cast(pl.Float64).fill_nan(None)
    profile = frame.select(low=number.min(), high=number.max(), whole=(number % 1 == 0).all())
    low, high, whole = run_query(profile).row(0)
    if low is None:
        return days, ()
    if whole and 1_011_900 <= low <= high <= 31_122_099:
        return _from_digits(frame, days, field)
    is_named = field.has_na_strings and _DATE_HEADER.search(field.title)
    if not is_named or not _SERIAL_1990 <= low <= high <= _SERIAL_2050:
        return days, ()
    seconds = ((days.cast(pl.Float64) - _SERIAL_1970) * 86_400).round()
    times = pl.from_epoch(seconds.cast(pl.Int64, strict=False), "s")
    note = f"In column {field.title}, the numbers were read as spreadsheet dates."
    return (times.dt.date() if whole else times), (note,)


def _from_digits(
    frame: pl.LazyFrame, column: pl.Expr, field: Field
) -> tuple[pl.Expr, tuple[str, ...]]:
    """20240325, 25032024 or 3252024 as dates, if every number in the column is one."""
    digits = column.cast(pl.Int64, strict=False).cast(pl.String).str.zfill(8)
    cells = frame.select(cell=digits)
    distinct = run_query(cells.drop_nulls().unique(maintain_order=True).head(_MOST_DAYS))
    year, two = r"((?:19|20)\d\d)", r"(\d\d)"
    for shape in (f"^{year}{two}{two}$", f"^{two}{two}{year}$"):
        dashed = distinct.with_columns(day=CELL.str.replace(shape, "${1}-${2}-${3}"))
        candidates = _with_candidates(dashed)
        if not all(candidates[order].has_nulls() for order in _FORMATS_BY_ORDER):
            dates = candidates[_field_order(candidates, cells, field)]
            note = f"In column {field.title}, the numbers were read as the digits of dates."
            return digits.replace_strict(distinct["cell"], dates, default=None), (note,)
    return column, ()


def _parse_distinct(
    distinct: pl.DataFrame, cells: pl.LazyFrame, field: Field
) -> tuple[pl.Series, tuple[str, ...]]:
    """The date or time that each distinct value means, on the clock it was written by."""
    text = distinct["cell"].str.to_lowercase().str.replace_all(r"\s+", " ")
    parts = distinct.hstack(text.str.extract_groups(_TIME_SUFFIX).struct.unnest())
    parts = _with_times(parts.with_columns(day=text.str.replace(_TIME_SUFFIX, "")))
    # A value whose time is invalid has no date either.
    parts = _with_candidates(parts.with_columns(day=pl.when("is_valid").then(_DAY)))
    dates, clock, notes = parts[_field_order(parts, cells, field)], parts["since_midnight"], []
    # One zone's offsets differ by its summer hour at most. Several zones share no local day.
    if parts.select(pl.col("offset").max() - pl.col("offset").min() > timedelta(hours=1)).item():
        clock -= parts["offset"].fill_null(timedelta())
        notes.append(f"Column {field.title} has times from several zones, so its days are UTC's.")
    if (clock != timedelta()).any():
        dates = dates.cast(pl.Datetime("us")) + clock
    return dates, tuple(notes)


def _with_times(parts: pl.DataFrame) -> pl.DataFrame:
    """Add the local time `since_midnight`, any `offset` from UTC, and whether both parsed."""
    clocks = parts.select(_CLOCK.unique())
    clock = _CLOCK.str.replace(r"^0+(:.*m)$", "12${1}")  # in Japan, 0:05 pm is just after noon
    time = pl.coalesce(clock.str.to_time(each, strict=False) for each in _CLOCK_FORMATS)
    clocks = clocks.with_columns(since_midnight=time.cast(pl.Duration("us")))
    zones = parts.select(_ZONE.unique()).filter(_ZONE != "")
    signed = _ZONE.str.strip_chars_start("zutcgm").replace("", "+00")
    epoch = ("1970-01-01 00:00" + signed).str.to_datetime("%F %R%#z", strict=False)
    zones = zones.with_columns(offset=-epoch.dt.epoch("us").cast(pl.Duration("us")))
    for key, parsed in (("clock", clocks), ("zone", zones)):
        parts = parts.join(parsed, on=key, how="left", maintain_order="left")
    since_midnight, offset = pl.col("since_midnight"), pl.col("offset")
    is_valid = since_midnight.is_not_null() & ((_ZONE == "") | offset.is_not_null())
    return parts.with_columns(
        since_midnight.fill_null(timedelta()), is_valid=_CLOCK.is_null() | is_valid
    )


def _with_candidates(parts: pl.DataFrame) -> pl.DataFrame:
    """Add the date of `day` under each order of day, month and year; null where there is none."""
    days = parts.select(_DAY.unique()).with_columns(dashed=_dashed(_DAY))
    dashed = pl.col("dashed")
    period = dashed.str.replace_many(_QUARTERS) + "-1"
    days = days.with_columns(
        unambiguous=pl.coalesce(
            _to_date(dashed, _UNAMBIGUOUS_FORMATS), _to_date(period, _PERIOD_FORMATS)
        )
    )
    candidates = {
        order: pl.coalesce("unambiguous", _to_date(dashed, formats))
        for order, formats in _FORMATS_BY_ORDER.items()
    }
    return parts.join(days.select(_DAY, **candidates), on="day", how="left", maintain_order="left")


def _dashed(day: pl.Expr) -> pl.Expr:
    """The fields of a date with a dash between each two: 'monday, 3rd june 2024' as 3-june-2024."""
    day = day.str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "")
    day = day.str.replace(r"^(\d\d年)", "20${1}").str.replace(r"(\d)(st|nd|rd|th)\b( of)?", "${1}")
    day = day.str.replace(r"sept(ember)?", "sep").str.replace_all("[a-z]+", "-${0}-")
    return day.str.replace_all(r"[-/., 年月日]+", "-").str.strip_chars("-")


def _to_date(dashed: pl.Expr, formats: Iterable[str]) -> pl.Expr:
    """The date by the first of the formats that fits."""

    def parsed(date_format: str) -> pl.Expr:
        shape = "-".join(_FIELD_WIDTHS.get(part, r"\w+") for part in date_format.split("-"))
        fitting = pl.when(dashed.str.contains(f"^{shape}$")).then(dashed)
        return fitting.str.to_date(date_format, strict=False)

    return pl.coalesce(map(parsed, formats))


def _field_order(candidates: pl.DataFrame, cells: pl.LazyFrame, field: Field) -> str:
    """The one order of day, month and year that the column allows; an error if none, or two."""
    order = min(_FORMATS_BY_ORDER, key=lambda name: candidates[name].null_count())
    unread = candidates.filter(pl.col(order).is_null())["cell"]
    if len(unread):
        fix = "write every date the same way, best as year-month-day: 2024-01-31."
        raise bad_cells(
            cells, non_missing(CELL).is_in(unread.to_list()), field, "no valid date", fix
        )
    if not candidates["month_first"].has_nulls() and not candidates["day_first"].has_nulls():
        _check_agree(_without_dotted(candidates), order, "month_first", "day and month", field)
    if not candidates["year_first"].has_nulls() and _year_may_be_first(candidates, order):
        _check_agree(candidates, order, "year_first", "day and year", field)
    return order


def _without_dotted(candidates: pl.DataFrame) -> pl.DataFrame:
    """The values left in doubt once those with dots are taken to have the day first.

    That is the custom, but 01.01, 02.01, 03.01 may as well be monthly dates, and stay in doubt.
    """
    dates = candidates["day_first"].dt
    if dates.month().n_unique() == 1 < dates.day().n_unique():
        return candidates
    return candidates.filter(~CELL.str.contains(r"^\d\d?\. ?\d\d?\."))


def _year_may_be_first(candidates: pl.DataFrame, order: str) -> bool:
    """Whether 24/01/03 is as plausible with the year first as with it last.

    Most dates with the year last are valid the other way round too, but then lie scattered over
    decades. They are in doubt if they lie as close together, or form an unbroken monthly series.
    """
    first, last = (candidates[name].unique().sort() for name in ("year_first", order))
    if first[-1] - first[0] <= 1.1 * (last[-1] - last[0]) + timedelta(days=31):
        return True
    steps = (first.dt.year() * 12 + first.dt.month()).diff().drop_nulls().unique().to_list()
    # The 1st to the 28th of every month of one year would be such a series, from 2001.
    return steps in ([1], [3]) and first[0].year != 2001


def _check_agree(candidates: pl.DataFrame, one: str, other: str, which: str, field: Field) -> None:
    """Refuse a column that two orders both read, as different dates."""
    unclear = candidates.filter(pl.col(one) != pl.col(other))
    if not unclear.is_empty():
        shown = "%d %B %Y" if other == "year_first" else "%d %B"
        raise InputError(
            f"In column {field.title}, {which} cannot be told apart.",
            found=f"{first_few(unclear['cell'], 3)}; the first may be "
            f"{unclear[one][0]:{shown}} or {unclear[other][0]:{shown}}",
            fix="write the dates as year-month-day, such as 2024-01-31.",
        )
