"""fourfold impact"""

from typing import Any

import click

from fourfold.cli.arguments import data_of
from fourfold.cli.delivering import deliver
from fourfold.cli.options import files, option, shared

_OPTIONS = [
    option("arm", "COLUMN", "The group that each row was assigned to."),
    option("control", "LABEL", "The arm that went untreated."),
    option("outcome", "COLUMN", "What happened: yes or no, or a number."),
    option("positive", "LABEL", "The outcome to count, if not 1 or yes."),
    *shared("cluster"),
    option("outcome_cost", "PRICE", "What one outcome loses, as churn does."),
    option("outcome_value", "PRICE", "What one outcome earns, as a sale does."),
    option("treatment_cost", "PRICE", "The price of treating one row."),
    *shared("currency"),
    option("planned_share", "SHARE", "The control's planned share, or each arm's: a=10%,b=90%."),
    option("base_rate", "SHARE", "No file: the outcome's rate untreated."),
    option("sd", "SIZE", "No file: a numeric outcome's standard deviation."),
    option("effect", "CHANGE", "No file: the change to detect, such as -2%."),
    option("relative_effect", "CHANGE", "No file: that change as a share of the base rate."),
    option("power", "SHARE", "No file: the chance to detect it. 80% if left out."),
    option("missing", "drop", "'drop' leaves out rows with a gap, and counts them."),
    *shared("sheet encoding level seed title form output"),
]


@click.command("impact", params=[files(required=False), *_OPTIONS])
def command(**given: Any) -> None:
    """Measure what a controlled test changed, or size its holdout.

    FILES are the test's rows. Leave them out to size a test.
    """
    from fourfold.commands.impact.api import impact

    own = {name: value for name, value in given.items() if name not in ("files", "form", "output")}
    deliver(impact(data_of(given["files"]), **own), given)
