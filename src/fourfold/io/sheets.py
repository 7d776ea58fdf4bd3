"""Excel workbooks."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.query import damaged
from fourfold.errors import InputError, first_few, option, plural
from fourfold.io.content import UNPACKING_ERRORS, Content, Spilled, start_of, stream
from fourfold.io.csv.dialect import empty
from fourfold.io.csv.layout import HEAD_ROWS, MOST_FOOTERS, Row, count_footers, header_position
from fourfold.io.csv.numbers import looks_numeric, stripped
from fourfold.io.frames import HeldStore
from fourfold.io.headers import folded
from fourfold.io.sheet_markup import Address, Markup, cell_name, read_markup
from fourfold.io.store import Field, Store

if TYPE_CHECKING:
    from fastexcel import ExcelReader


# The reader holds every cell between a sheet's corners, filled or not.
MOST_EMPTY_CELLS = 3_000_000
_MOST_CELLS_PER_FILLED = 20

_ROW = "row"
_CELLS = pl.exclude(_ROW)


class SheetStore(HeldStore):
    """A sheet's table, and the cells in each column that hold a formula but not its result."""

    spells_gaps = True

    def __init__(self, header: Row, body: pl.DataFrame, uncalculated: list[list[Address]]) -> None:
        super().__init__(header, body.to_series, body.height)
        self._uncalculated = uncalculated

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        for field in fields.values():
            if (cells := self._uncalculated[field.position]) and field.role != "searched":
                raise InputError(
                    f"Column {field.title} has {plural(len(cells), 'formula')} that "
                    f"{'was' if len(cells) == 1 else 'were'} never calculated.",
                    found=f"cells {first_few(map(cell_name, cells), 3)}",
                    fix="open the workbook in a spreadsheet program, recalculate it and save it.",
                )
        return super().fetch(fields, collect)


def open_workbook(content: Content, name: str, sheet: str | None) -> Store:
    """The named sheet, or else the first that holds a table."""
    import fastexcel

    @cache
    def markup_of(title: str) -> Markup:
        with stream(content) as file:
            return read_markup(file, title)

    try:
        book = fastexcel.read_excel(start_of(content) if isinstance(content, Spilled) else content)
        chosen, others = _choose(book, name, sheet, markup_of)
        markup = markup_of(chosen)
        if _is_too_sparse(markup):
            raise InputError(
                f"Sheet {chosen!r} of {name} spans more than {MOST_EMPTY_CELLS:,} empty cells.",
                found=f"{plural(markup.filled, 'filled cell')}, out to {cell_name(markup.corner)}",
                fix="clear the stray cells far from the table, or copy it to a new sheet.",
            )
        cells = _cells(book, chosen)
    except (fastexcel.FastExcelError, *UNPACKING_ERRORS) as error:
        raise damaged(name, error) from error
    store = _table_in(cells, markup, name)
    if others:
        store.note_guess(f"Read sheet {chosen!r} of {name}", "sheet", first_few(others))
    return store


def _is_too_sparse(markup: Markup) -> bool:
    most = max(MOST_EMPTY_CELLS + markup.filled, _MOST_CELLS_PER_FILLED * markup.filled)
    return markup.area > most


def _choose(
    book: "ExcelReader", name: str, sheet: str | None, markup_of: Callable[[str], Markup]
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


def _table_in(cells: pl.DataFrame, markup: Markup, name: str) -> Store:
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


def _formula_totals(body: pl.DataFrame, markup: Markup) -> list[int]:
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


def _unmerged(cells: pl.DataFrame, markup: Markup, header_row: int) -> list[pl.Series]:
    """The columns with merges under the header, each merge's value in all of its rows."""
    sources: dict[str, Any] = {}
    for (first, column), last in markup.merged:
        if header_row < first < last and (key := str(column)) in cells:
            if key not in sources:
                sources[key] = np.arange(cells.height)
            sources[key][first : last + 1] = first
    return [cells[key].gather(rows) for key, rows in sources.items()]
