"""Where a command's result goes: standard output, files, and the exit code."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fourfold.api.output import Output

_WIDEST = 100


def deliver(output: "Output[Any]", given: Mapping[str, Any]) -> None:
    """No file is written unless every name is usable."""
    from fourfold.api.output import SUFFIXES
    from fourfold.api.writing import check_destination

    inputs = [*output.inputs, *map(Path, filter(None, [given.get("cost_matrix")]))]
    for path in [check_destination(name, SUFFIXES, inputs) for name in given["output"]]:
        output.save(path)
    if given["form"] == "text" and sys.stdout.isatty():
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        sys.stdout.write(output.to_text(min(shutil.get_terminal_size().columns, _WIDEST), colour))
    else:
        sys.stdout.write(getattr(output, f"to_{given['form']}")())
    # A saved result's own requirements are shown again, but only those asked for now can fail.
    if given.get("require") and not all(
        one.met for one in getattr(output.result, "requirements", ())
    ):
        sys.exit(1)
