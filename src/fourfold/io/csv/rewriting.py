"""An irregular delimited file, written again with one whole row on each line."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import IO

from fourfold.errors import InputError, first_few, plural
from fourfold.io.content import MOST_LINE_BYTES, line_too_long
from fourfold.io.csv.dialect import (
    MOST_FOOTERS,
    Dialect,
    SplitError,
    count_footers,
    holds_rows,
    split_rows,
)


def _bare(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row]


class CsvRewriter:
    """An iterator of the rewritten bytes. Once spent, it knows the rows and what was left out."""

    def __init__(self, text: IO[str], dialect: Dialect, name: str) -> None:
        self.rows = 0
        self.footers: list[list[str]] = []
        self.ragged_end_error: InputError | None = None
        self._text = text
        self._dialect = dialect
        self._name = name
        self._line = 0
        self._named = max(at for at, cell in enumerate(dialect.header) if cell) + 1

    def __iter__(self) -> Iterator[bytes]:
        rows = (self._fitted(line, row) for line, row in self._without_footers())
        while batch := list(islice(rows, 10_000)):
            out = io.StringIO()
            csv.writer(out, delimiter=self._dialect.separator).writerows(batch)
            self.rows += len(batch)
            yield out.getvalue().encode()

    def _lines(self) -> Iterator[str]:
        # Spaces after a closing quotation mark are harmless, but a strict reader refuses them.
        padded = re.compile(rf'(?<=[^"]") +(?={re.escape(self._dialect.separator)}|\r?$)')
        while line := self._text.readline(MOST_LINE_BYTES + 1):
            self._line += 1
            if len(line) > MOST_LINE_BYTES:
                raise line_too_long(self._name)
            if self._line > self._dialect.lines_above:
                yield padded.sub("", line) if '" ' in line else line.removesuffix("\x1a")

    def _data_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line it starts on, leaving out empty rows and repeats of the header.

        In a file of one column, an empty row between others is a missing value.
        """
        header = list(self._dialect.header)
        line, gaps = self._dialect.lines_above + 1, 0
        try:
            for row in split_rows(self._lines(), self._dialect.separator, strict=True):
                if self._line > line and any(holds_rows(cell, self._dialect) for cell in row):
                    raise InputError(
                        f"In {self._name}, quotation marks on lines {line:,} and {self._line:,} "
                        "make one cell of the rows between them.",
                        fix="remove both marks or, if they mean ditto, write the values out.",
                    )
                if not "".join(row).strip():
                    gaps += len(header) == 1
                elif row[0].strip("\ufeff ") != header[0] or _bare(row[1:]) != header[1:]:
                    yield from [(line, [""])] * gaps
                    yield line, row
                    gaps = 0
                line = self._line + 1
        except SplitError as error:
            raise InputError(
                f"Line {line:,} of {self._name} has a quotation mark that is not closed properly.",
                fix='close it at the end of its cell, and write a mark inside a cell as "".',
            ) from error

    def _without_footers(self) -> Iterator[tuple[int, list[str]]]:
        last: deque[tuple[int, list[str]]] = deque()
        for numbered in self._data_rows():
            last.append(numbered)
            if len(last) > MOST_FOOTERS:
                yield last.popleft()
        count = count_footers([_bare(row) for _, row in last], self._dialect.body)
        self.footers = [_bare(last.pop()[1]) for _ in range(count)]
        # Ragged last rows are a file cut off, or remarks under totals; only the sums can tell.
        blanks = []
        while last and not self._fits(last[-1][1]):
            line, row = last.pop()
            self.ragged_end_error = self._ragged(line, row)
            blanks.append((line, [""] * len(self._dialect.header)))
        yield from (*last, *blanks)

    def _fits(self, row: list[str]) -> bool:
        return len(row) >= self._named and not "".join(row[len(self._dialect.header) :]).strip()

    def _fitted(self, line: int, row: list[str]) -> list[str]:
        """The row at the header's width, if only empty or unnamed cells make the difference."""
        width = len(self._dialect.header)
        if len(row) == width:
            return row
        if self._fits(row):
            return (row + [""] * width)[:width]
        raise self._ragged(line, row)

    def _ragged(self, line: int, row: list[str]) -> InputError:
        width = len(self._dialect.header)
        too_many = f"put quotation marks around any cell that holds {self._dialect.separator!r}."
        return InputError(
            f"Line {line:,} of {self._name} has {plural(len(row), 'cell')}, "
            f"but the header has {width:,}.",
            found=first_few(row, 8),
            fix=too_many if len(row) > width else "complete or remove it; the file may be cut off.",
        )
