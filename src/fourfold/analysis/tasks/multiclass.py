"""The metrics of a task with many classes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.class_costs import class_cost
from fourfold.analysis.class_scores import (
    class_rankings,
    loss_estimates,
    loss_jackknives,
    macro_jackknives,
)
from fourfold.analysis.classes import CLASS_METRICS, class_rows
from fourfold.analysis.measured import Measured, by_group, cost_estimates, cost_jackknife, estimates
from fourfold.analysis.study import CERTAIN, Study
from fourfold.analysis.units import Key, Units, codes, fitted
from fourfold.errors import InputError
from fourfold.formulas import counts as formulas
from fourfold.formulas.metric import Metric, ratio
from fourfold.results.classification import Average, Mixup
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import ClassCounts, Counts, Values, plain_count
from fourfold.tally.rows import Array, Expr, column
from fourfold.tally.table import Tally
from fourfold.uncertainty.jackknife import Jackknife, leave_one_out, widest
from fourfold.uncertainty.quantiles import z_for
from fourfold.uncertainty.shares import combine, wilson
from fourfold.uncertainty.tables import CountTable

_AVERAGES = {metric.name: metric for kind in formulas.AVERAGES.values() for metric in kind.values()}
_AGREEMENT = (formulas.mcc, formulas.kappa)
_MOST_MIXUPS = 10
_MOST_GROUPS_TIMES_CLASSES = 250_000


def describe(study: Study) -> dict[str, Any]:
    tally = _confusions(study, None)
    table, rows = _table(study, tally, None), tally.dense("rows", truth=len(study.sample.classes))
    metrics = dict(_measure(study, None, tally, table)[0].metrics)
    ledgers = [
        ledger.map(lambda cell: cell[:, 0]) for ledger in table.ledgers[: len(study.dependence)]
    ]
    own, squares = (
        Counts(*(cell[0] for cell in counts.cells)) for counts in (table.counts, table.squares)
    )
    per_class = class_rows(study, CountTable(own, squares, ledgers), rows, _doing_nothing(own))
    fields: dict[str, Any] = {}
    if study.model.scores:
        ranked, macro = class_rankings(study)
        per_class = tuple(replace(row, **each) for row, each in zip(per_class, ranked, strict=True))  # type: ignore[arg-type]
        metrics |= macro
    if study.model.probabilities and (standing := study.model.standing):
        sure = study.source.reduce({"sure": lambda rows: rows[standing.chance] < CERTAIN})
        fields["certain_and_wrong"] = int(sure.dense("rows", sure=2)[1])
    size = len(study.sample.classes)
    confusion = tally.dense("weight", truth=size, prediction=size)
    whole = confusion if study.source.weighted else confusion.astype(int)
    return fields | {
        "headline": "macro_f1",
        "metrics": metrics,
        "classes": study.sample.classes,
        "confusion": tuple(map(tuple, whole.tolist())),
        "per_class": per_class,
        "averages": {
            how: Average(**{name: metrics[metric.name] for name, metric in kind.items()})
            for how, kind in formulas.AVERAGES.items()
        },
        "mixups": _mixups(study, tally, own),
    }


def measure(study: Study, groups: Key | None = None) -> list[Measured]:
    if groups and groups.size * len(study.sample.classes) > _MOST_GROUPS_TIMES_CLASSES:
        raise InputError(
            f"Slices times classes may be at most {_MOST_GROUPS_TIMES_CLASSES:,}.",
            found=f"{groups.size:,} slices of {len(study.sample.classes):,} classes",
            fix="slice by a coarser column.",
        )
    tally = _confusions(study, groups)
    return _measure(study, groups, tally, _table(study, tally, groups))


def jackknives(study: Study, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    ledger = _ledger(study, units, groups)
    rows = ledger.positives.sum(-1)
    found = {"accuracy": Jackknife.of(_accuracy, ledger, rows)}
    found |= {
        metric.name: Jackknife.of(metric, ledger, rows)
        for metric in (*_AGREEMENT, *_AVERAGES.values())
    }
    found["balanced_accuracy"] = found["macro_recall"]
    if study.model.scores:
        found |= loss_jackknives(study, units, groups)
        found |= {} if groups else macro_jackknives(study, units)
    if study.options.costs:
        found["cost"] = cost_jackknife(study, class_cost(study)[0], units, groups)
    return found


def weaknesses(study: Study) -> dict[str, tuple[Expr, Expr | None]]:
    return {
        "accuracy": (
            lambda rows: rows.number(rows["truth"] != rows[str(study.model.prediction)]),
            None,
        )
    }


def _accuracy(counts: ClassCounts) -> Values:
    return formulas.recall(counts.pooled())


def _confusions(study: Study, groups: Key | None, units: Units | None = None) -> Tally:
    keys = codes(unit=units, group=groups)[0]
    return study.source.reduce(
        {**keys, "truth": column("truth"), "prediction": column(str(study.model.prediction))}
    )


def _class_counts(study: Study, tally: Tally, name: str, **sizes: int) -> ClassCounts:
    size = len(study.sample.classes)
    hits = tally.take(tally["truth"] == tally["prediction"])
    caught, support = (part.dense(name, **sizes, truth=size) for part in (hits, tally))
    return ClassCounts.from_classes(caught, support, tally.dense(name, **sizes, prediction=size))


def _ledger(study: Study, units: Units, groups: Key | None) -> ClassCounts:
    count = groups.size if groups else 1
    units = fitted(units, 8 * count * len(study.sample.classes))
    ledger = _class_counts(
        study, _confusions(study, groups, units), "weight", unit=units.size, group=count
    )
    used = ledger.positives.any(axis=(1, 2))
    return ledger.map(lambda cell: cell[used])


def _table(study: Study, tally: Tally, groups: Key | None) -> CountTable:
    """By group, then class. Even independent rows get a ledger, as the classes move together."""
    count = groups.size if groups else 1
    counts, squares = (
        _class_counts(study, tally, name, group=count) for name in ("weight", "squares")
    )
    return CountTable(counts, squares, [_ledger(study, units, groups) for units in study.units])


def _doing_nothing(counts: Counts) -> ClassCounts:
    support = counts.positives
    commonest = np.arange(support.shape[-1]) == support.argmax(-1)[..., None]
    return ClassCounts.from_classes(
        support * commonest, support, support.sum(-1, keepdims=True) * commonest
    )


def _measure(study: Study, groups: Key | None, tally: Tally, table: CountTable) -> list[Measured]:
    counts = table.counts.each_class()
    idle = _doing_nothing(counts)
    found = {"accuracy": _accuracy_estimates(study, table, _accuracy(idle))}
    found |= _average_estimates(study, table, idle)
    found["balanced_accuracy"] = found["macro_recall"]
    found |= {
        metric.name: _agreement_estimates(study, table, metric, idle) for metric in _AGREEMENT
    }
    if study.model.scores:
        found |= loss_estimates(study, groups, counts.positives)
    if study.options.costs:
        cost, prices = class_cost(study)
        found["cost"] = cost_estimates(study, cost, groups, (counts.positives @ prices).min(-1))
    return by_group(tally.dense("rows", group=len(counts.caught)), found)


def _accuracy_estimates(study: Study, table: CountTable, baseline: Array) -> list[Estimate]:
    def right_and_wrong(counts: Counts) -> Counts:
        right, wrong = counts.caught.sum(-1), counts.missed.sum(-1)
        return Counts(right, 0 * right, wrong, 0 * right)

    ledgers = list(map(right_and_wrong, table.ledgers)) if study.dependence else []
    pooled = CountTable(right_and_wrong(table.counts), right_and_wrong(table.squares), ledgers)
    bounds, method = pooled.bounds([formulas.recall], study.level, study.options.seed)["recall"]
    return estimates(
        formulas.accuracy, formulas.recall(pooled.counts), bounds, study.method(method), baseline
    )


def _average_estimates(
    study: Study, table: CountTable, idle: ClassCounts
) -> dict[str, list[Estimate]]:
    """Each class's interval, combined, and stretched by how much the classes move together."""
    counts = table.counts
    each = CountTable(counts, table.squares).bounds(CLASS_METRICS, study.level, study.options.seed)
    left = [
        (leave_one_out(ledger), np.count_nonzero(ledger.positives.sum(-1), axis=0))
        for ledger in table.ledgers
    ]
    found = {}
    for part in CLASS_METRICS:
        values, replicates = part(counts), [part(rest) for rest, _ in left]
        apart = np.nan_to_num(CountTable(counts, table.squares).by_row(part).spread().variance)
        for how, kind in formulas.AVERAGES.items():
            metric, weighted = kind[part.name], how == "weighted"
            weights = formulas.class_weights(values, counts.positives if weighted else 1.0)
            # A class that one unit alone defines keeps its value, rather than leave the average.
            averages = [
                formulas.average(
                    np.where(np.isnan(again), values, again), rest.positives if weighted else 1.0
                )
                for again, (rest, _) in zip(replicates, left, strict=True)
            ]
            together = [
                Jackknife(again[0] - again[1:], units)
                for again, (_, units) in zip(averages, left, strict=True)
            ]
            variance = (widest(together, study.level).margin(study.level) / z_for(study.level)) ** 2
            stretch = np.fmax(ratio(variance, (weights**2 * apart).sum(-1)), 1)
            low, high = combine(values, each[part.name][0], weights, stretch)
            method = study.method("Wilson for each class, combined")
            bounds = np.clip(low, 0, 1), np.clip(high, 0, 1)
            found[metric.name] = estimates(metric, metric(counts), bounds, method, metric(idle))
    return found


def _agreement_estimates(
    study: Study, table: CountTable, metric: Metric, idle: ClassCounts
) -> list[Estimate]:
    """As a share of the way from -1 to 1, so that few errors give a lopsided interval."""
    counts = table.counts
    value = metric(counts)
    spread = widest(
        [Jackknife.of(metric, each, each.positives.sum(-1)) for each in table.ledgers], study.level
    )
    share, variance = (1 + value) / 2, (spread.margin(study.level) / z_for(study.level) / 2) ** 2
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


def _mixups(study: Study, tally: Tally, counts: Counts) -> tuple[Mixup, ...]:
    wrong = tally.take(tally["truth"] != tally["prediction"])
    worst = wrong.take(np.argsort(-wrong["weight"], kind="stable")[:_MOST_MIXUPS])
    labels: Mapping[int, Any] = dict(enumerate(study.sample.classes))
    return tuple(
        Mixup(
            labels[truth],
            labels[prediction],
            plain_count(weight),
            float(weight / counts.positives[truth]),
        )
        for truth, prediction, weight in zip(
            worst["truth"], worst["prediction"], worst["weight"], strict=True
        )
    )
