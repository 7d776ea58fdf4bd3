"""Excel workbooks: cell values from fastexcel, and from xlsx markup what it does not report.

That is a sheet's extent, its merged cells and its formulas.
"""

import dataclasses
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import IO, TYPE_CHECKING, Any
from xml.etree import ElementTree

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.query import damaged
from fourfold.errors import InputError, first_few, option, plural
from fourfold.io.content import UNPACKING_ERRORS, Content, Spilled, blocks, start_of, stream
from fourfold.io.csv.dialect import (
    HEAD_ROWS,
    MOST_FOOTERS,
    Row,
    count_footers,
    empty,
    header_position,
)
from fourfold.io.csv.numbers import looks_numeric, stripped
from fourfold.io.frames import MemoryStore
from fourfold.io.headers import folded
from fourfold.io.store import Field, Store

if TYPE_CHECKING:
    from fastexcel import ExcelReader


# The reader holds every cell between a sheet's corners, filled or not.
MOST_EMPTY_CELLS = 3_000_000
_MOST_CELLS_PER_FILLED = 20

_ROW = "row"
_CELLS = pl.exclude(_ROW)

Address = tuple[int, int]
"""A cell's row and column, from 0."""

_CELL_TAG = rb'<(?:\w+:)?c\s(?:[^>]*?\s)?r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL_TAG + rb"[^>]*(?<!/)><(?!/)")
_FORMULA = re.compile(
    _CELL_TAG + rb"([^>]*)><(?:\w+:)?f\b[^>]*?(?:/>|>([^<]*)</[^>]*>)(?:<(?:\w+:)?v>([^<]*))?"
)
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_DOWN_A_COLUMN = re.compile(
    rb"SUBTOTAL\(\d+,\w*\[|(?:SUBTOTAL|SUM|AVERAGE|COUNTA?)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)$",
    re.IGNORECASE,
)


@dataclasses.dataclass
class _SheetMarkup:
    """One sheet, as far as it can be known without loading its grid."""

    is_visible: bool = True
    filled: int = 0
    corner: Address = (0, 0)
    """The last row and the last column that hold anything."""
    area: int = 0
    merged: list[tuple[Address, int]] = dataclasses.field(default_factory=list)
    """The first cell and the last row of each merge."""
    uncalculated: list[Address] = dataclasses.field(default_factory=list)
    totals: set[Address] = dataclasses.field(default_factory=set)
    """Formulas that sum or average their own column."""


class SheetStore(MemoryStore):
    """A sheet's table, and the cells in each column that hold a formula but not its result."""

    has_na_strings = True

    def __init__(self, header: Row, body: pl.DataFrame, uncalculated: list[list[Address]]) -> None:
        super().__init__(header, body.to_series, body.height)
        self._uncalculated = uncalculated

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        for field in fields.values():
            if (cells := self._uncalculated[field.position]) and field.role != "searched":
                raise InputError(
                    f"Column {field.title} has {plural(len(cells), 'formula')} that "
                    f"{'was' if len(cells) == 1 else 'were'} never calculated.",
                    found=f"cells {first_few(map(_cell_name, cells), 3)}",
                    fix="open the workbook in a spreadsheet program, recalculate it and save it.",
                )
        return super().fetch(fields, collect)


def open_workbook(content: Content, name: str, sheet: str | None) -> Store:
    """The named sheet, or else the first that holds a table."""
    import fastexcel

    @cache
    def markup_of(title: str) -> _SheetMarkup:
        with stream(content) as file:
            return _read_markup(file, title)

    try:
        book = fastexcel.read_excel(start_of(content) if isinstance(content, Spilled) else content)
        chosen, others = _choose(book, name, sheet, markup_of)
        markup = markup_of(chosen)
        if _is_too_sparse(markup):
            raise InputError(
                f"Sheet {chosen!r} of {name} spans more than {MOST_EMPTY_CELLS:,} empty cells.",
                found=f"{plural(markup.filled, 'filled cell')}, out to {_cell_name(markup.corner)}",
                fix="clear the stray cells far from the table, or copy it to a new sheet.",
            )
        cells = _cells(book, chosen)
    except (fastexcel.FastExcelError, *UNPACKING_ERRORS) as error:
        raise damaged(name, error) from error
    store = _table_in(cells, markup, name)
    if others:
        store.note_guess(f"Read sheet {chosen!r} of {name}", "sheet", first_few(others))
    return store


def _is_too_sparse(markup: _SheetMarkup) -> bool:
    most = max(MOST_EMPTY_CELLS + markup.filled, _MOST_CELLS_PER_FILLED * markup.filled)
    return markup.area > most


def _choose(
    book: "ExcelReader", name: str, sheet: str | None, markup_of: Callable[[str], _SheetMarkup]
) -> tuple[str, tuple[str, ...]]:
    """The sheet to read and, if it was a guess, the others."""
    names = book.sheet_names
    if sheet is not None:
        matches = [each for each in names if folded(each) == folded(str(sheet))]
        if not matches:
            raise InputError(
                f"{name} has no sheet {sheet!r}.",
                found=f"sheets {first_few(names, 20)}",
                fix=f"name one of these with {option('sheet')}.",
            )
        return matches[0], ()
    if not names:
        raise empty(name)
    if len(names) == 1:
        return names[0], ()

    def holds_table(title: str) -> bool:
        if _is_too_sparse(markup := markup_of(title)):
            return markup.is_visible
        start = book.load_sheet(title, header_row=None, n_rows=2)
        return start.visible == "visible" and start.width > 1 and start.height > 1

    tables = list(filter(holds_table, names))
    chosen = (tables or names)[0]
    if len(tables) == 1:
        return chosen, ()
    return chosen, tuple(each for each in names if each != chosen)


def _cells(book: "ExcelReader", title: str) -> pl.DataFrame:
    """Every cell as text, so that no column's type is judged by some of its rows.

    Rows keep their places in the sheet, and each column is named by its own.
    """
    sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
    numbers = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float").to_polars()
    # As text, the reader rounds numbers to nine decimals.
    exact = [
        pl.when(pl.lit(written).cast(pl.Float64, strict=False) != number)
        .then(number.cast(pl.String))
        .otherwise(stripped(pl.lit(written)))
        .alias(str(column.absolute_index))
        for column, written, number in zip(
            sheet.selected_columns, sheet.to_polars(), numbers, strict=True
        )
        if written.count()
    ]
    return pl.select(exact)


def _rows(cells: pl.DataFrame) -> list[Row]:
    return [[cell or "" for cell in row] for row in cells.select(_CELLS).rows()]


def _table_in(cells: pl.DataFrame, markup: _SheetMarkup, name: str) -> Store:
    cells = pl.DataFrame([column for column in cells if column.count()])
    if cells.is_empty():
        raise empty(name)
    keys, is_used = cells.columns, pl.any_horizontal(_CELLS.is_not_null())
    cells = cells.with_row_index(_ROW)
    top = cells.filter(is_used.cum_max()).head(HEAD_ROWS)
    at = header_position(head := _rows(top))
    header, header_row = head[at], top[_ROW][at]
    is_header = pl.all_horizontal(
        pl.col(key).eq_missing(cell or None) for key, cell in zip(keys, header, strict=True)
    )
    merged = _unmerged(cells, markup, header_row)
    body = cells.with_columns(merged).filter(cells.select(is_used & ~is_header).to_series())
    body = body.filter(pl.col(_ROW) > header_row)
    footers = count_footers(_rows(body.tail(MOST_FOOTERS)), _rows(body.head(HEAD_ROWS)))
    is_footer = pl.int_range(pl.len()) >= body.height - footers
    is_total = pl.col(_ROW).is_in(_formula_totals(body, markup))
    left_out, body = body.filter(is_footer | is_total), body.filter(~is_footer & ~is_total)
    uncalculated: dict[str, list[Address]] = {key: [] for key in keys}
    rows = set(body[_ROW]) if markup.uncalculated else set()
    for row, column in markup.uncalculated:
        if row in rows:
            uncalculated.get(str(column), []).append((row, column))
    store = SheetStore(header, body.drop(_ROW), list(uncalculated.values()))
    store.footers = _rows(left_out)
    if merged:
        store.notes = (f"In {name}, a merged cell counts for each row that it spans.",)
    return store


def _formula_totals(body: pl.DataFrame, markup: _SheetMarkup) -> list[int]:
    """The rows in which every number is a formula that totals its column."""
    suspects = body.filter(pl.col(_ROW).is_in([row for row, _ in markup.totals]))
    return [
        row
        for row, cells in zip(suspects[_ROW], _rows(suspects), strict=True)
        if all(
            (row, int(key)) in markup.totals or not looks_numeric(cell)
            for key, cell in zip(body.columns[1:], cells, strict=True)
        )
    ]


def _unmerged(cells: pl.DataFrame, markup: _SheetMarkup, header_row: int) -> list[pl.Series]:
    """The columns with merges under the header, each merge's value in all of its rows."""
    sources: dict[str, Any] = {}
    for (first, column), last in markup.merged:
        if header_row < first < last and (key := str(column)) in cells:
            if key not in sources:
                sources[key] = np.arange(cells.height)
            sources[key][first : last + 1] = first
    return [cells[key].gather(rows) for key, rows in sources.items()]


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _cell_name(address: Address) -> str:
    """(2, 27) as AB3."""
    letters, column = "", address[1] + 1
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(65 + last) + letters
    return f"{letters}{address[0] + 1}"


def _read_markup(file: IO[bytes], sheet: str) -> _SheetMarkup:
    """One sheet's markup; empty for the formats that are not xlsx."""
    if not zipfile.is_zipfile(file):
        return _SheetMarkup()
    with zipfile.ZipFile(file) as archive:
        try:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
            member = archive.open(target[1:] if target.startswith("/") else f"xl/{target}")
        except (KeyError, StopIteration, ElementTree.ParseError):
            return _SheetMarkup()
        settings = book.find("{*}calcPr")
        is_stale = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        with member:
            markup = _parse_markup(_whole_rows(member), is_stale)
    markup.is_visible = entry.get("state", "visible") == "visible"
    return markup


def _whole_rows(member: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks(member):
        rows, end, rest = (rest + block).rpartition(b"row>")
        yield re.sub(rb">\s+<", b"><", rows + end)
    yield rest


def _parse_markup(pieces: Iterator[bytes], is_stale: bool) -> _SheetMarkup:
    """The extent, merges and formulas in a sheet's XML.

    A library that writes formulas stores no result, or else 0 in a workbook marked stale.
    """
    markup, rows, columns = _SheetMarkup(), set[int](), set[int]()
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
