"""Metrics of the four counts, for two classes or for each of many against the rest."""

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.measures.spec import MetricSpec, metric
from fourfold.stats.arithmetic import Share, ratio

_ONE_CLASS = "the truth holds only one class"


@metric("Accuracy", better="higher", undefined_when="there are no rows")
def accuracy(counts: Counts) -> Share:
    """The share of rows that the model got right."""
    return Share(counts.caught + counts.correct_passes, counts.total)


@metric("Precision", better="higher", undefined_when="nothing was flagged")
def precision(counts: Counts) -> Share:
    """Of the rows the model flagged, the share that were truly positive."""
    return Share(counts.caught, counts.flagged)


@metric("Recall", better="higher", undefined_when="there are no positives")
def recall(counts: Counts) -> Share:
    """Of the positives, the share that the model caught."""
    return Share(counts.caught, counts.positives)


recall_at_budget = recall.named("recall_at_budget", "Recall at the same budget")


@metric("Specificity", better="higher", undefined_when="there are no negatives")
def specificity(counts: Counts) -> Share:
    """Of the negatives, the share that the model passed."""
    return Share(counts.correct_passes, counts.negatives)


@metric("NPV", better="higher", undefined_when="everything was flagged")
def npv(counts: Counts) -> Share:
    """Of the rows the model passed, the share that were truly negative."""
    return Share(counts.correct_passes, counts.passed)


@metric("Flag rate", better="neither", undefined_when="there are no rows")
def flag_rate(counts: Counts) -> Share:
    """The share of rows that the model flagged."""
    return Share(counts.flagged, counts.total)


@metric("False-alarm rate", better="lower", undefined_when="there are no negatives")
def false_alarm_rate(counts: Counts) -> Share:
    """Of the negatives, the share that the model flagged."""
    return Share(counts.false_alarms, counts.negatives)


def fbeta(counts: Counts, beta: float) -> Values:
    """The harmonic mean of precision and recall, with recall counting `beta` times as much."""
    return ratio((1 + beta**2) * counts.caught, beta**2 * counts.positives + counts.flagged)


@metric("F1", better="higher", undefined_when="there are no positives and nothing was flagged")
def f1(counts: Counts) -> Values:
    """The harmonic mean of precision and recall."""
    return fbeta(counts, 1)


@metric("Balanced accuracy", better="higher", undefined_when=_ONE_CLASS)
def balanced_accuracy(counts: Counts) -> Values:
    """The mean of each class's recall."""
    return (recall(counts) + specificity(counts)) / 2


@metric("MCC", better="higher", undefined_when="the truth or the predictions hold only one class")
def mcc(counts: Counts) -> Values:
    """The correlation between truth and prediction (Matthews)."""
    each = counts.each_class()
    predicted = (each.flagged * each.passed).sum(-1)
    if each is counts:  # answers that are no class make up one more predicted label
        total, answered = each.positives.sum(-1), each.flagged.sum(-1)
        predicted += np.where(total - answered > 1e-12 * total, total - answered, 0) * answered
    spreads = (each.positives * each.negatives).sum(-1) * predicted
    return ratio(_agreement(each), np.sqrt(spreads))


@metric("Kappa", better="higher", undefined_when="truth and predictions are all one class")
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


def _averaged(each: MetricSpec, how: str) -> MetricSpec:
    def formula(counts: Counts) -> Values:
        classes = counts.each_class()
        return average(to_average(each, classes), classes.positives if how == "weighted" else 1.0)

    title = f"{how.capitalize()} {each.title if each is f1 else each.title.lower()}"
    reason = "it is undefined for every class"
    return each.named(f"{how}_{each.name}", title, formula=formula, undefined_when=reason)


AVERAGES = {
    how: {each.name: _averaged(each, how) for each in (precision, recall, f1)}
    for how in ("macro", "weighted")
}
