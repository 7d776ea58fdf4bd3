"""Where a command's result goes: standard output, files, and the exit code."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fourfold.report.output import Output

_WIDEST = 100


class UnmetRequirementError(Exception):
    """The result was delivered, and a `--require` does not hold."""


def deliver(output: "Output[Any]", given: Mapping[str, Any]) -> None:
    """No file is written unless all can be. They come first, so a pager does not hold them up."""
    from fourfold.report.output import save_together

    if given["form"] == "text" and sys.stdout.isatty():
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        text = output.to_text(min(shutil.get_terminal_size().columns, _WIDEST), colour)
    else:
        text = getattr(output, f"to_{given['form']}")()
    inputs = [*output.inputs, *map(Path, filter(None, [given.get("cost_matrix")]))]
    save_together(output, given["output"], inputs)
    sys.stdout.write(text)
    # A saved result's own requirements are shown again, but only those asked for now can fail.
    if given.get("require") and not all(
        one.met for one in getattr(output.result, "requirements", ())
    ):
        raise UnmetRequirementError
