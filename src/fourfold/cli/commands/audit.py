"""fourfold audit"""

from typing import Any

import click

from fourfold.cli.arguments import arguments_of
from fourfold.cli.delivering import deliver
from fourfold.cli.options import OUTCOME_PRICES, once, option, shared

_FIGURES = """
    accuracy balanced_accuracy precision specificity npv f1 flag_rate false_alarm_rate mcc
    kappa roc_auc average_precision brier log_loss ece calibration_slope calibration_intercept
    macro_precision macro_recall macro_f1 weighted_f1 macro_roc_auc mae mse rmse r2 bias mape wape
    median_absolute_error max_error beyond_tolerance mean_grade cost
"""
_OPTIONS = [
    option("rows", "COUNT", "How many rows it was measured on."),
    option("positives", "COUNT", "How many of them were positive."),
    option("negatives", "COUNT", "How many were negative."),
    option(
        "prevalence",
        "SHARE",
        "The positives' share, in the test or in use: 4% or '1 in 25'.",
    ),
    option("flagged", "COUNT", "How many rows the model flagged."),
    once(["--caught", "--true-positives"], metavar="COUNT", help="Positives flagged (TP)."),
    once(["--false-alarms", "--false-positives"], metavar="COUNT", help="Negatives flagged (FP)."),
    once(["--missed", "--false-negatives"], metavar="COUNT", help="Positives passed (FN)."),
    once(["--correct-passes", "--true-negatives"], metavar="COUNT", help="Negatives passed (TN)."),
    option("threshold", "NUMBER", "The score from which rows were flagged."),
    option("measured_on", "train|test", "Which rows it was measured on."),
    once(["--recall", "--sensitivity"], metavar="FIGURE"),
    *(option(name, "FIGURE") for name in _FIGURES.split()),
    *shared(f"{OUTCOME_PRICES} currency task level title form output"),
]


@click.command("audit", params=[*_OPTIONS])
def command(**given: Any) -> None:
    """Test a claim, such as "97% accurate", with no data.

    Type each FIGURE exactly as it was quoted, such as 97% or 0.80: its digits say how it was
    rounded.
    """
    from fourfold.commands.audit.api import audit

    deliver(audit(**arguments_of(given), title=given["title"]), given)
