"""Metrics of the four counts, for two classes or for each of many against the rest."""

from typing import TYPE_CHECKING

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.measures.spec import SIGNED, ClassAverage, CountMetric, MetricSpec, metric
from fourfold.stats.arithmetic import Share, ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Bounds
from fourfold.stats.proportions import combine

if TYPE_CHECKING:
    from fourfold.measures.counts import CountTable

_ONE_CLASS = "the truth holds only one class"


@metric(CountMetric, "Accuracy", better="higher", undefined_when="there are no rows", linear=True)
def accuracy(counts: Counts) -> Share:
    """The share of rows that the model got right."""
    return Share(counts.caught + counts.correct_passes, counts.total)


def _each_class_combined(table: "CountTable", deff: Values, level: float) -> tuple[Bounds, str]:
    parts = recall, specificity
    values = np.stack([part(table.counts) for part in parts], -1)
    low, high = np.stack([table.wilson(part.formula, deff, level) for part in parts], -1)
    least = z_for(level) * np.sqrt(table.by_row(balanced_accuracy).spread().variance * deff)
    low, high = combine(values, (low, high), 0.5, least=least)
    return (np.maximum(low, 0), np.minimum(high, 1)), "Wilson for each class, combined"


@metric(
    CountMetric,
    "Balanced accuracy",
    better="higher",
    undefined_when=_ONE_CLASS,
    interval=_each_class_combined,
)
def balanced_accuracy(counts: Counts) -> Values:
    """The mean of each class's recall."""
    return (recall(counts) + specificity(counts)) / 2


@metric(CountMetric, "Precision", better="higher", undefined_when="nothing was flagged")
def precision(counts: Counts) -> Share:
    """Of the rows the model flagged, the share that were truly positive."""
    return Share(counts.caught, counts.flagged)


@metric(
    CountMetric, "Recall", better="higher", undefined_when="there are no positives", linear=True
)
def recall(counts: Counts) -> Share:
    """Of the positives, the share that the model caught."""
    return Share(counts.caught, counts.positives)


@metric(
    CountMetric,
    "Specificity",
    better="higher",
    undefined_when="there are no negatives",
    linear=True,
)
def specificity(counts: Counts) -> Share:
    """Of the negatives, the share that the model passed."""
    return Share(counts.correct_passes, counts.negatives)


@metric(CountMetric, "NPV", better="higher", undefined_when="everything was flagged")
def npv(counts: Counts) -> Share:
    """Of the rows the model passed, the share that were truly negative."""
    return Share(counts.correct_passes, counts.passed)


def fbeta(counts: Counts, beta: float) -> Values:
    """The harmonic mean of precision and recall, with recall counting `beta` times as much."""
    return ratio((1 + beta**2) * counts.caught, beta**2 * counts.positives + counts.flagged)


def _by_jaccard(table: "CountTable", deff: Values, level: float) -> tuple[Bounds, str]:
    """F1 rises with the Jaccard index, which is a share, so one interval maps onto the other."""

    def jaccard(counts: Counts) -> Share:
        return Share(counts.caught, counts.positives + counts.false_alarms)

    low, high = table.wilson(jaccard, deff, level)
    return (2 * low / (1 + low), 2 * high / (1 + high)), "Wilson, on the Jaccard index"


@metric(
    CountMetric,
    "F1",
    better="higher",
    undefined_when="there are no positives and nothing was flagged",
    interval=_by_jaccard,
)
def f1(counts: Counts) -> Values:
    """The harmonic mean of precision and recall."""
    return fbeta(counts, 1)


@metric(CountMetric, "Flag rate", better="neither", undefined_when="there are no rows", linear=True)
def flag_rate(counts: Counts) -> Share:
    """The share of rows that the model flagged."""
    return Share(counts.flagged, counts.total)


@metric(
    CountMetric,
    "False-alarm rate",
    better="lower",
    undefined_when="there are no negatives",
    linear=True,
    compared=False,
)
def false_alarm_rate(counts: Counts) -> Share:
    """Of the negatives, the share that the model flagged."""
    return Share(counts.false_alarms, counts.negatives)


@metric(
    CountMetric,
    "MCC",
    better="higher",
    undefined_when="the truth or the predictions hold only one class",
    range=SIGNED,
    many_classes=True,
)
def mcc(counts: Counts) -> Values:
    """The correlation between truth and prediction (Matthews)."""
    each = counts.each_class()
    predicted = (each.flagged * each.passed).sum(-1)
    if each is counts:  # answers that are no class make up one more predicted label
        total, answered = each.positives.sum(-1), each.flagged.sum(-1)
        predicted += np.where(total - answered > 1e-12 * total, total - answered, 0) * answered
    spreads = (each.positives * each.negatives).sum(-1) * predicted
    return ratio(_agreement(each), np.sqrt(spreads))


@metric(
    CountMetric,
    "Kappa",
    better="higher",
    undefined_when="truth and predictions are all one class",
    range=SIGNED,
    many_classes=True,
)
def kappa(counts: Counts) -> Values:
    """How much of the way from chance agreement to full agreement the model gets (Cohen)."""
    each = counts.each_class()
    return ratio(_agreement(each), (each.positives * each.passed).sum(-1))


def _agreement(each: Counts) -> Values:
    """Agreement beyond chance, times the number of rows squared."""
    return (each.caught * each.correct_passes - each.false_alarms * each.missed).sum(-1)


def class_weights(values: Values, support: Values = 1.0) -> Values:
    """Each class's part in an average. A class whose value is undefined has none."""
    weights = np.where(np.isnan(values), 0.0, support)
    return ratio(weights, weights.sum(-1, keepdims=True))


def average(values: Values, support: Values = 1.0) -> Values:
    """Over the last axis: macro by default, weighted when given each class's support."""
    defined = values == values
    weights = defined * support
    return ratio((np.where(defined, values, 0.0) * weights).sum(-1), weights.sum(-1))


def to_average(each: MetricSpec, classes: Counts) -> Values:
    """Each class's value. One that occurs and is never predicted has a precision of 0 here, or
    ignoring a class would raise the average."""
    values = each(classes)
    return np.where(np.isnan(values) & (classes.positives > 0), 0.0, values)


def _averaged(part: CountMetric, how: str, same_as: CountMetric | None = None) -> ClassAverage:
    weighted = how == "weighted"

    def formula(counts: Counts) -> Values:
        classes = counts.each_class()
        return average(to_average(part, classes), classes.positives if weighted else 1.0)

    return ClassAverage(
        f"{how}_{part.name}",
        formula,
        f"{how.capitalize()} {part.title if part is f1 else part.title.lower()}",
        part.better,
        "it is undefined for every class",
        part=part,
        weighted=weighted,
        same_as=same_as,
    )


macro_precision = _averaged(precision, "macro")
macro_recall = _averaged(recall, "macro", same_as=balanced_accuracy)
macro_f1 = _averaged(f1, "macro")
weighted_precision = _averaged(precision, "weighted")
weighted_recall = _averaged(recall, "weighted", same_as=accuracy)
weighted_f1 = _averaged(f1, "weighted")

# For comparisons only, where every model flags the same number of rows.
recall_at_budget = MetricSpec(
    "recall_at_budget", recall.formula, "Recall at the same budget", "higher", recall.undefined_when
)
