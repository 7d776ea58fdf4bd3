"""Open a saved result."""

import json
import os
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from fourfold.errors import InputError
from fourfold.report.saving import class_of, how_to_save
from fourfold.spec.aliases import FilePath

if TYPE_CHECKING:
    from fourfold import Advice, Audit, Comparison, Impact, Report, Summary

Result = TypeVar("Result")


@overload
def load(path: FilePath) -> "Report | Comparison | Audit | Advice | Impact | Summary": ...
@overload
def load(path: FilePath, kind: type[Result]) -> Result: ...
def load(path: FilePath, kind: type[Any] | None = None) -> Any:
    """Open a report, a comparison, a summary or any other result that was saved as JSON.

    Parameters
    ----------
    path
        A file from `save`, or from `-o NAME.json`, of this or any earlier version.
    kind
        The class that you expect, such as `Report`. A file that holds another is an error, and a
        type checker knows what comes back.

    Returns
    -------
    Report, Comparison, Audit, Advice, Impact or Summary
        As it was when saved.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[0, 1, 1], prediction=[0, 1, 0])
    >>> ff.load(report.save("report.json"), ff.Report) == report
    True
    """
    name, source = repr(str(path)), Path(os.path.expanduser(path))  # noqa: PTH111 - no error for an unknown user
    if not isinstance(kind, type | None):
        raise InputError(f"kind= cannot be {kind!r}.", fix="pass a class, such as ff.Report.")
    try:
        saved = json.loads(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} is not JSON.", fix=how_to_save()) from None
    held = class_of(saved, name)
    if kind and not issubclass(held, kind):
        raise InputError(
            f"{name} holds no {kind.__name__}.",
            found=f"a saved {saved['kind']}",
            fix=f"open another file, or pass ff.{held.__name__}.",
        )
    return held.from_document(saved, name, source)


def load_summaries(names: Sequence[str]) -> "Summary | None":
    """The summaries that these paths and globs name, merged; None if they name other files."""
    from fourfold.io.files import expand

    paths = [path for name in names if name.lower().endswith(".json") for path in expand(name)]
    if not any(map(_is_summary, paths)):
        return None
    others = [name for name in names if not name.lower().endswith(".json")]
    if others := others + [str(path) for path in paths if not _is_summary(path)]:
        raise InputError(
            f"{others[0]!r} is not a summary, so it cannot be merged with those that are.",
            fix="leave it out, or summarize it first with fourfold summarize.",
        )
    from fourfold.commands.summary.api import Summary

    return reduce(Summary.merge, (load(path, Summary) for path in paths))


def is_saved(name: str) -> bool:
    """Whether a file is a saved result, which opens with its format; any other JSON is data."""
    path = Path(name)
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"format":' in file.read(1 << 16).replace(b" ", b"")


def _is_summary(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError:  # reading it as data will say why
        return False
    # A tool may have sorted the keys.
    marks = (rb"\A\s*\{", rb'"format"\s*:\s*\d', rb'"kind"\s*:\s*"summary"')
    return all(re.search(mark, start) for mark in marks)
