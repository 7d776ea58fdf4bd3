"""Leave out the rows that are too young for their outcome to be known."""

from dataclasses import replace

import narwhals as nw

from fourfold.engine.query import collect, count_rows
from fourfold.errors import InputError, add_option, in_shell, option, plural
from fourfold.io.table import Columns
from fourfold.spec.notes import Note
from fourfold.spec.times import DAY, Time


def matured(
    read: Columns, dated: bool, matures: Time | None, as_of: Time | None
) -> tuple[Columns, int, tuple[Note, ...]]:
    """The rows that were at least `matures` old at the extract, how many were not, and notes."""
    if matures is None:
        if as_of is not None:
            raise InputError(
                f"{option('as_of')} goes with {option('matures')}.",
                fix=f"{add_option('matures', '60d')}, or leave it out.",
            )
        return read, 0, ()
    if "time" not in read.names:
        raise InputError(
            f"{option('matures')} needs the time of each row.",
            fix=f"name its column with {option('time')}.",
        )
    _check_units(read.names["time"], dated, matures, as_of)
    time = nw.col("time").cast(nw.Float64)
    first, last = collect(read.frame.select(first=time.min(), last=time.max())).row(0)
    if last is None:
        return read, 0, ()
    if not dated and matures.value and _calendar_codes(first, last):
        raise InputError(
            f"Column {read.names['time']!r} seems to hold a year and a month or week, which "
            "cannot be counted back across New Year.",
            found=f"{first:.0f} to {last:.0f}",
            fix=f"write them as dates, such as 2026-03-01, and give {option('matures')} a unit, "
            "such as 3mo.",
        )
    # A date stands for its whole day.
    if as_of and (last >= as_of.value + DAY if dated else last > as_of.value):
        as_of_given = f"--as-of {as_of.text}" if in_shell() else option("as_of", as_of.text)
        raise InputError(
            f"Column {read.names['time']!r} has rows after {as_of_given}.",
            fix=f"give the day on which the labels were extracted, or leave {option('as_of')} out.",
        )
    young = time > max(last, as_of.value if as_of else last) - matures.value
    if not (count := count_rows(read.frame.filter(young))):
        return read, 0, ()
    kept = read.frame.filter(~young | time.is_null())
    if not count_rows(kept):
        raise InputError(
            f"No row is {matures.text} old, so no outcome is final yet.",
            fix=f"include older rows, or give the day of the extract with {option('as_of')}.",
        )
    when = as_of.text if as_of else "the last row"
    note = (
        f"Left out {plural(count, 'row')} under {matures.text} old as of {when}, whose outcome "
        "may not be known yet."
    )
    return replace(read, frame=kept), count, (Note("left-out", note),)


def _calendar_codes(first: float, last: float) -> bool:
    """Whether these are a year and a month or week, as 202511 and 202602 are, across New Year."""
    codes = all(199_000 < end < 210_000 and end % 100 in range(1, 54) for end in (first, last))
    return codes and first // 100 < last // 100


def _check_units(name: str, dated: bool, matures: Time, as_of: Time | None) -> None:
    """Refuse a duration or a date where the times are plain numbers, and the reverse."""
    holds = f"Column {name!r} holds {'dates' if dated else 'plain numbers'}"
    if matures.value and matures.dated != dated:
        raise InputError(
            f"{holds}, so {option('matures')} cannot be {matures.text}.",
            fix=f"add a unit, as in {matures.text}d." if dated else "give a number in its units.",
        )
    if as_of and as_of.dated != dated:
        raise InputError(
            f"{holds}, so {option('as_of')} cannot be {as_of.text}.",
            fix="write it as 2026-12-31." if dated else "give a number in its units.",
        )
