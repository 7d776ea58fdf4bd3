"""fourfold report"""

from pathlib import Path
from typing import Any

import click

from fourfold.cli.arguments import arguments_of, data_of, finish
from fourfold.cli.delivering import deliver
from fourfold.cli.options import EVALUATING, files, shared


@click.command(
    "report", params=[files(), *shared(f"truth score prediction confidence grade {EVALUATING}")]
)
def command(**given: Any) -> None:
    """Report on one model's predictions.

    FILES are predictions (CSV, Parquet, xlsx and more), - for standard input, or a saved result.
    """
    import fourfold
    from fourfold.commands.loading import load_summaries
    from fourfold.report.report import GatedResult

    names, arguments = given["files"], arguments_of(given)
    if summary := load_summaries(names):
        result = summary.report(**arguments)
    elif len(names) == 1 and not arguments and _is_saved(names[0]):
        result = fourfold.load(names[0])
    else:
        result = fourfold.evaluate(data_of(names), **arguments, require=given["require"])
    deliver(finish(result, given) if isinstance(result, GatedResult) else result, given)


def _is_saved(name: str) -> bool:
    """A saved result opens with its format; any other JSON is data."""
    path = Path(name)
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"format":' in file.read(1 << 16).replace(b" ", b"")
