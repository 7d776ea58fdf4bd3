"""How a delimited file is laid out, judged from its first lines."""

import importlib.util
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from fourfold.errors import InputError
from fourfold.io.content import MOST_LINE_BYTES, line_too_long, not_text
from fourfold.io.csv.layout import HEAD_ROWS, Row, header_position, numeric_columns
from fourfold.io.csv.numbers import looks_numeric
from fourfold.io.headers import check_width

# The comma comes last, since on a tie it is more likely a decimal mark.
_SEPARATORS = "\t;|,"
_LONE_NUMBER = re.compile(r"(-?\d+(,\d+)?)?\s*")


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
