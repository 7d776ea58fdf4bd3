"""CSV, TSV and other delimited text, as a store that Polars scans."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

import narwhals as nw
import polars as pl

from fourfold.errors import InputError
from fourfold.io.content import BLOCK_BYTES, MOST_LINE_BYTES, Content, source, spool, stream
from fourfold.io.csv.dialect import detect_dialect
from fourfold.io.csv.labels import BOOLEANS
from fourfold.io.csv.numbers import PLAIN_NUMBER, WHOLE_NUMBER, decimal_marks
from fourfold.io.csv.regularity import Extent, regular_extent
from fourfold.io.csv.rewriting import CsvRewriter
from fourfold.io.store import Field, Store, readable, run_query
from fourfold.io.table import SLICING, Kind


def open_delimited(content: Content, name: str) -> Store:
    """Open delimited text in UTF-8.

    A quotation mark in a cell is doubled or, failing that, has Spark's backslash before it.
    """
    try:
        store = DelimitedStore(content, name)
    except InputError:
        if (other := _with_backslashes(content, name)) is None:
            raise
        return other
    return (store.ragged_end_error and _with_backslashes(content, name)) or store


def _with_backslashes(content: Content, name: str) -> Store | None:
    def doubled(line: bytes) -> bytes:
        pieces = line.split(b"\\\\") if b'"' in line else [line]
        return b"\\".join(piece.replace(b'\\"', b'""') for piece in pieces)

    with stream(content) as file:
        if not any(b'\\"' in line for line in file):
            return None
        file.seek(0)
        rewritten = spool(map(doubled, file))
    with suppress(InputError):
        return DelimitedStore(rewritten, name)
    return None


def _as_text(content: Content) -> IO[str]:
    return io.TextIOWrapper(stream(content), encoding="utf-8-sig", newline="")


class DelimitedStore(Store):
    """A delimited file. A regular one is read in place; any other is first rewritten as one."""

    has_na_strings = True

    def __init__(self, content: Content, name: str) -> None:
        self.name = name
        self._open(content, name)
        self.columns = self._dialect.header
        self.dot_may_be_thousands = self._dialect.separator == ";"
        marks = decimal_marks(cell for row in self._dialect.body for cell in row[:200])
        if len(marks) == 1:
            self.decimal_mark = marks.pop()
        elif marks or self._dialect.separator != ",":
            self.decimal_mark = None

    def _open(self, content: Content, name: str) -> None:
        with _as_text(content) as text:
            # The first rows may each be longer than a block.
            head = text.read(BLOCK_BYTES // 16)
            head += "".join(text.readline(MOST_LINE_BYTES + 1) for _ in range(10))
        self._dialect = detect_dialect(head, name)
        self._content, self._skipped = content, self._dialect.lines_above
        extent = regular_extent(content, self._dialect)
        if extent is None:
            with _as_text(content) as text:
                rewriter = CsvRewriter(text, self._dialect, name)
                self._content, self._skipped = spool(rewriter), 0
            self.footers, self.ragged_end_error = rewriter.footers, rewriter.ragged_end_error
            extent = Extent(rewriter.rows, blank_tail=False)
        self._extent = extent

    @property
    def rows(self) -> int:
        return self._extent.rows

    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        if not self.rows:
            return nw.from_native(pl.LazyFrame(schema=dict.fromkeys(fields, pl.Null)))
        likely = self._likely_types(fields)
        # The first rows only suggest a type: one cell that does not fit fails the whole read.
        with suppress(pl.exceptions.ComputeError):
            scan = self._scan(fields, likely)
            if likely and not collect:
                run_query(scan.select(pl.all().max()))
            return nw.from_native(run_query(scan).lazy() if collect else scan)
        with readable(self.name):
            scan = self._scan(fields, {})
            return nw.from_native(run_query(scan).lazy() if collect else scan)

    def _scan(self, fields: Mapping[str, Field], types: Mapping[int, pl.DataType]) -> pl.LazyFrame:
        scan = pl.scan_csv(
            source(self._content),
            has_header=False,
            separator=self._dialect.separator,
            skip_lines=self._skipped,
            schema={str(at): types.get(at, pl.String()) for at in range(len(self.columns))},
            n_rows=self.rows if self._extent.blank_tail else None,
            glob=False,
        )
        return scan.select(pl.col(str(f.position)).alias(key) for key, f in fields.items())

    def _likely_types(self, fields: Mapping[str, Field]) -> dict[int, pl.DataType]:
        """For each column that Polars can probably parse by itself, as what."""
        as_typed = {
            each.position
            for each in fields.values()
            if each.kind is Kind.KEY or each.role in SLICING
        }
        whole = {field.position for field in fields.values() if field.kind is not Kind.NUMBER}
        types: dict[int, pl.DataType] = {}
        for at in {field.position for field in fields.values()} - as_typed:
            cells = {row[at] for row in self._dialect.body if at < len(row) and row[at]}
            has_points = self.decimal_mark == "." or decimal_marks(cells) == {"."}
            all_whole = all(re.match(WHOLE_NUMBER, cell) for cell in cells)
            if all_whole and (at in whole or not has_points):
                types[at] = pl.Int64()
            elif has_points and all(re.match(PLAIN_NUMBER, cell) for cell in cells):
                types[at] = pl.Float64()
            elif {cell.lower() for cell in cells} <= BOOLEANS:
                types[at] = pl.Boolean()
        return types
