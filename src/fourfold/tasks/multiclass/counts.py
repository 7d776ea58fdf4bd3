"""The metrics that sum up the counts of many classes, with their intervals."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from fourfold.engine.counts import ClassCounts, Counts, Values
from fourfold.engine.rows import column
from fourfold.engine.tally import Tally
from fourfold.engine.units import Key, Query, Units, codes, fitted
from fourfold.errors import InputError
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import Context
from fourfold.measures.counts import CountTable
from fourfold.measures.estimates import estimates, in_order, over_time_blocks
from fourfold.measures.evaluator import Family
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ClassAverage, CountMetric, MetricSpec
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Jackknife, leave_one_out, widest
from fourfold.stats.proportions import combine, wilson
from fourfold.tasks.classification.metrics import CLASS_METRICS

_MOST_GROUPS_TIMES_CLASSES = 250_000


def agreement_metrics() -> list[CountMetric]:
    return [metric for metric in metrics_of(CountMetric) if metric.many_classes]


def class_count_metrics() -> list[MetricSpec]:
    averaged = metrics_of(ClassAverage)
    return [formulas.accuracy, *averaged, formulas.balanced_accuracy, *agreement_metrics()]


class ClassCountMetrics(Family):
    """Metrics of the confusion matrix: accuracy, averages over the classes, and agreement.

    Even independent rows are jackknifed by unit, as the classes move together.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.confusions = lru_cache(maxsize=1)(partial(_confusions, context))
        self.table = lru_cache(maxsize=1)(partial(_table, context, self.confusions))

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return class_count_metrics()

    def unit_needs(self, units: Units, groups: Key | None) -> Iterable[Query]:
        context, classes = self.context, len(self.context.sample.classes)
        answers = Key(context.predicted, classes + len(context.model.non_answers))
        keys = [_fitted(context, units, groups), groups, Key(column("truth"), classes), answers]
        return [Query(keys)]

    def estimates(self, groups: Key | None) -> dict[str, list[Estimate]]:
        context, table = self.context, self.table(groups)
        baseline = majority_class_counts(table.counts)
        result = {"accuracy": _accuracy_estimates(context, table, accuracy(baseline))}
        result |= _average_estimates(context, table, baseline)
        result["weighted_recall"] = result["accuracy"]
        result["balanced_accuracy"] = result["macro_recall"]
        for metric in agreement_metrics():
            result[metric.name] = _agreement_estimates(context, table, metric, baseline)
        return result

    def jackknives(self, units: Units, groups: Key | None) -> dict[str, Jackknife]:
        counts = _by_unit(self.context, units, groups)
        rows = counts.positives.sum(-1)
        result = {"accuracy": Jackknife.of(accuracy, counts, rows)}
        for metric in (*agreement_metrics(), *metrics_of(ClassAverage)):
            result[metric.name] = Jackknife.of(metric, counts, rows)
        return result | {"balanced_accuracy": result["macro_recall"]}


def _table(
    context: Context, confusions: Callable[[Key | None], Tally], groups: Key | None
) -> CountTable:
    """The four counts of each class against the rest, by group and then class."""
    count = groups.size if groups else 1
    if count * len(context.sample.classes) > _MOST_GROUPS_TIMES_CLASSES and groups:
        raise InputError(
            f"Slices times classes may be at most {_MOST_GROUPS_TIMES_CLASSES:,}.",
            found=f"{count:,} slices of {len(context.sample.classes):,} classes",
            fix="slice by a coarser column.",
        )
    counts, squares = (
        _class_counts(context, confusions(groups), name, group=count)
        for name in ("weight", "squares")
    )
    per_unit = [_by_unit(context, units, groups) for units in context.units]
    return CountTable(counts, squares, per_unit, over_time_blocks(context))


def _confusions(context: Context, groups: Key | None, units: Units | None = None) -> Tally:
    keys = codes(unit=units, group=groups)[0]
    return context.source.reduce(
        {**keys, "truth": column("truth"), "prediction": context.predicted}
    )


def _class_counts(context: Context, tally: Tally, name: str, **sizes: int) -> ClassCounts:
    size = len(context.sample.classes)
    hits = tally.take(tally["truth"] == tally["prediction"])
    caught, support = (part.dense(name, **sizes, truth=size) for part in (hits, tally))
    predicted = answered(context, tally).dense(name, **sizes, prediction=size)
    return ClassCounts.from_classes(caught, support, predicted)


def answered(context: Context, tally: Tally) -> Tally:
    """The tally without answers that are no class: each is a miss, and no class's false alarm."""
    if not context.model.non_answers:
        return tally
    return tally.take(tally["prediction"] < len(context.sample.classes))


def _by_unit(context: Context, units: Units, groups: Key | None) -> ClassCounts:
    count = groups.size if groups else 1
    units = _fitted(context, units, groups)
    unit_sums = _class_counts(
        context, _confusions(context, groups, units), "weight", unit=units.size, group=count
    )
    used = unit_sums.positives.any(axis=(1, 2))
    return unit_sums.map(lambda cell: cell[used])


def _fitted(context: Context, units: Units, groups: Key | None) -> Units:
    return fitted(units, 8 * (groups.size if groups else 1) * len(context.sample.classes))


def majority_class_counts(counts: Counts) -> ClassCounts:
    """The counts of always naming the commonest class."""
    support = counts.positives
    commonest = np.arange(support.shape[-1]) == support.argmax(-1)[..., None]
    return ClassCounts.from_classes(
        support * commonest, support, support.sum(-1, keepdims=True) * commonest
    )


def accuracy(counts: ClassCounts) -> Values:
    return formulas.recall(counts.pooled())


def _variance(context: Context, jackknives: list[Jackknife]) -> Values:
    """The jackknife variance, enlarged so that a normal interval is as wide as the t interval."""
    return (
        widest(in_order(context, jackknives), context.level).margin(context.level)
        / z_for(context.level)
    ) ** 2


def _accuracy_estimates(context: Context, table: CountTable, baseline: Values) -> list[Estimate]:
    def right_and_wrong(counts: Counts) -> Counts:
        right, wrong = counts.caught.sum(-1), counts.missed.sum(-1)
        return Counts(right, 0 * right, wrong, 0 * right)

    per_unit = list(map(right_and_wrong, table.per_unit)) if context.dependence else []
    pooled = CountTable(
        right_and_wrong(table.counts), right_and_wrong(table.squares), per_unit, table.timed
    )
    bounds, method = pooled.bounds([formulas.recall], context.level, context.options.seed)["recall"]
    return estimates(
        formulas.accuracy, formulas.recall(pooled.counts), bounds, context.method(method), baseline
    )


def _average_estimates(
    context: Context, table: CountTable, majority: ClassCounts
) -> dict[str, list[Estimate]]:
    """Each class's interval, combined, and widened by how much the classes move together."""
    counts, apart = table.counts, CountTable(table.counts, table.squares)
    each = apart.bounds(CLASS_METRICS, context.level, context.options.seed)
    left = [leave_one_out(unit_sums) for unit_sums in table.per_unit]
    units = [np.count_nonzero(unit_sums.positives.sum(-1), axis=0) for unit_sums in table.per_unit]
    method, result = context.method("Wilson for each class, combined"), {}
    for part in CLASS_METRICS:
        values, by_row = formulas.to_average(part, counts), apart.by_row(part)
        # A class that was never predicted could have any precision, were it predicted at all.
        ends = np.nan_to_num(each[part.name][0][0]), np.nan_to_num(each[part.name][0][1], nan=1.0)
        variances = np.nan_to_num(by_row.spread().variance)
        # F1 runs low in a small class, and that does not average away as the noise does.
        shortfall = np.nansum(by_row.shifts * by_row.times, 0) if part is formulas.f1 else 0.0
        # A class that one unit alone defines keeps its value, rather than leave the average.
        replicates = [np.where(np.isnan(again), values, again) for again in map(part, left)]
        for metric in (one for one in metrics_of(ClassAverage) if one.part is part):
            weighted = metric.weighted
            weights = formulas.class_weights(values, counts.positives if weighted else 1.0)
            jackknives = []
            for again, rest, count in zip(replicates, left, units, strict=True):
                averages = formulas.average(again, rest.positives if weighted else 1.0)
                jackknives.append(Jackknife(averages[0] - averages[1:], count))
            variance = _variance(context, jackknives)
            deff = np.fmax(ratio(variance, (weights**2 * variances).sum(-1)), 1)
            least = z_for(context.level) * np.sqrt(variance)
            low, high = combine(values, ends, weights, deff, least)
            high = high + np.maximum((weights * shortfall).sum(-1), 0)
            bounds = np.clip(low, 0, 1), np.clip(high, 0, 1)
            result[metric.name] = estimates(
                metric, metric(counts), bounds, method, metric(majority)
            )
    return result


def _agreement_estimates(
    context: Context, table: CountTable, metric: MetricSpec, majority: ClassCounts
) -> list[Estimate]:
    """Wilson's interval on the value as a share of the way from -1 to 1.

    So few errors give a lopsided interval.
    """
    counts = table.counts
    value = metric(counts)
    jackknives = [Jackknife.of(metric, each, each.positives.sum(-1)) for each in table.per_unit]
    share, variance = (1 + value) / 2, _variance(context, jackknives) / 4
    rows = ratio(counts.positives**2, table.squares.positives)
    smaller = np.nansum(rows, -1) - np.nan_to_num(rows).max(-1)
    # With no error at all, what counts is the rows outside the largest class.
    effective = np.where(
        (variance > 0) & (np.abs(value) < 1 - 1e-12),
        ratio(share * (1 - share), variance),
        2 * smaller,
    )
    low, high = wilson(share, effective, context.level)
    return estimates(
        metric,
        value,
        (2 * low - 1, 2 * high - 1),
        context.method("Wilson, on the jackknife variance"),
        metric(majority),
    )
