"""A class that the model seldom finds, hidden by a good overall accuracy."""

import math

from fourfold.checks.check import Check, Outcome
from fourfold.render.wording import count, label, percent
from fourfold.report.result import ReportResult
from fourfold.stats.constants import SIGNIFICANCE
from fourfold.tasks.classification.result import ClassRow

_MATERIAL = 0.2


def check(report: ReportResult) -> Outcome:
    accuracy = report.metrics["accuracy"].value
    weak = [
        row
        for row in report.per_class
        if row.recall.value <= accuracy - _MATERIAL
        and row.recall.high < accuracy
        and _chance(row, accuracy) * len(report.per_class) <= 2 * SIGNIFICANCE
    ]
    if not weak:
        return None
    worst = min(weak, key=lambda row: (row.recall.value, -row.rows))
    others = f" (the weakest of {len(weak):,} weak classes)" if len(weak) > 1 else ""
    return (
        f"Accuracy {percent(accuracy)} hides {label(worst.label)!r}: {count(worst.caught)} of "
        f"{count(worst.support)} found{others}."
    )


def _chance(row: ClassRow, accuracy: float) -> float:
    """Chernoff's bound, at least twice the chance of so low a recall in an ordinary class."""
    pairs = [(row.recall.value, accuracy), (1 - row.recall.value, max(1 - accuracy, 1e-300))]
    return math.exp(-row.rows * sum(seen * math.log(seen / usual) for seen, usual in pairs if seen))


RULE = Check(
    "weak-class",
    "warning",
    check,
    fix="Judge by macro F1 and each class's recall, and gather or reweigh rows of the weak class.",
    ask_for="the confusion matrix, with each class's recall",
    tasks=("multiclass",),
    explains=("accuracy-trap",),
)
