"""fourfold report"""

from pathlib import Path
from typing import Annotated, Any

import typer

from fourfold.cli import options as o
from fourfold.cli.delivering import Format, FormatOption, OutputOption, deliver


def command(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Predictions (CSV, Parquet, xlsx, ...), - for standard input, a saved result, "
            "or summaries.",
        ),
    ],
    truth: o.Truth = None,
    score: Annotated[
        o.Texts, o.option("The model's score. Repeat it for each of many classes.")
    ] = None,
    prediction: Annotated[o.Text, o.option("The predicted label or number.")] = None,
    grade: Annotated[
        o.Text, o.option("In place of those: each item's pass or fail, or its mark.")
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
    """Report on one model's predictions."""
    import fourfold
    from fourfold.api.judged import Judged
    from fourfold.api.loading import load_summaries
    from fourfold.findings.gate import requirements_of

    arguments = o.shared_arguments(context.params)
    outputs: dict[str, Any] = {"score": score or None, "prediction": prediction, "grade": grade}
    if summary := load_summaries(files):
        result = summary.report(**arguments, **{key: one for key, one in outputs.items() if one})
    elif len(files) == 1 and not arguments and not any(outputs.values()) and _is_saved(files[0]):
        result = fourfold.load(files[0])
    else:
        requirements_of(require or (), comparing=False)
        result = fourfold.evaluate(files[0] if len(files) == 1 else files, **outputs, **arguments)
    if cost_matrix:
        result.inputs += (Path(cost_matrix),)
    deliver(o.finish(result, context) if isinstance(result, Judged) else result, form, output)


def _is_saved(name: str) -> bool:
    """A saved result opens with its format; any other JSON is data."""
    path = Path(name)
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"format":' in file.read(1 << 16).replace(b" ", b"")
