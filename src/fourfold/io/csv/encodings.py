"""Text in any encoding, as UTF-8."""

import io
import re
from itertools import islice

from fourfold.errors import InputError, option
from fourfold.io.content import BLOCK_BYTES, Content, not_text, spool, start_of, stream

# Allowing 1250 or 1254 too makes a detector take Western accents for Polish or Turkish ones.
_CANDIDATES = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"),
    *("cp1252", "cp1251", "cp1253", "cp1256", "cp932", "cp949"),
)
_SAMPLED_LINES = 2000


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that is not a text encoding's."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding="utf-8" if encoding is None else encoding)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"There is no text encoding called {encoding!r}.",
            fix="give one of Python's names, such as utf-8, utf-16, cp1252 or shift_jis.",
        ) from error


def detect_encoding(content: Content, name: str) -> str:
    """The likeliest encoding of text that is not UTF-8."""
    import chardet

    guess = chardet.detect(_sample(content), include_encodings=_CANDIDATES, compat_names=False)
    if guess["encoding"] is None:
        raise not_text(name)
    return guess["encoding"]


def _sample(content: Content) -> bytes:
    """The bytes for chardet to judge: the header and the distinct cells beyond ASCII.

    Given the file itself, it misses accents far down, and a table's digits drown short labels.
    """
    if b"\0" in (start := start_of(content, 1 << 16)):  # wide characters cannot be cut at bytes
        return start
    with stream(content) as file:
        header = file.readline(1000)
        file.seek(0)
        lines = b"".join(islice((line for line in file if not line.isascii()), _SAMPLED_LINES))
    cells = dict.fromkeys(re.split(rb'[,;\t\r\n"]', lines))
    return header + b" ".join(cell for cell in cells if not cell.isascii())


def as_utf8(content: Content, encoding: str, name: str) -> Content:
    """The text written again in UTF-8."""
    try:
        with io.TextIOWrapper(stream(content), encoding=encoding, newline="") as text:
            return spool(iter(lambda: text.read(BLOCK_BYTES).encode(), b""))
    except UnicodeError as error:
        fix = f"give the encoding it was saved in, such as {option('encoding', 'cp1250')}."
        raise InputError(f"{name} is not text in {encoding}.", fix=fix) from error
