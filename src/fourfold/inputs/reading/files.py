"""From what the user typed to files, and from each file's first bytes to its format."""

import glob
import os
import re
import sys
from pathlib import Path

import polars as pl

from fourfold.errors import InputError, nearest
from fourfold.inputs.reading.content import Content, blocks, spool, start_of, unpacked
from fourfold.inputs.reading.delimited import DelimitedStore
from fourfold.inputs.reading.frames import ScanStore
from fourfold.inputs.reading.records import open_json
from fourfold.inputs.reading.sheets import open_workbook
from fourfold.inputs.reading.store import Store, readable

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_files(location: str | os.PathLike[str], sheet: str | None) -> list[Store]:
    """A store for each file that a path, a glob or `-` stands for."""
    typed = os.fsdecode(location)
    if typed == "-":
        return [_open_standard_input(sheet)]
    if re.match(r"[A-Za-z][\w+.-]+://", typed):
        raise InputError(
            f"{typed.partition('://')[0]}:// addresses are not read: fourfold uses no network.",
            fix="download the file, or load it yourself and pass the dataframe.",
        )
    with readable(typed):
        return [store for path in expand(typed) for store in _open_path(path, sheet)]


def expand(typed: str) -> list[Path]:
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's own raises on an unknown user)
    if typed and path.exists():
        return [path]
    # A folder may have brackets in its real name, so only what follows it is a pattern.
    base = next((folder for folder in path.parents if folder.is_dir()), Path())
    pattern = str(path.relative_to(base)) if typed and "\0" not in typed else ""
    if matches := glob.glob(pattern, root_dir=base, recursive=True):  # noqa: PTH207
        found = [base / match for match in sorted(matches, key=_natural)]
        return [each for each in found if not _is_marker(each)] or found
    close = nearest(path.name, (each.name for each in base.iterdir()))
    raise InputError(
        f"No file matches {typed!r}." if "*" in typed else f"There is no file {typed!r}.",
        fix=f"did you mean {str(base / close[0])!r}?" if close else "check the path.",
    )


def _natural(name: str) -> list[str | int]:
    """Sorts part-2 before part-10."""
    pieces = re.split(r"([0-9]+)", name)
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _is_marker(path: Path) -> bool:
    """Spark's _SUCCESS and checksums, and the lock file of an open workbook."""
    return path.name.startswith((".", "~$")) or (path.name.startswith("_") and not path.suffix)


def _open_path(path: Path, sheet: str | None) -> list[Store]:
    if path.is_dir():
        return _open_folder(path)
    content: Content = path.absolute()
    if not path.is_file():
        with path.open("rb") as pipe:
            content = spool(blocks(pipe))
    store = _open_content(content, path.name, sheet)
    store.paths = (path,)
    return [store]


def _open_standard_input(sheet: str | None) -> Store:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input.", fix="name a file in place of -.")
    with readable("standard input"):
        return _open_content(spool(blocks(sys.stdin.buffer)), "standard input", sheet)


def _open_folder(folder: Path) -> list[Store]:
    """The parts that Spark and its like write, with a column for each `key=value` level."""
    if (folder / "_delta_log").exists() or (folder / "metadata").is_dir():
        raise InputError(
            f"{folder} is a table with a log, so some of its files may hold deleted rows.",
            fix="load it with Polars, DuckDB or Spark and pass the dataframe.",
        )
    parts = _parts_in(folder)
    if parts and all(start_of(part, 4) == b"PAR1" for part in parts):
        sources = [part.absolute() for part in parts]
        nested = any(part.parent != folder for part in parts)
        scan = pl.scan_parquet(sources, glob=False, hive_partitioning=nested)
        store = ScanStore(scan, folder.resolve().name)
        store.paths = tuple(parts)
        return [store]
    if parts and all(part.name.startswith("part-") and part.parent == folder for part in parts):
        return [store for part in parts if part.stat().st_size for store in _open_path(part, None)]
    raise InputError(
        f"{folder} is a folder, and not one of Parquet parts.",
        fix=f"name a file in it, or several with a pattern such as {str(folder / '*.csv')!r}.",
    )


def _parts_in(folder: Path) -> list[Path]:
    parts = []
    for entry in sorted(folder.iterdir(), key=lambda each: _natural(each.name)):
        if entry.is_dir() and "=" in entry.name:
            parts += _parts_in(entry)
        elif entry.is_file() and not entry.name.startswith((".", "_")):
            parts.append(entry)
    return parts


def _open_content(content: Content, name: str, sheet: str | None) -> Store:
    """Content decides, not the extension: pipes have none, and many an .xls is really text."""
    content = unpacked(content, name)
    start = start_of(content, 1024)
    store: Store
    if start.startswith(_WORKBOOKS):
        store = open_workbook(content, name, sheet)
    elif start.startswith(b"PAR1\x15") or (start.startswith(b"PAR1") and b"\0" in start):
        store = ScanStore(pl.scan_parquet(content, glob=False), name)
    elif start.startswith(b"ARROW1\0"):
        store = ScanStore(pl.scan_ipc(content, glob=False), name)
    elif start.startswith(b"\xff\xff\xff\xff"):
        store = ScanStore(pl.read_ipc_stream(start_of(content)).lazy(), name)
    elif re.match(
        rb'\s*(\{\s*["}]|\[\s*[\[{\]])', start.translate(None, b"\0\xef\xbb\xbf\xfe\xff")
    ):
        store = open_json(content, name)
    else:
        store = DelimitedStore(content, name)
    store.name = name
    return store
