"""A model that does clearly better on its training rows than on the test rows."""

import math

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.measures.registry import METRICS
from fourfold.render.wording import number
from fourfold.report.result import ReportResult

# The test rows' shortfall from perfect must be this many times the training rows'.
_WORSE_BY = 1.2
_LEAST_SHARE = 0.02


def check(report: ReportResult) -> Outcome:
    hygiene = report.hygiene
    if not (hygiene and hygiene.training and hygiene.training_metric):
        return Needs("predictions for training rows too, marked by --split")
    metric = METRICS[hygiene.training_metric]
    training, test = hygiene.training, report.metrics[metric.name]
    if metric.better == "higher":
        gap, shortfall = training.value - test.value, 1 - training.value
        noise = math.hypot(training.value - training.low, test.high - test.value)
    else:
        gap, shortfall = test.value - training.value, training.value
        noise = math.hypot(training.high - training.value, test.value - test.low)
    if math.isnan(gap + noise):
        return Needs("more training and test rows")
    if gap <= max(noise, (_WORSE_BY - 1) * shortfall, _LEAST_SHARE * (metric.unit == "share")):
        return None
    return (
        f"{metric.title} is {number(training.value)} on the training rows but {number(test.value)} "
        "on the test rows, so the model has partly memorised."
    )


RULE = Check(
    "overfit",
    "warning",
    check,
    fix="Quote only the test figure, and try a simpler or more regularised model.",
    ask_for="the training and test scores side by side",
)
