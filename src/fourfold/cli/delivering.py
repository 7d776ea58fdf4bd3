"""Where a command's result goes: standard output, files, and the exit code."""

import os
import shutil
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from fourfold.api.output import Output

_WIDEST = 100


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="What goes to standard output.")
]
OutputOption = Annotated[
    list[Path] | None,
    typer.Option(
        "-o", "--output", metavar="FILE", help="Also save as .html, .json, .md or .txt. Repeats."
    ),
]


def deliver(output: "Output[Any]", form: Format, files: Sequence[Path] | None) -> None:
    """No file is written unless every name is usable."""
    from fourfold.api.output import SUFFIXES
    from fourfold.api.writing import check_destination

    for path in [check_destination(path, SUFFIXES, output.inputs) for path in files or ()]:
        output.save(path)
    if form is Format.TEXT and sys.stdout.isatty():
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        sys.stdout.write(output.to_text(min(shutil.get_terminal_size().columns, _WIDEST), colour))
    else:
        sys.stdout.write(getattr(output, f"to_{form}")())
    sys.stdout.flush()
    if not all(requirement.met for requirement in getattr(output.result, "requirements", ())):
        raise typer.Exit(1)
