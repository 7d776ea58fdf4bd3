"""Where a command's result goes: standard output, files, and the exit code."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from fourfold.report.output import Output
    from fourfold.report.report import Report

_WIDEST = 100


class UnmetRequirementError(Exception):
    """The result was delivered, and a `--require` does not hold."""


def deliver(result: "Output", given: Mapping[str, Any], typed: str | None) -> None:
    """Save and print a result, as the options say. `typed` is the command line to record in it.

    No file is written unless all can be. They come first, so a pager does not hold them up.
    """
    from fourfold.report.output import save_together
    from fourfold.report.report import GatedResult

    if isinstance(result, GatedResult):
        about = cast("Report", result).about
        if not (about.shared or about.command):
            result = result.with_words(command=typed)
        if given.get("no_rows"):
            result = result.without_rows()
    text = _formatted(result, given["format"] or "text")
    inputs = [*result.origin.inputs, *map(Path, filter(None, [given.get("cost_matrix")]))]
    save_together(result, given["output"], inputs)
    sys.stdout.write(text)
    # A saved result's own requirements are shown again, but only those asked for now can fail.
    if given.get("require") and not all(one.met for one in getattr(result, "requirements", ())):
        raise UnmetRequirementError


def _formatted(result: "Output", form: str) -> str:
    if form == "text" and sys.stdout.isatty():
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return result.to_text(min(shutil.get_terminal_size().columns, _WIDEST), colour)
    return str(getattr(result, f"to_{form}")())
