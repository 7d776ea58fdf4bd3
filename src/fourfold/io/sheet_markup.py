"""What an xlsx file's markup says that its cell values do not: extent, merges and formulas."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import IO
from xml.etree import ElementTree

from fourfold.io.content import blocks

Address = tuple[int, int]
"""A cell's row and column, from 0."""

_CELL = rb'<(?:\w+:)?c\s(?:[^>]*?\s)?r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)><(?!/)")
_FORMULA = re.compile(
    _CELL + rb"([^>]*)><(?:\w+:)?f\b[^>]*?(?:/>|>([^<]*)</[^>]*>)(?:<(?:\w+:)?v>([^<]*))?"
)
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_DOWN_A_COLUMN = re.compile(
    rb"SUBTOTAL\(\d+,\w*\[|(?:SUBTOTAL|SUM|AVERAGE|COUNTA?)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)$",
    re.IGNORECASE,
)


@dataclass
class Markup:
    """One sheet, as far as it can be known without loading its grid."""

    is_visible: bool = True
    filled: int = 0
    corner: Address = (0, 0)
    """The last row and the last column that hold anything."""
    area: int = 0
    merged: list[tuple[Address, int]] = field(default_factory=list)
    """The first cell and the last row of each merge."""
    uncalculated: list[Address] = field(default_factory=list)
    totals: set[Address] = field(default_factory=set)
    """Formulas that sum or average their own column."""


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def cell_name(address: Address) -> str:
    """(2, 27) as AB3."""
    letters, column = "", address[1] + 1
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(65 + last) + letters
    return f"{letters}{address[0] + 1}"


def read_markup(file: IO[bytes], sheet: str) -> Markup:
    """Empty for the formats that are not xlsx."""
    if not zipfile.is_zipfile(file):
        return Markup()
    with zipfile.ZipFile(file) as archive:
        try:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
            member = archive.open(target[1:] if target.startswith("/") else f"xl/{target}")
        except (KeyError, StopIteration, ElementTree.ParseError):
            return Markup()
        settings = book.find("{*}calcPr")
        is_stale = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        with member:
            markup = _survey(_whole_rows(member), is_stale)
    markup.is_visible = entry.get("state", "visible") == "visible"
    return markup


def _whole_rows(member: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks(member):
        rows, end, rest = (rest + block).rpartition(b"row>")
        yield re.sub(rb">\s+<", b"><", rows + end)
    yield rest


def _survey(pieces: Iterator[bytes], is_stale: bool) -> Markup:
    """A library that writes formulas stores no result, or else 0 in a workbook marked stale."""
    markup, rows, columns = Markup(), set[int](), set[int]()
    zeros: list[Address] = []
    calculated = set()
    for piece in pieces:
        if cells := _FILLED.findall(piece):
            letters, numbers = zip(*cells, strict=True)
            markup.filled += len(cells)
            columns.update(map(_column, set(letters)))
            rows.update(each(map(int, set(numbers))) - 1 for each in (min, max))
        for column, first, last in _MERGE.findall(piece):
            markup.merged.append(((int(first) - 1, _column(column)), int(last) - 1))
        has_formulas = re.search(rb"[<:]f[ >]", piece)
        for column, row, attributes, formula, value in (
            _FORMULA.findall(piece) if has_formulas else ()
        ):
            address = (int(row) - 1, _column(column))
            # A running total sums another column than its own.
            if (summed := _DOWN_A_COLUMN.match(formula)) and summed[1] in (None, column):
                markup.totals.add(address)
            if not value and b't="str"' not in attributes:
                markup.uncalculated.append(address)
            elif is_stale and value == b"0":
                zeros.append(address)
            else:
                calculated.add(address[1])
    markup.uncalculated += [address for address in zeros if address[1] not in calculated]
    if rows:
        markup.corner = (max(rows), max(columns))
        markup.area = (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1)
    return markup
