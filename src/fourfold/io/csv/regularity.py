"""Whether Polars can be trusted with a delimited file as it is.

Asked for only some columns, Polars overlooks a row with too many or too few cells, and lets two
stray quotation marks swallow the rows between them. One vectorised pass rules both out.
"""

import codecs
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from fourfold.io.content import BLOCK_BYTES, MOST_LINE_BYTES, Content, stream
from fourfold.io.csv.dialect import MOST_FOOTERS, Dialect, count_footers, holds_rows, split_rows

_LINE_FEED, _RETURN, _QUOTE = b'\n\r"'
_THREADS = 4


@dataclass(frozen=True)
class Extent:
    """The rows of a regular file."""

    rows: int
    blank_tail: bool


def regular_extent(content: Content, dialect: Dialect) -> Extent | None:
    """The extent if all is UTF-8 and each line under the header is one whole row, else None."""
    counts: list[Future[int | None]] = []
    block, blank_tail = b"", False
    with stream(content) as file, ThreadPoolExecutor(_THREADS) as pool:
        above = [file.readline(MOST_LINE_BYTES) for _ in range(dialect.lines_above)]
        if not all(_is_plain(line) and line.count(b'"') % 2 == 0 for line in above):
            return None
        header_line = above[-1].removeprefix(codecs.BOM_UTF8)
        for block in _whole_rows(file):
            # Waiting for an earlier block keeps only a few in memory at once.
            failed = len(counts) > _THREADS and counts[-_THREADS - 1].result() is None
            if failed or blank_tail or len(block) > MOST_LINE_BYTES:
                return None
            blank_tail = block.endswith((b"\n\n", b"\n\r\n"))
            if blank_tail or not block.endswith(b"\n"):
                block = block.rstrip(b"\r\n") + b"\n"
            counts.append(pool.submit(_count_rows, block, dialect, header_line))
    rows = [count.result() for count in counts]
    if None in rows or _ends_in_footer(block, dialect):
        return None
    return Extent(sum(filter(None, rows)), blank_tail)


def _ends_in_footer(block: bytes, dialect: Dialect) -> bool:
    lines = block.rstrip(b"\r\n").rsplit(b"\n", MOST_FOOTERS)[-MOST_FOOTERS:]
    rows = (next(split_rows([line.decode()], dialect.separator)) for line in lines)
    return count_footers([[cell.strip() for cell in row] for row in rows], dialect.body) > 0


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
    """Whether this is UTF-8 text, with no line that ends in a carriage return alone."""
    if b"\r" in block:
        data = np.frombuffer(block, np.uint8)
        if ((data[:-1] == _RETURN) & (data[1:] != _LINE_FEED)).any():
            return False
    return block.isascii() or block.decode(errors="ignore").encode() == block


def _count_rows(block: bytes, dialect: Dialect, header_line: bytes) -> int | None:
    """The rows in a block; None if one is ragged, empty, badly quoted or the header again."""
    if not _is_plain(block):
        return None
    data = np.frombuffer(block, np.uint8)
    separator, width = ord(dialect.separator), len(dialect.header)
    is_end = data == _LINE_FEED
    is_break = data == separator
    is_break |= is_end
    breaks, lines = np.flatnonzero(is_break), np.count_nonzero(is_end)
    if b'"' in block:
        quotes = np.flatnonzero(data == _QUOTE)
        if not _quotes_wrap_cells(data, quotes, separator):
            return None
        is_quoted = np.logical_xor.accumulate(data == _QUOTE)[breaks]
        quoted, breaks = breaks[is_quoted], breaks[~is_quoted]
        lines = np.count_nonzero(is_end[breaks])
        if _swallows_rows(block, quotes, quoted[is_end[quoted]], quoted[~is_end[quoted]], dialect):
            return None
    ends = breaks[width - 1 :: width]
    if len(breaks) != lines * width or not is_end[ends].all():
        return None
    starts = np.concatenate(([0], ends[:-1] + 1))
    short = np.flatnonzero(ends - starts <= width)
    if (ends[short] - starts[short] - (data[ends[short] - 1] == _RETURN) < width).any():
        return None
    if (data[starts] == header_line[0]).any() and b"\n" + header_line in b"\n" + block:
        return None
    return len(ends)


def _swallows_rows(
    block: bytes,
    quotes: NDArray[np.intp],
    line_ends: NDArray[np.intp],
    separators: NDArray[np.intp],
    dialect: Dialect,
) -> bool:
    """Whether a pair of marks hides whole rows, given the line ends and separators in quotes."""
    if not len(line_ends):
        return False
    pairs, per_row = quotes.reshape(-1, 2), max(len(dialect.header) - 1, 1)
    ends, breaks = (np.diff(np.searchsorted(each, pairs))[:, 0] for each in (line_ends, separators))
    suspects = pairs[(breaks > 0) & (breaks % per_row == 0) & (breaks <= ends * per_row)]
    return any(holds_rows(block[start + 1 : end].decode(), dialect) for start, end in suspects)


def _quotes_wrap_cells(data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: int) -> bool:
    """Whether each opening mark starts a cell and each closing mark ends one, or is doubled."""
    is_edge = np.zeros(256, dtype=bool)
    is_edge[[separator, _LINE_FEED, _RETURN, _QUOTE]] = True
    # Before the block's first byte, index -1 finds the line feed that ends the block.
    opens, closes = is_edge[data[quotes[::2] - 1]], is_edge[data[quotes[1::2] + 1]]
    return len(quotes) % 2 == 0 and bool(opens.all() and closes.all())
