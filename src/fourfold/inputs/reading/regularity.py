"""Whether Polars can be trusted with a delimited file as it is.

Asked for only some columns, Polars overlooks a row with too many or too few cells, and lets two
stray quotation marks swallow the rows between them. One vectorised pass rules both out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from fourfold.inputs.reading.content import BLOCK_BYTES, MOST_LINE_BYTES, Content, stream
from fourfold.inputs.reading.dialect import Dialect, split_rows
from fourfold.inputs.reading.layout import is_footer

_LINE_FEED, _RETURN, _QUOTE = b'\n\r"'


@dataclass(frozen=True)
class Extent:
    """The rows of a regular file."""

    rows: int
    blank_tail: bool


def regular_extent(content: Content, dialect: Dialect) -> Extent | None:
    """The extent if all is UTF-8 and each line under the header is one whole row, else None."""
    rows, block, blank_tail = 0, b"", False
    with stream(content) as file:
        above = [file.readline(MOST_LINE_BYTES) for _ in range(dialect.lines_above)]
        if not all(_is_plain(line) and line.count(b'"') % 2 == 0 for line in above):
            return None
        for whole in _whole_rows(file):
            if blank_tail or len(whole) > MOST_LINE_BYTES or not _is_plain(whole):
                return None
            block = whole
            if not whole.endswith(b"\n") or whole.endswith((b"\n\n", b"\n\r\n")):
                block = whole.rstrip(b"\r\n") + b"\n"
                blank_tail = whole.endswith(b"\n")
            count = _count_rows(block, dialect, above[-1].removeprefix(b"\xef\xbb\xbf"))
            if count is None:
                return None
            rows += count
    last_line = block.rstrip(b"\r\n").rpartition(b"\n")[2].decode().replace("\r", "")
    last_row = [cell.strip() for cell in next(split_rows([last_line], dialect.separator))]
    return None if is_footer(last_row, dialect.body) else Extent(rows, blank_tail)


def _whole_rows(file: IO[bytes]) -> Iterator[bytes]:
    """Blocks that end where a row does, unless that row is past the limit on length."""
    while block := file.read(BLOCK_BYTES):
        pieces = [block, file.readline(MOST_LINE_BYTES)]
        size = sum(map(len, pieces))
        is_open = sum(map(_count_quotes, pieces)) % 2
        while is_open and size <= MOST_LINE_BYTES and (line := file.readline(MOST_LINE_BYTES)):
            pieces.append(line)
            size += len(line)
            is_open ^= line.count(b'"') % 2
        yield b"".join(pieces)


def _count_quotes(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == _QUOTE)) if b'"' in block else 0


def _is_plain(block: bytes) -> bool:
    """UTF-8 text, with no line that ends in a carriage return alone."""
    if b"\0" in block:
        return False
    if b"\r" in block:
        data = np.frombuffer(block, np.uint8)
        if ((data[:-1] == _RETURN) & (data[1:] != _LINE_FEED)).any():
            return False
    return block.isascii() or block.decode(errors="ignore").encode() == block


def _count_rows(block: bytes, dialect: Dialect, header_line: bytes) -> int | None:
    """The rows in a block; None if one is ragged, empty, badly quoted or the header again."""
    data = np.frombuffer(block, np.uint8)
    separator, width = ord(dialect.separator), len(dialect.header)
    is_break = (data == separator) | (data == _LINE_FEED)
    if b'"' in block:
        is_quote = data == _QUOTE
        if not _quotes_wrap_cells(data, np.flatnonzero(is_quote), separator):
            return None
        is_break &= ~np.logical_xor.accumulate(is_quote)
    breaks = np.flatnonzero(is_break)
    ends = breaks[width - 1 :: width]
    lines = np.count_nonzero(is_break & (data == _LINE_FEED))
    if len(breaks) != lines * width or not (data[ends] == _LINE_FEED).all():
        return None
    starts = np.concatenate(([0], ends[:-1] + 1))
    short = np.flatnonzero(ends - starts <= width)
    if (ends[short] - starts[short] - (data[ends[short] - 1] == _RETURN) < width).any():
        return None
    if (data[starts] == header_line[0]).any() and b"\n" + header_line in b"\n" + block:
        return None
    return len(ends)


def _quotes_wrap_cells(data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: int) -> bool:
    """Each opening mark starts a cell and each closing mark ends one, or the mark is doubled."""
    is_edge = np.zeros(256, dtype=bool)
    is_edge[[separator, _LINE_FEED, _RETURN, _QUOTE]] = True
    # Before the block's first byte, index -1 finds the line feed that ends the block.
    opens, closes = is_edge[data[quotes[::2] - 1]], is_edge[data[quotes[1::2] + 1]]
    return len(quotes) % 2 == 0 and bool(opens.all() and closes.all())
