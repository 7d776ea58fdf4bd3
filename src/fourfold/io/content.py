"""A file's bytes, wherever they are: on disk, packed or arriving on a pipe."""

import bz2
import gzip
import io
import lzma
import re
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from fourfold.engine.query import damaged
from fourfold.errors import InputError, first_few

BLOCK_BYTES = 1 << 20
MOST_BYTES_HELD = 1 << 28
MOST_LINE_BYTES = 1 << 22

ZIP = b"PK\x03\x04"
UNPACKING_ERRORS = (EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
"""zipfile raises a RuntimeError for a password, and for a compression that it lacks."""

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}


class Spilled:
    """Bytes in a temporary file that has no name, so it goes however the process ends."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (open for as long as this object lives)
        weakref.finalize(self, self._file.close)
        self._file.writelines(pieces)
        self._file.flush()

    def open(self, mode: str = "rb") -> IO[bytes]:
        """A reader from the start. All readers share one position, so use one at a time."""
        reader = open(self._file.fileno(), mode, closefd=False)  # noqa: SIM115
        reader.seek(0)
        return reader


Content = Path | bytes | Spilled


def stream(content: Content) -> IO[bytes]:
    """The content from its start, to be closed by the caller."""
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def source(content: Content) -> Path | bytes | IO[bytes]:
    """The content as a Polars scan takes it."""
    return content.open() if isinstance(content, Spilled) else content


def start_of(content: Content, size: int = -1) -> bytes:
    """The first bytes, or all of them."""
    with stream(content) as file:
        return file.read(size)


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """The rest of a stream, in pieces that fit the processor's cache."""
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def spool(pieces: Iterable[bytes]) -> Content:
    """Keep a stream so that it can be read again: in memory, or if large in a temporary file."""
    pieces = iter(pieces)
    held = io.BytesIO()
    for piece in pieces:
        held.write(piece)
        if held.tell() > MOST_BYTES_HELD:
            return Spilled(chain([held.getvalue()], pieces))
    return held.getvalue()


def unpacked(content: Content, name: str) -> Content:
    """The content itself, or the one file that it holds compressed."""
    start = start_of(content, 10)
    try:
        for signature, decompressed in _COMPRESSIONS.items():
            if re.match(signature, start):
                with stream(content) as file, decompressed(file) as inner:
                    return spool(blocks(inner))
        return _unzipped(content, name) if start.startswith(ZIP) else content
    except UNPACKING_ERRORS as error:
        raise damaged(name, error) from error


def _unzipped(content: Content, name: str) -> Content:
    """The one file in a zip archive. A workbook is a zip archive too, and stays as it is."""
    with stream(content) as file, zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        if _WORKBOOK_MEMBERS.intersection(names):
            return content
        members = [each for each in names if not re.search(r"(^|/)(\.[^./]|__MACOSX/)|/$", each)]
        if len(members) != 1:
            raise InputError(
                f"{name} is a zip archive of {len(members):,} files.",
                found=first_few(members) or None,
                fix="unpack it, and name the files to read.",
            )
        with archive.open(members[0]) as inner:
            return spool(blocks(inner))


def not_text(name: str) -> InputError:
    """The error for bytes of no known format."""
    return InputError(
        f"{name} is not a table in a format or text encoding that can be read.",
        fix="save it as CSV in UTF-8, or as xlsx, Parquet, Arrow, JSON or JSON Lines.",
    )


def line_too_long(name: str) -> InputError:
    """The refusal of a line far longer than any row of predictions."""
    return InputError(
        f"{name} has a line longer than the limit of {MOST_LINE_BYTES >> 20} MiB.",
        fix="save one row on each line, and close any quotation mark left open.",
    )
