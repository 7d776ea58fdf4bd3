"""fourfold impact"""

from typing import Annotated

import typer

from fourfold.cli import options as o
from fourfold.cli.delivering import Format, FormatOption, OutputOption, deliver


def command(
    context: typer.Context,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE...]", help="The test's rows. Leave out to size a test."),
    ] = None,
    arm: Annotated[o.Text, o.option("The group that each row was assigned to.")] = None,
    control: Annotated[o.Text, o.option("The arm that went untreated.", "LABEL")] = None,
    outcome: Annotated[o.Text, o.option("What happened: yes or no, or a number.")] = None,
    positive: Annotated[o.Text, o.option("The outcome to count, if not 1 or yes.", "LABEL")] = None,
    cluster: o.Cluster = None,
    outcome_cost: Annotated[
        o.Text, o.option("What one outcome loses, as churn does.", "PRICE")
    ] = None,
    outcome_value: Annotated[
        o.Text, o.option("What one outcome earns, as a sale does.", "PRICE")
    ] = None,
    treatment_cost: Annotated[o.Text, o.option("The price of treating one row.", "PRICE")] = None,
    currency: o.Currency = None,
    planned_share: Annotated[
        o.Text, o.option("The control's planned share, or each arm's: a=10%,b=90%.", "SHARE")
    ] = None,
    base_rate: Annotated[
        o.Text, o.option("No file: the outcome's rate untreated.", "SHARE")
    ] = None,
    sd: Annotated[
        o.Text, o.option("No file: a numeric outcome's standard deviation.", "SIZE")
    ] = None,
    effect: Annotated[
        o.Text, o.option("No file: the change to detect, such as -2%.", "CHANGE")
    ] = None,
    relative_effect: Annotated[
        o.Text, o.option("No file: that change as a share of the base rate.", "CHANGE")
    ] = None,
    power: Annotated[
        o.Text, o.option("No file: the chance to detect it. 80% if left out.", "SHARE")
    ] = None,
    missing: Annotated[
        o.Text, o.option("'drop' leaves out rows with a gap, and counts them.", "drop")
    ] = None,
    sheet: o.Sheet = None,
    level: o.Level = None,
    seed: o.Seed = None,
    title: o.Title = None,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Measure what a controlled test changed, or size its holdout."""
    import fourfold

    given = {
        name: value
        for name, value in context.params.items()
        if name not in ("files", "form", "output")
    }
    data = files[0] if files and len(files) == 1 else files or None
    deliver(fourfold.impact(data, **given), form, output)
