"""How a delimited file is laid out: its separator, and where the table is among other rows."""

import importlib.util
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import median_low
from typing import Any

from fourfold.errors import InputError
from fourfold.io.content import MOST_LINE_BYTES, line_too_long, not_text
from fourfold.io.csv.numbers import MISSING_WORDS, looks_numeric
from fourfold.io.headers import check_width

# The comma comes last, since on a tie it is more likely a decimal mark.
_SEPARATORS = "\t;|,"
_LONE_NUMBER = re.compile(r"(-?\d+(,\d+)?)?\s*")

Row = Sequence[str]
"""The cells of one row, without stray spaces."""

HEAD_ROWS = 200
MOST_FOOTERS = 10
_MOST_DETAILS = 20

SUMMARY = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)
_REMARK = re.compile(r"```|#.*|\(\d+ rows?( affected)?\)|(source|notes?):.*", re.IGNORECASE)


def _private_csv_module() -> Any:
    """A second instance of the csv module's parser, with a limit on a cell of its own.

    `csv.field_size_limit` would change the limit for the whole process.
    """
    spec: Any = importlib.util.find_spec("_csv")
    engine = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(engine)
    engine.field_size_limit(MOST_LINE_BYTES)
    return engine


_CSV = _private_csv_module()
SplitError: type[Exception] = _CSV.Error


@dataclass(frozen=True)
class Dialect:
    """A delimited file's separator and header, and its first rows."""

    separator: str
    lines_above: int
    """Lines up to and including the header."""
    header: tuple[str, ...]
    body: tuple[Row, ...]
    """The first rows of data."""


def split_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each row."""
    rows: Iterator[list[str]] = _CSV.reader(
        lines, delimiter=separator, skipinitialspace=True, strict=strict
    )
    return rows


def holds_rows(cell: str, dialect: Dialect) -> bool:
    """Whether a quoted cell is really several rows, between two stray marks such as dittos."""
    lines = [line.split(dialect.separator) for line in re.split(r"[\r\n]+", cell)]
    if len(lines) < 2 or len(dialect.header) < 2:
        return False
    first, *middle, last = lines
    rows = [*middle, [*last, *first[1:]]]
    if any(len(row) != len(dialect.header) for row in rows):
        return False
    if not (first[0].strip() or last[-1].strip()):
        return True
    columns = [at for at in numeric_columns(dialect.body) if at < len(dialect.header)]
    return bool(columns) and all(looks_numeric(row[at].strip()) for row in rows for at in columns)


def detect_dialect(head: str, name: str) -> Dialect:
    """The dialect of a file that starts with these whole lines."""
    if "\0" in head[:64].partition("\n")[0]:
        raise not_text(name)
    lines = list(islice(io.StringIO(head, newline=""), 20 * HEAD_ROWS))
    if not re.search(rf"[^\s{_SEPARATORS}]", head):
        raise empty(name)
    if max(map(len, lines)) > MOST_LINE_BYTES:
        raise line_too_long(name)
    separators = _SEPARATORS
    if declared := re.match(r'"?sep=([,;|\t:^~])\W*$', lines[0]):
        separators, lines[0] = declared[1], "\n"
    elif "," not in lines[0] and all(_LONE_NUMBER.fullmatch(line) for line in lines[1:]):
        separators = "\t"
    readings = {separator: _first_rows(lines, separator) for separator in separators}
    separator = max(readings, key=lambda each: _width_consistency(readings[each][0]))
    rows, line_ends = readings[separator]
    if not any(map(any, rows)):
        raise empty(name)
    check_width(max(map(len, rows)), name)
    at = header_position(rows)
    header, body = tuple(rows[at]), tuple(row for row in rows[at + 1 :] if any(row))
    if _has_row_names(header, body) and "".join(lines[line_ends[at] :]).startswith('"'):
        header = ("", *header)
    return Dialect(separator, line_ends[at], header, body)


def empty(name: str) -> InputError:
    """The error for a file with nothing in it."""
    return InputError(f"{name} is empty.", fix="check that the export finished, and save it again.")


def _first_rows(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The first rows, and how many lines have passed at the end of each."""
    remaining = iter(lines)
    rows: list[Row] = []
    line_ends = []
    with suppress(SplitError):
        for row in islice(split_rows(remaining, separator), HEAD_ROWS):
            rows.append([cell.strip() for cell in row])
            line_ends.append(len(lines) - remaining.__length_hint__())  # type: ignore[attr-defined]
    return rows, line_ends


def _width_consistency(rows: list[Row]) -> tuple[int, bool]:
    """How many rows share one width above 1, and whether the split leaves no loose quotes."""
    widths = Counter(len(row) for row in rows if any(row))
    even = max((count for width, count in widths.items() if width > 1), default=0)
    return even, not any('"' in cell for row in rows[:20] for cell in row)


def _has_row_names(header: Row, body: tuple[Row, ...]) -> bool:
    """Whether each row starts with a name that has no header cell, as R's write.table has it."""
    one_more = all(len(row) == len(header) + 1 for row in body)
    return one_more and any(row[-1] for row in body) and len({row[0] for row in body}) == len(body)


def header_position(rows: Sequence[Row]) -> int:
    """Which of a table's first rows names its columns. At least one of them is not empty."""
    used = [at for at, row in enumerate(rows) if any(row)]
    body = [rows[at] for at in used[len(used) // 2 :]]
    half = median_low(map(_filled, body)) / 2
    wide = [at for at in used if _filled(rows[at]) > half] or used
    numeric = numeric_columns(body)
    fresh = [at for at in wide[1:_MOST_DETAILS] if _starts_a_table(rows, at, numeric)]
    if fresh:
        wide = wide[wide.index(fresh[0]) :]
    data = (at for at in wide if any(looks_numeric(_cell(rows[at], column)) for column in numeric))
    first_data = next(data, 0)
    above = [at for at in wide if at < first_data]
    # Of rows that name as many columns the first wins, since units follow the header.
    return max(above or wide[:1], key=lambda at: (rows[at][0][:2] != "# ", _names(rows[at])))


def _starts_a_table(rows: Sequence[Row], at: int, numeric: Sequence[int]) -> bool:
    """Whether this is a row of words after an empty row, none also a value in its column."""
    row, below = rows[at], [each for each in rows[at + 1 :] if any(each)]
    if any(rows[at - 1]) or not below or _names(row) < _filled(below[0]):
        return False
    if any(looks_numeric(cell) or (cell and cell.lower() in MISSING_WORDS) for cell in row):
        return False
    named = [(column, cell.casefold()) for column, cell in enumerate(row) if cell]
    others = [*rows[:at], *below]
    if any(_cell(other, column).casefold() == cell for other in others for column, cell in named):
        return False
    has_repeats = any(
        len({_cell(each, column) for each in below}) < len(below) for column, _ in named
    )
    return bool(numeric) or has_repeats


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _filled(row: Row) -> int:
    """How many cells are filled. The first always counts: pandas and R leave an index unnamed."""
    return 1 + sum(map(bool, row[1:]))


def _names(row: Row) -> int:
    return len({row[0]} | {cell for cell in row if cell.lower() not in MISSING_WORDS})


def numeric_columns(body: Sequence[Row]) -> list[int]:
    """The columns that hold numbers in most of the first rows."""
    return [
        column
        for column in range(max(map(len, body), default=0))
        if 2 * sum(looks_numeric(_cell(row, column)) for row in body[:9]) > len(body[:9])
    ]


def count_footers(last: Sequence[Row], body: Sequence[Row]) -> int:
    """How many last rows are labelled totals or remarks, with any words under such a total."""
    count = 0
    for at, row in enumerate(reversed(last), start=1):
        has_numbers = any(map(looks_numeric, row))
        if _is_footer(row, body, last) and (has_numbers or count == at - 1):
            count = at
        elif has_numbers:
            break
    return count


def _is_footer(row: Row, body: Sequence[Row], last: Sequence[Row]) -> bool:
    """Whether a last row is a total or a remark, unlike the rows at both ends of the table."""
    filled = [(column, cell) for column, cell in enumerate(row) if cell]
    if not filled or len(body) < 2:
        return False
    column, first = filled[0]
    others = [_cell(other, column) for other in body if other != row]
    is_prose = first.count(" ") > 1 and not any(" " in other for other in others)
    if len(filled) == 1 and (is_prose or _REMARK.fullmatch(first)):
        return _filled(body[0]) > 1
    if not SUMMARY.fullmatch(first) or not all(looks_numeric(cell) for _, cell in filled[1:]):
        return False
    # A class of that name may fill the end of a sorted table; a total is printed twice at most.
    repeats = sum(_cell(other, column) == first for other in last)
    recurs = repeats > 2 or any(_cell(other, column) == first for other in last if other != row)
    return len(filled) > 1 and first not in others and not recurs
