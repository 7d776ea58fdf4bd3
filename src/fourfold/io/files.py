"""From what the user typed to files, and from each file's first bytes to its format."""

import glob
import os
import re
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fourfold.errors import InputError, nearest
from fourfold.io.columnar import scan_arrow, scan_parquet, scan_parts
from fourfold.io.content import ZIP, Content, blocks, spool, start_of, unpacked
from fourfold.io.csv.delimited import open_delimited
from fourfold.io.csv.encodings import as_utf8, check_encoding, detect_encoding
from fourfold.io.folders import check_outside_tables, is_parquet, natural_order, parts_in
from fourfold.io.frames import ScanStore
from fourfold.io.records import open_json
from fourfold.io.sheets import open_workbook
from fourfold.io.store import Store, readable

_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class FileOptions:
    """What the user said about how to read files."""

    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)


def open_files(location: str | os.PathLike[str], options: FileOptions) -> list[Store]:
    """A store for each file that a path, a glob or `-` stands for."""
    typed = os.fsdecode(location)
    if typed == "-":
        return [_open_standard_input(options)]
    if re.match(r"[A-Za-z][\w+.-]+://", typed):
        raise InputError(
            f"{typed.partition('://')[0]}:// addresses are not read: fourfold uses no network.",
            fix="download the file, or load it yourself and pass the dataframe.",
        )
    with readable(typed):
        paths = expand(typed)
        if paths != [_literal(typed)]:
            check_outside_tables(paths)
        return [store for path in paths for store in _open_path(path, options)]


def _literal(typed: str) -> Path:
    return Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's own raises on an unknown user)


def expand(typed: str) -> list[Path]:
    """The path itself if it exists, or else what it matches as a pattern."""
    path = _literal(typed)
    if typed and path.exists():
        return [path]
    # A folder may have brackets in its real name, so only what follows it is a pattern.
    base = next((folder for folder in path.parents if folder.is_dir()), Path())
    pattern = str(path.relative_to(base)) if typed and "\0" not in typed else ""
    for each in (pattern.replace("[", "[[]"), pattern):
        if matches := glob.glob(each, root_dir=base, recursive=True):  # noqa: PTH207
            paths = [Path(match) for match in sorted(matches, key=natural_order)]
            return [base / one for one in [one for one in paths if not _is_marker(one)] or paths]
    close = nearest(path.name, (each.name for each in base.iterdir()))
    raise InputError(
        f"No file matches {typed!r}." if "*" in typed else f"There is no file {typed!r}.",
        fix=f"did you mean {str(base / close[0])!r}?" if close else "check the path.",
    )


def _is_marker(path: Path) -> bool:
    """Whether it is no data: Spark's _SUCCESS, checksums, unfinished parts, or a lock file."""
    if "_temporary" in path.parts:
        return True
    return path.name.startswith((".", "~$")) or (path.name.startswith("_") and not path.suffix)


def _open_path(path: Path, options: FileOptions) -> list[Store]:
    if path.is_dir():
        return _open_folder(path, options)
    content: Content = path.absolute()
    if not path.is_file():
        with path.open("rb") as pipe:
            content = spool(blocks(pipe))
    store = _open_content(content, path.name, options)
    store.paths = (path,)
    return [store]


def _open_standard_input(options: FileOptions) -> Store:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input.", fix="name a file in place of -.")
    with readable("standard input"):
        store = _open_content(spool(blocks(sys.stdin.buffer)), "standard input", options)
    with suppress(OSError):  # it may be no file of the system's at all
        if stat.S_ISREG(os.fstat(descriptor := sys.stdin.fileno()).st_mode):
            store.paths = (Path(f"/dev/fd/{descriptor}").resolve(strict=True),)
    return store


def _open_folder(folder: Path, options: FileOptions) -> list[Store]:
    """The stores for a folder of parts, as Spark and its like write them."""
    parts = parts_in(folder)
    if parts and all(map(is_parquet, parts)):
        store = ScanStore(scan_parts(parts, folder), folder.resolve().name)
        store.paths, store.is_file = tuple(parts), True
        return [store]
    if parts and all(part.name.startswith("part-") and part.parent == folder for part in parts):
        filled = [part for part in parts if part.stat().st_size]
        return [store for part in filled for store in _open_path(part, options)]
    raise InputError(
        f"{folder} is a folder, and not one of Parquet parts.",
        fix=f"name a file in it, or several with a pattern such as {str(folder / '*.csv')!r}.",
    )


def _open_content(content: Content, name: str, options: FileOptions) -> Store:
    """Open bytes in the format that they start with.

    The extension is no guide: pipes have none, and many an .xls is really text.
    """
    content = unpacked(content, name)
    start = start_of(content, 1024)
    store: Store
    if start.startswith(_WORKBOOKS):
        store = open_workbook(content, name, options.sheet)
    elif start.startswith(b"PAR1\x15") or (start.startswith(b"PAR1") and b"\0" in start):
        store = ScanStore(scan_parquet(content, name), name)
    elif start.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        store = ScanStore(scan_arrow(content, name), name)
    else:
        store = _open_text(content, name, options.encoding)
    store.name, store.is_file = name, True
    return store


def _open_text(content: Content, name: str, encoding: str | None) -> Store:
    if encoding is not None:
        return _open_utf8(as_utf8(content, encoding, name), name)
    # UTF-16 with no byte-order mark would pass for UTF-8 full of NULs.
    if b"\0" not in start_of(content, 4):
        with suppress(UnicodeDecodeError):
            return _open_utf8(content, name)
    encoding = detect_encoding(content, name)
    store = _open_text(content, name, encoding)
    store.note_guess(f"{name} is not UTF-8, and was read as {encoding}", "encoding")
    return store


def _open_utf8(content: Content, name: str) -> Store:
    """Open JSON or delimited text. Raises UnicodeDecodeError if it is not UTF-8."""
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[\[{\]])', start_of(content, 1024))
    return open_json(content, name) if is_json else open_delimited(content, name)
