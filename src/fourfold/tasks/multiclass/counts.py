"""Intervals for the metrics that sum up the counts of many classes."""

import numpy as np

from fourfold.engine.counts import ClassCounts, Counts, Values
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import Context
from fourfold.measures.counts import CountTable
from fourfold.measures.estimates import estimates, in_order
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Jackknife, leave_one_out, widest
from fourfold.stats.proportions import combine, wilson
from fourfold.tasks.classification.metrics import CLASS_METRICS

AGREEMENT = (formulas.mcc, formulas.kappa)


def overall_estimates(
    context: Context, table: CountTable, idle: ClassCounts
) -> dict[str, list[Estimate]]:
    """The table is by group, then class, and has a ledger for each of the study's units."""
    found = {"accuracy": _accuracy_estimates(context, table, accuracy(idle))}
    found |= _average_estimates(context, table, idle)
    found["weighted_recall"] = found["accuracy"]
    found["balanced_accuracy"] = found["macro_recall"]
    return found | {
        metric.name: _agreement_estimates(context, table, metric, idle) for metric in AGREEMENT
    }


def accuracy(counts: ClassCounts) -> Values:
    return formulas.recall(counts.pooled())


def _variance(context: Context, jackknives: list[Jackknife]) -> Values:
    """Enlarged so that a normal interval on it is as wide as the t interval."""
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
    context: Context, table: CountTable, idle: ClassCounts
) -> dict[str, list[Estimate]]:
    """Each class's interval, combined, and stretched by how much the classes move together."""
    counts, apart = table.counts, CountTable(table.counts, table.squares)
    each = apart.bounds(CLASS_METRICS, context.level, context.options.seed)
    left = [leave_one_out(unit_sums) for unit_sums in table.per_unit]
    units = [np.count_nonzero(unit_sums.positives.sum(-1), axis=0) for unit_sums in table.per_unit]
    method, found = context.method("Wilson for each class, combined"), {}
    for part in CLASS_METRICS:
        values, by_row = formulas.to_average(part, counts), apart.by_row(part)
        # A class that was never predicted could have any precision, were it predicted at all.
        ends = np.nan_to_num(each[part.name][0][0]), np.nan_to_num(each[part.name][0][1], nan=1.0)
        variances = np.nan_to_num(by_row.spread().variance)
        # F1 runs low in a small class, and that does not average away as the noise does.
        shortfall = np.nansum(by_row.shifts * by_row.times, 0) if part is formulas.f1 else 0.0
        # A class that one unit alone defines keeps its value, rather than leave the average.
        replicates = [np.where(np.isnan(again), values, again) for again in map(part, left)]
        for how, kind in formulas.AVERAGES.items():
            metric, weighted = kind[part.name], how == "weighted"
            weights = formulas.class_weights(values, counts.positives if weighted else 1.0)
            moves = []
            for again, rest, count in zip(replicates, left, units, strict=True):
                averages = formulas.average(again, rest.positives if weighted else 1.0)
                moves.append(Jackknife(averages[0] - averages[1:], count))
            variance = _variance(context, moves)
            stretch = np.fmax(ratio(variance, (weights**2 * variances).sum(-1)), 1)
            least = z_for(context.level) * np.sqrt(variance)
            low, high = combine(values, ends, weights, stretch, least)
            high = high + np.maximum((weights * shortfall).sum(-1), 0)
            bounds = np.clip(low, 0, 1), np.clip(high, 0, 1)
            found[metric.name] = estimates(metric, metric(counts), bounds, method, metric(idle))
    return found


def _agreement_estimates(
    context: Context, table: CountTable, metric: MetricSpec, idle: ClassCounts
) -> list[Estimate]:
    """As a share of the way from -1 to 1, so that few errors give a lopsided interval."""
    counts = table.counts
    value = metric(counts)
    moves = [Jackknife.of(metric, each, each.positives.sum(-1)) for each in table.per_unit]
    share, variance = (1 + value) / 2, _variance(context, moves) / 4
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
        metric(idle),
    )
