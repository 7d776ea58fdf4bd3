"""Folds that differ by more than the luck of which rows they hold."""

from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome
from fourfold.measures.registry import METRICS
from fourfold.render.wording import label, number
from fourfold.report.result import ReportResult

_SIGNIFICANCE = 0.03
# The spread that matters: in points for a share, and otherwise as a part of the mean.
_MATERIAL_POINTS = 0.01
_MATERIAL_PART = 0.03


def check(report: ReportResult) -> Outcome:
    folds = report.folds
    if folds is None:
        return Needs("a column of folds (--fold), or cross_validate")
    stability = folds.stability
    if stability is None:
        return Needs("at least two folds large enough to measure")
    metric = METRICS[stability.metric]
    mean = folds.metrics[metric.name].mean.value
    material = _MATERIAL_POINTS if metric.unit == "share" else _MATERIAL_PART * abs(mean)
    if stability.p_value > _SIGNIFICANCE or stability.spread < material:
        return None
    measured = [fold for fold in folds.folds if not fold.metrics[metric.name].undefined]
    low, high = (
        f"{number(fold.metrics[metric.name].value)} in fold {label(fold.label)}"
        for fold in (
            pick(measured, key=lambda one: one.metrics[metric.name].value) for pick in (min, max)
        )
    )
    return (
        f"{metric.title} runs from {low} to {high}: a spread of {number(stability.spread, 2)}, "
        f"where chance would give about {number(stability.noise, 2)}."
    )


RULE = Check(
    "unstable-folds",
    "warning",
    check,
    fix="Plan for the worst fold, not the mean, and find what differs in its rows or its training.",
    ask_for="the result of every fold",
    tasks=ALL_TASKS,
)
