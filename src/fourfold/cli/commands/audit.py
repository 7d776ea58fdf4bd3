"""fourfold audit"""

from typing import Annotated

import typer

from fourfold.cli import options as o
from fourfold.cli.delivering import Format, FormatOption, OutputOption, deliver

Figure = Annotated[o.Text, o.option("", "FIGURE")]


def command(
    context: typer.Context,
    rows: Annotated[o.Text, o.option("How many rows it was measured on.", "COUNT")] = None,
    positives: Annotated[o.Text, o.option("How many of them were positive.", "COUNT")] = None,
    negatives: Annotated[o.Text, o.option("How many were negative.", "COUNT")] = None,
    prevalence: Annotated[o.Text, o.option("Their share: 4%, 0.04 or '1 in 25'.", "SHARE")] = None,
    flagged: Annotated[o.Text, o.option("How many rows the model flagged.", "COUNT")] = None,
    caught: Annotated[o.Text, o.option("Positives flagged (TP).", "COUNT")] = None,
    false_alarms: Annotated[o.Text, o.option("Negatives flagged (FP).", "COUNT")] = None,
    missed: Annotated[o.Text, o.option("Positives passed (FN).", "COUNT")] = None,
    correct_passes: Annotated[o.Text, o.option("Negatives passed (TN).", "COUNT")] = None,
    threshold: Annotated[
        o.Text, o.option("The score from which rows were flagged.", "NUMBER")
    ] = None,
    measured_on: Annotated[o.Text, o.option("Which rows it was measured on.", "train|test")] = None,
    accuracy: Figure = None,
    balanced_accuracy: Figure = None,
    precision: Figure = None,
    recall: Figure = None,
    specificity: Figure = None,
    npv: Figure = None,
    f1: Figure = None,
    flag_rate: Figure = None,
    false_alarm_rate: Figure = None,
    mcc: Figure = None,
    kappa: Figure = None,
    roc_auc: Figure = None,
    average_precision: Figure = None,
    brier: Figure = None,
    log_loss: Figure = None,
    ece: Figure = None,
    calibration_slope: Figure = None,
    calibration_intercept: Figure = None,
    macro_precision: Figure = None,
    macro_recall: Figure = None,
    macro_f1: Figure = None,
    weighted_f1: Figure = None,
    macro_roc_auc: Figure = None,
    mae: Figure = None,
    mse: Figure = None,
    rmse: Figure = None,
    r2: Figure = None,
    bias: Figure = None,
    mape: Figure = None,
    wape: Figure = None,
    median_absolute_error: Figure = None,
    max_error: Figure = None,
    beyond_tolerance: Figure = None,
    mean_grade: Figure = None,
    cost: Figure = None,
    miss_cost: Annotated[o.Text, o.option("The price of a miss.", "PRICE")] = None,
    false_alarm_cost: o.FalseAlarmCost = None,
    flag_cost: o.FlagCost = None,
    caught_cost: o.CaughtCost = None,
    correct_pass_cost: o.CorrectPassCost = None,
    currency: o.Currency = None,
    task: o.Task = None,
    level: o.Level = None,
    title: o.Title = None,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Test a claim, such as "97% accurate", with no data.

    Type each FIGURE exactly as it was quoted, such as 97% or 0.80: its digits say how it was
    rounded.
    """
    import fourfold
    from fourfold.inputs.claims import CLAIMABLE

    names = (*CLAIMABLE, "threshold", "measured_on", "task", "level", "title")
    given = {name: context.params[name] for name in names}
    deliver(fourfold.audit(**given, costs=o.costs(context.params)), form, output)
