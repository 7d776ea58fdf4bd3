"""The declaration of `fourfold summarize` and `summarize`."""

from collections.abc import Sequence
from typing import Any

from fourfold.errors import InputError
from fourfold.spec.commands import Command, ResultKind
from fourfold.spec.parameter import Parameter, named


def _own() -> dict[str, Parameter]:
    return named(
        output=Parameter(
            "FILE",
            "The .json file to write.",
            flags=("-o", "--output"),
            required=True,
            only_in="shell",
        )
    )


def _run(files: Sequence[str], arguments: dict[str, Any]) -> str:
    from fourfold.commands.loading import load_summaries
    from fourfold.io.writing import check_destination

    destination = arguments.pop("output")
    check_destination(destination, [".json"], ())
    summary = load_summaries(files)
    if summary and arguments:
        raise InputError("Summaries are merged as they are.", fix="give no option but -o.")
    summary = summary or COMMAND.call(files, arguments)
    summary.save(destination)
    return f"{summary!r} Report on it with fourfold report."


COMMAND: Command = Command(
    "summarize",
    """Reduce a shard or a day to sums, to merge and report on later.

    FILES are predictions, or saved summaries to merge.
    """,
    function="summarize",
    kind=ResultKind("summary", "fourfold.commands.summary.api:Summary"),
    files="required",
    own=_own,
    run=_run,
)
