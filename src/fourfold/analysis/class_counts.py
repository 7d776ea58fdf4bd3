"""Intervals for the metrics that sum up the counts of many classes."""

import numpy as np

from fourfold.analysis.classes import CLASS_METRICS
from fourfold.analysis.measured import estimates, in_order
from fourfold.analysis.study import Study
from fourfold.formulas import counts as formulas
from fourfold.formulas.metric import Metric, ratio
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import ClassCounts, Counts, Values
from fourfold.uncertainty.jackknife import Jackknife, leave_one_out, widest
from fourfold.uncertainty.quantiles import z_for
from fourfold.uncertainty.shares import combine, wilson
from fourfold.uncertainty.tables import CountTable

AGREEMENT = (formulas.mcc, formulas.kappa)


def overall_estimates(
    study: Study, table: CountTable, idle: ClassCounts
) -> dict[str, list[Estimate]]:
    """The table is by group, then class, and has a ledger for each of the study's units."""
    found = {"accuracy": _accuracy_estimates(study, table, accuracy(idle))}
    found |= _average_estimates(study, table, idle)
    found["weighted_recall"] = found["accuracy"]
    found["balanced_accuracy"] = found["macro_recall"]
    return found | {
        metric.name: _agreement_estimates(study, table, metric, idle) for metric in AGREEMENT
    }


def accuracy(counts: ClassCounts) -> Values:
    return formulas.recall(counts.pooled())


def _variance(study: Study, jackknives: list[Jackknife]) -> Values:
    """Enlarged so that a normal interval on it is as wide as the t interval."""
    return (
        widest(in_order(study, jackknives), study.level).margin(study.level) / z_for(study.level)
    ) ** 2


def _accuracy_estimates(study: Study, table: CountTable, baseline: Values) -> list[Estimate]:
    def right_and_wrong(counts: Counts) -> Counts:
        right, wrong = counts.caught.sum(-1), counts.missed.sum(-1)
        return Counts(right, 0 * right, wrong, 0 * right)

    ledgers = list(map(right_and_wrong, table.ledgers)) if study.dependence else []
    pooled = CountTable(
        right_and_wrong(table.counts), right_and_wrong(table.squares), ledgers, table.timed
    )
    bounds, method = pooled.bounds([formulas.recall], study.level, study.options.seed)["recall"]
    return estimates(
        formulas.accuracy, formulas.recall(pooled.counts), bounds, study.method(method), baseline
    )


def _average_estimates(
    study: Study, table: CountTable, idle: ClassCounts
) -> dict[str, list[Estimate]]:
    """Each class's interval, combined, and stretched by how much the classes move together."""
    counts, apart = table.counts, CountTable(table.counts, table.squares)
    each = apart.bounds(CLASS_METRICS, study.level, study.options.seed)
    left = [leave_one_out(ledger) for ledger in table.ledgers]
    units = [np.count_nonzero(ledger.positives.sum(-1), axis=0) for ledger in table.ledgers]
    method, found = study.method("Wilson for each class, combined"), {}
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
            variance = _variance(study, moves)
            stretch = np.fmax(ratio(variance, (weights**2 * variances).sum(-1)), 1)
            least = z_for(study.level) * np.sqrt(variance)
            low, high = combine(values, ends, weights, stretch, least)
            high = high + np.maximum((weights * shortfall).sum(-1), 0)
            bounds = np.clip(low, 0, 1), np.clip(high, 0, 1)
            found[metric.name] = estimates(metric, metric(counts), bounds, method, metric(idle))
    return found


def _agreement_estimates(
    study: Study, table: CountTable, metric: Metric, idle: ClassCounts
) -> list[Estimate]:
    """As a share of the way from -1 to 1, so that few errors give a lopsided interval."""
    counts = table.counts
    value = metric(counts)
    moves = [Jackknife.of(metric, each, each.positives.sum(-1)) for each in table.ledgers]
    share, variance = (1 + value) / 2, _variance(study, moves) / 4
    rows = ratio(counts.positives**2, table.squares.positives)
    smaller = np.nansum(rows, -1) - np.nan_to_num(rows).max(-1)
    # With no error at all, what counts is the rows outside the largest class.
    effective = np.where(
        (variance > 0) & (np.abs(value) < 1 - 1e-12),
        ratio(share * (1 - share), variance),
        2 * smaller,
    )
    low, high = wilson(share, effective, study.level)
    return estimates(
        metric,
        value,
        (2 * low - 1, 2 * high - 1),
        study.method("Wilson, on the jackknife variance"),
        metric(idle),
    )
