"""Excel workbooks."""

from typing import TYPE_CHECKING

import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.inputs.reading.content import Content
from fourfold.inputs.reading.dialect import empty
from fourfold.inputs.reading.frames import HeldStore
from fourfold.inputs.reading.headers import folded
from fourfold.inputs.reading.layout import HEAD_ROWS, Row, footer_note, header_position, is_footer
from fourfold.inputs.reading.numbers import stripped
from fourfold.inputs.reading.store import Store, damaged

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def open_workbook(content: Content, name: str, sheet: str | None) -> Store:
    """The named sheet, or else the first that holds a table."""
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        chosen, notes = _choose(book, name, sheet)
        cells = _cells(book, chosen)
    except fastexcel.FastExcelError as error:
        raise damaged(name, error) from error
    store = _table_in(cells, name)
    store.notes += notes
    return store


def _choose(book: "ExcelReader", name: str, sheet: str | None) -> tuple[str, tuple[str, ...]]:
    names = book.sheet_names
    if sheet is not None:
        matches = [each for each in names if folded(each) == folded(str(sheet))]
        if not matches:
            raise InputError(
                f"{name} has no sheet {sheet!r}.",
                found=f"sheets {first_few(names, 20)}",
                fix="name one of these with --sheet.",
            )
        return matches[0], ()
    if not names:
        raise empty(name)
    if len(names) == 1:
        return names[0], ()
    sheets = [book.load_sheet(each, header_row=None, n_rows=2) for each in names]
    tables = [s.name for s in sheets if s.visible == "visible" and s.width > 1 and s.height > 1]
    chosen = (tables or names)[0]
    if len(tables) == 1:
        return chosen, ()
    others = first_few(each for each in names if each != chosen)
    return chosen, (f"Read sheet {chosen!r} of {name}; --sheet picks another ({others}).",)


def _cells(book: "ExcelReader", sheet: str) -> pl.DataFrame:
    """Every cell as text, so that no column's type is judged by some of its rows."""
    text = book.load_sheet(sheet, header_row=None, dtypes="string").to_polars()
    numbers = book.load_sheet(sheet, header_row=None, dtypes="float").to_polars()
    # As text, the reader rounds numbers to nine decimals.
    exact = [
        pl.when(pl.lit(written).cast(pl.Float64, strict=False) != number)
        .then(number.cast(pl.String))
        .otherwise(stripped(pl.lit(written)))
        .alias(written.name)
        for written, number in zip(text, numbers, strict=True)
    ]
    return pl.select(exact)


def _rows(cells: pl.DataFrame) -> list[Row]:
    return [[cell or "" for cell in row] for row in cells.rows()]


def _table_in(cells: pl.DataFrame, name: str) -> Store:
    cells = pl.DataFrame([column for column in cells if column.null_count() < len(column)])
    if cells.is_empty():
        raise empty(name)
    is_used = pl.any_horizontal(pl.all().is_not_null())
    cells = cells.filter(is_used.cum_max())
    head = _rows(cells.head(HEAD_ROWS))
    at = header_position(head)
    is_header = pl.all_horizontal(pl.nth(n).eq_missing(c or None) for n, c in enumerate(head[at]))
    body = cells.slice(at + 1).filter(is_used & ~is_header)
    first_rows, notes = _rows(body.head(HEAD_ROWS)), []
    while body.height and is_footer(last := _rows(body.tail(1))[0], first_rows):
        notes.append(footer_note(last, name))
        body = body.head(-1)
    store = HeldStore(head[at], body.to_series, body.height)
    store.notes, store.spells_gaps = tuple(notes), True
    return store
