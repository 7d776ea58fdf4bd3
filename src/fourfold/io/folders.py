"""Folders of parts as Spark, Hive and pandas write them, and the table formats that look alike."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from fourfold.errors import InputError
from fourfold.io.content import start_of

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_TABLE_FORMATS = {
    "_delta_log": "a Delta",
    ".hoodie": "a Hudi",
    "metadata/*.metadata.json*": "an Iceberg",
    "metadata/version-hint.text": "an Iceberg",
    "metadata/snap-*.avro": "an Iceberg",
}


def natural_order(name: str) -> list[str | int]:
    """A natural sort key, which puts part-2 before part-10."""
    pieces = re.split(r"([0-9]+)", name)
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def is_parquet(path: Path) -> bool:
    """Whether a file starts as Parquet does. A pipe is not read, as that would use it up."""
    return path.is_file() and start_of(path, 4) == b"PAR1"


def parts_in(folder: Path) -> list[Path]:
    """The files in a folder and its `key=value` folders. Parts anywhere else are refused."""
    files = list(_files_under(folder))
    check_no_table_log([folder, *(file.parent for file in files)])
    parts = [file for file in files if all("=" in level for level in _levels(file, folder))]
    for stray in sorted(set(files).difference(parts)):
        if stray.name.startswith("part-") or is_parquet(stray):
            pattern = f"*{stray.suffix}"
            raise InputError(
                f"{folder} has parts in a subfolder, which may or may not belong to the table.",
                found=repr(str(stray.relative_to(folder))),
                fix=f"name the files with a pattern: {str(folder / '**' / pattern)!r} takes in "
                f"every subfolder, and {str(folder / pattern)!r} none.",
            )
    return parts


def _files_under(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir(), key=lambda each: natural_order(each.name)):
        is_partition = entry.is_dir() and "=" in entry.name
        if entry.name.startswith((".", "_")) and not is_partition:
            continue
        if entry.is_file():
            yield entry
        elif is_partition or (entry.is_dir() and not entry.is_symlink()):
            yield from _files_under(entry)


def _levels(part: Path, folder: Path) -> tuple[str, ...]:
    return part.parent.relative_to(folder).parts


def partition_values(part: Path, folder: Path) -> dict[str, str | None]:
    """The `key=value` levels between a folder and its part. Those above it are only its path."""
    pairs = (level.split("=", 1) for level in _levels(part, folder))
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def check_no_table_log(folders: Iterable[Path]) -> None:
    """Refuse folders within a table whose log decides which of its files are current."""
    resolved = [folder.resolve() for folder in dict.fromkeys(folders)]
    for root in dict.fromkeys(each for folder in resolved for each in (folder, *folder.parents)):
        for marker, kind in _TABLE_FORMATS.items():
            if any(root.glob(marker)):
                raise InputError(
                    f"{root} is {kind} table, so some of its files may hold deleted rows.",
                    fix="load the table with Polars, DuckDB or Spark and pass the dataframe.",
                )


def check_outside_tables(paths: Iterable[Path]) -> None:
    """Refuse Parquet files gathered from within such a table, by a glob or by the shell."""
    check_no_table_log(path.parent for path in paths if is_parquet(path))
