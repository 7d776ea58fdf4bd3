"""The declaration of `fourfold report` and `evaluate`."""

from collections.abc import Sequence
from typing import Any

from fourfold.spec.commands import Command, ResultKind
from fourfold.spec.parameters import FINISHING


def _run(files: Sequence[str], arguments: dict[str, Any]) -> Any:
    """The files may also be summaries to merge and report on, or a saved result to show again."""
    from fourfold.commands.loading import is_saved, load, load_summaries
    from fourfold.report.report import GatedResult, finished

    if summary := load_summaries(files):
        return summary.report(**arguments)
    if len(files) == 1 and arguments.keys() <= FINISHING.keys() and is_saved(files[0]):
        saved = load(files[0])
        return finished(saved, arguments) if isinstance(saved, GatedResult) else saved
    return COMMAND.call(files, arguments)


COMMAND: Command = Command(
    "report",
    """Report on one model's predictions.

    FILES are predictions (CSV, Parquet, xlsx and more), - for standard input, or a saved result.
    """,
    function="evaluate",
    kind=ResultKind(
        "report",
        "fourfold.report.report:Report",
        document="fourfold.report.section:document",
        charts="fourfold.report.charts:charts",
    ),
    files="required",
    run=_run,
)
