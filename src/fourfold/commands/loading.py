"""Open a saved result."""

import json
import os
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError
from fourfold.report.document import document_of
from fourfold.report.output import Output, blames_the_file
from fourfold.report.saving import contradictions, damaged, from_document, is_document, kind_of

if TYPE_CHECKING:
    from fourfold.commands.summary.api import Summary


def load(path: str | PathLike[str]) -> Any:
    """Open a report, a comparison, a summary or any other result that was saved as JSON."""
    from fourfold.commands.compare.api import Comparison
    from fourfold.report.report import Report

    name, source = repr(str(path)), Path(os.path.expanduser(path))  # noqa: PTH111 - no error for an unknown user
    try:
        saved = json.loads(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{name} is not JSON.", fix="pass a file made with -o NAME.json."
        ) from None
    if is_document(saved) and saved["kind"] == "summary":
        from fourfold.commands.summary import data as digest
        from fourfold.commands.summary.api import Summary

        sums = digest.from_document(saved, name)
        if found := next(contradictions(sums.header), None):
            raise damaged(name, found)
        return Summary(sums, [source])
    result = from_document(saved, name)
    facades: dict[str, Any] = {"report": Report, "comparison": Comparison}
    opened = facades.get(kind_of(result), Output)(result, [source], name)
    blames_the_file(lambda one: document_of(one.result))(opened)  # most damage shows at once
    return opened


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
    merged: Summary = sum(map(load, paths))
    return merged


def _is_summary(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError:  # reading it as data will say why
        return False
    # A tool may have sorted the keys.
    marks = (rb"\A\s*\{", rb'"format"\s*:\s*\d', rb'"kind"\s*:\s*"summary"')
    return all(re.search(mark, start) for mark in marks)
