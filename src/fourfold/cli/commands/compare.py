"""fourfold compare"""

from typing import Annotated, Any

import typer

from fourfold.cli import options as o
from fourfold.cli.delivering import Format, FormatOption, OutputOption, deliver
from fourfold.errors import InputError


def command(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="One file with every model, or a file for each."),
    ],
    truth: o.Truth = None,
    score: Annotated[
        o.Texts, o.option("A model's score. Repeats; the first is the one to beat.")
    ] = None,
    prediction: Annotated[o.Texts, o.option("A model's labels or numbers. Repeats.")] = None,
    grade: Annotated[o.Texts, o.option("A model's grade for each item. Repeats.")] = None,
    model: Annotated[
        o.Texts, o.option("A model with a score for each of many classes. Repeats.", "NAME=A,B,C")
    ] = None,
    positive: o.Positive = None,
    threshold: o.Threshold = None,
    miss_cost: o.MissCost = None,
    false_alarm_cost: o.FalseAlarmCost = None,
    flag_cost: o.FlagCost = None,
    caught_cost: o.CaughtCost = None,
    correct_pass_cost: o.CorrectPassCost = None,
    over_cost: o.OverCost = None,
    under_cost: o.UnderCost = None,
    cost_matrix: o.CostMatrix = None,
    currency: o.Currency = None,
    capacity: o.Capacity = None,
    min_precision: o.MinPrecision = None,
    min_recall: o.MinRecall = None,
    prevalence: o.Prevalence = None,
    sweep: o.Sweep = None,
    top: o.Top = None,
    tolerance: o.Tolerance = None,
    weight: o.Weight = None,
    by: o.By = None,
    cluster: o.Cluster = None,
    time: o.Time = None,
    id: o.Id = None,
    split: o.Split = None,
    fold: o.Fold = None,
    task: o.Task = None,
    classes: o.Classes = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    level: o.Level = None,
    seed: o.Seed = None,
    require: o.Require = None,
    title: o.Title = None,
    positive_name: o.PositiveName = None,
    no_rows: o.NoRows = False,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Compare models on the same rows: is the difference real?"""
    from fourfold.api.compare import compare

    outputs: dict[str, Any] = {
        "score": score or None,
        "prediction": prediction or None,
        "grade": grade or None,
    }
    if model:
        outputs["score"] = {name: name for name in score or ()} | dict(map(_named_columns, model))
    # The first model named is the one to beat, whichever option names it.
    order = [
        word.removeprefix("--").partition("=")[0].replace("model", "score") for word in context.obj
    ]
    outputs = dict(sorted(outputs.items(), key=lambda item: [*order, item[0]].index(item[0])))
    data = files[0] if len(files) == 1 else files
    result = compare(data, **outputs, **o.shared_arguments(context.params), require=require or ())
    deliver(o.finish(result, context), form, output)


def _named_columns(text: str) -> tuple[str, list[str]]:
    name, _, columns = text.partition("=")
    if not (name.strip() and columns.strip()):
        raise InputError(
            f"--model cannot be {text!r}.", fix="write it as NAME=column,column,column."
        )
    return name.strip(), [column.strip() for column in columns.split(",")]
