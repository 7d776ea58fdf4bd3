"""Write a file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from uuid import uuid4

from fourfold.errors import InputError


def check_destination(
    path: str | PathLike[str], suffixes: Collection[str], inputs: Sequence[Path]
) -> Path:
    target = Path(path).expanduser()
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise InputError(
            f"{str(path)!r} is an input, so it will not be overwritten.", fix="choose another name."
        )
    if target.suffix.lower() not in suffixes:
        raise InputError(
            f"The name {str(path)!r} does not say what to save.",
            fix=f"end it in {', '.join(suffixes)}.",
        )
    if target.is_dir() or not target.parent.is_dir():
        problem = (
            "it is a folder" if target.is_dir() else f"there is no folder {str(target.parent)!r}"
        )
        raise InputError(f"Cannot write {str(path)!r}: {problem}.", fix="choose another place.")
    return target


def write_whole(target: Path, content: bytes) -> None:
    target = target.resolve()  # write through a link rather than replace it
    partial = target.with_name(f".fourfold-{uuid4().hex}")
    try:
        with partial.open("xb") as file:
            if target.exists():  # a private file stays private
                shutil.copymode(target, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {str(target)!r}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)
