"""Write files whole or not at all, and never over an input or a read-only file."""

import os
import shutil
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path
from uuid import uuid4

from fourfold.errors import InputError

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_destination(
    path: str | PathLike[str], suffixes: Collection[str], inputs: Sequence[Path]
) -> Path:
    """The path to write to, unless it is an input, has another suffix or cannot be written."""
    with _writing(path):
        target = Path(path).expanduser()
        if target.exists() and any(one.exists() and target.samefile(one) for one in inputs):
            raise InputError(
                f"{str(path)!r} is an input, so it will not be overwritten.",
                fix="choose another name.",
            )
        if target.suffix.lower() not in suffixes:
            raise InputError(
                f"The name {str(path)!r} does not say what to save.",
                fix=f"end it in {', '.join(suffixes)}.",
            )
        if obstacle := _obstacle(target):
            raise InputError(f"Cannot write {str(path)!r}: {obstacle}.", fix="choose another name.")
    return target


def write_whole(target: Path, content: bytes) -> None:
    """Write one file atomically."""
    write_together({target: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write several files, replacing none until all are on the disk under other names."""
    with ExitStack() as cleanup:
        staged = {}
        for path, content in contents.items():
            with _writing(path):
                target = path.resolve()  # write through a link rather than replace it
                partial = target.with_name(f".fourfold-{uuid4().hex}")
                cleanup.callback(_discard, partial)
                with partial.open("xb") as file:
                    if target.exists():  # a private file stays private
                        shutil.copymode(target, partial)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            staged[partial] = target
        for partial, target in staged.items():
            with _writing(target):
                partial.replace(target)


def _obstacle(target: Path) -> str | None:
    if not target.exists():
        return None if target.parent.is_dir() else f"there is no folder {str(target.parent)!r}"
    if not target.is_file():
        return "it is a folder" if target.is_dir() else "it is not an ordinary file"
    # A rename asks only the folder's leave, and root is given any, so go by the file's own bits.
    writable = target.stat().st_mode & _WRITABLE and os.access(target, os.W_OK)
    return None if writable else "it is read-only"


def _discard(partial: Path) -> None:
    with suppress(OSError):
        partial.unlink()


@contextmanager
def _writing(path: str | PathLike[str]) -> Iterator[None]:
    """Turn a failure to write into an InputError.

    pathlib raises RuntimeError for an unknown `~user`, and ValueError for a null byte.
    """
    try:
        yield
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        why = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(f"Cannot write {str(path)!r}: {why}.") from None
