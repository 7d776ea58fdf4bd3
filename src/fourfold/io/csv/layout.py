"""Where the table is among the rows that people put around it."""

import re
from collections.abc import Sequence
from statistics import median_low

from fourfold.io.csv.numbers import MISSING_WORDS, looks_numeric

Row = Sequence[str]
"""The cells of one row, without stray spaces."""

HEAD_ROWS = 200
MOST_FOOTERS = 10
_MOST_DETAILS = 20

SUMMARY = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)
_REMARK = re.compile(r"```|#.*|\(\d+ rows?( affected)?\)|(source|notes?):.*", re.IGNORECASE)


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
