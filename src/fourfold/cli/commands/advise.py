"""fourfold advise"""

from typing import Annotated

import typer

from fourfold.cli import options as o
from fourfold.cli.delivering import Format, FormatOption, OutputOption, deliver


def command(
    context: typer.Context,
    prevalence: Annotated[
        o.Text, o.option("The share of positives: 0.5%, 0.005 or '1 in 200'.", "SHARE")
    ] = None,
    miss_cost: Annotated[o.Text, o.option("The price of a miss.", "PRICE")] = None,
    false_alarm_cost: o.FalseAlarmCost = None,
    flag_cost: o.FlagCost = None,
    caught_cost: o.CaughtCost = None,
    correct_pass_cost: o.CorrectPassCost = None,
    task: o.Task = None,
    ruinous: Annotated[
        bool | None,
        typer.Option(
            "--ruinous/--not-ruinous", help="Regression: whether large misses are ruinous."
        ),
    ] = None,
    tolerance: Annotated[
        o.Text, o.option("Regression: misses beyond this are ruinous, such as 5 or 20%.", "SIZE")
    ] = None,
    over_cost: o.OverCost = None,
    under_cost: o.UnderCost = None,
    currency: o.Currency = None,
    margin: Annotated[
        o.Text, o.option("How closely the test set must measure, such as 3%.", "SHARE")
    ] = None,
    level: o.Level = None,
    title: o.Title = None,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Choose the metric and the threshold before any model exists."""
    import fourfold

    advice = fourfold.advise(
        prevalence=prevalence,
        costs=o.costs(context.params),
        task=task,
        ruinous=ruinous,
        tolerance=tolerance,
        margin=margin,
        level=level,
        title=title,
    )
    deliver(advice, form, output)
