"""A file's bytes, wherever they are: on disk, packed or arriving on a pipe."""

import atexit
import gzip
import io
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from fourfold.errors import InputError
from fourfold.inputs.reading.store import damaged

Content = Path | bytes

BLOCK_BYTES = 1 << 20
MOST_BYTES_HELD = 1 << 28
MOST_LINE_BYTES = 1 << 22

# What Excel and Windows write in most of the world, likeliest first. Left to choose among every
# code page, a detector takes a few Western accents for Baltic or Turkish ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932"]


def stream(content: Content) -> IO[bytes]:
    """The content from its start, to be closed by the caller."""
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def start_of(content: Content, size: int = -1) -> bytes:
    """The first bytes, or all of them."""
    with stream(content) as file:
        return file.read(size)


def blocks(file: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    """The rest of a stream, in pieces that fit the processor's cache."""
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def spool(pieces: Iterable[bytes]) -> Content:
    """Keep a stream so that it can be read again: in memory, or if large in a temporary file."""
    pieces = iter(pieces)
    held = io.BytesIO()
    for piece in pieces:
        held.write(piece)
        if held.tell() > MOST_BYTES_HELD:
            with tempfile.NamedTemporaryFile(prefix="fourfold-", delete=False) as file:
                atexit.register(Path(file.name).unlink, missing_ok=True)
                file.write(held.getbuffer())
                file.writelines(pieces)
            return Path(file.name)
    return held.getvalue()


def unpacked(content: Content, name: str) -> Content:
    """The content itself, or what it holds if it is gzip."""
    if start_of(content, 2) != b"\x1f\x8b":
        return content
    try:
        with stream(content) as file, gzip.GzipFile(fileobj=file) as inner:
            return spool(blocks(inner))
    except (EOFError, zlib.error) as error:
        raise damaged(name, error) from error


def decoded(content: Content, name: str) -> str:
    """The text, in whichever encoding it was saved."""
    from charset_normalizer import from_bytes

    matches = from_bytes(start_of(content), cp_isolation=_ENCODINGS, threshold=1.0)
    if not matches:
        raise not_text(name)
    return str(min(matches, key=lambda match: (match.chaos, _ENCODINGS.index(match.encoding))))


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
