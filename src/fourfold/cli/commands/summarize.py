"""fourfold summarize"""

from typing import Any

import click

from fourfold.cli.arguments import arguments_of, data_of
from fourfold.cli.options import files, once, shared
from fourfold.errors import InputError

_OPTIONS = [
    once(["-o", "--output"], metavar="FILE", required=True, help="The .json file to write."),
    *shared("truth score prediction grade positive threshold sweep tolerance weight id task"),
    *shared("confidence classes missing sheet encoding"),
]


@click.command("summarize", params=[files(), *_OPTIONS])
def command(**given: Any) -> None:
    """Reduce a shard or a day to sums, to merge and report on later.

    FILES are predictions, or saved summaries to merge.
    """
    from fourfold.commands.loading import load_summaries
    from fourfold.commands.summary.api import summarize
    from fourfold.io.writing import check_destination

    check_destination(given["output"], [".json"], ())
    arguments, summary = arguments_of(given), load_summaries(given["files"])
    if summary and arguments:
        raise InputError("Summaries are merged as they are.", fix="give no option but -o.")
    summary = summary or summarize(data_of(given["files"]), **arguments)
    summary.save(given["output"])
    print(f"{summary!r} Report on it with fourfold report.")
