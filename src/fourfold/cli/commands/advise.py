"""fourfold advise"""

from typing import Any

import click

from fourfold.cli.arguments import arguments_of
from fourfold.cli.delivering import deliver
from fourfold.cli.options import OUTCOME_PRICES, option, shared

_OPTIONS = [
    option("prevalence", "SHARE", "The share of positives: 0.5%, 0.005 or '1 in 200'."),
    *shared(f"{OUTCOME_PRICES} task"),
    click.Option(
        ["--ruinous/--not-ruinous"],
        default=None,
        help="Regression: whether large misses are ruinous.",
    ),
    option("tolerance", "SIZE", "Regression: misses beyond this are ruinous, such as 5 or 20%."),
    *shared("over_cost under_cost currency"),
    option("margin", "SHARE", "How closely the test set must measure, such as 3%."),
    *shared("level title form output"),
]


@click.command("advise", params=[*_OPTIONS])
def command(**given: Any) -> None:
    """Choose the metric and the threshold before any model exists."""
    from fourfold.commands.advise.api import advise

    deliver(advise(**arguments_of(given), title=given["title"]), given)
