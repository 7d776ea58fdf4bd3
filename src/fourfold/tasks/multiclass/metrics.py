"""The metrics of a task with many classes."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from fourfold.engine.counts import ClassCounts, Counts, plain_count
from fourfold.engine.rows import Expr, column
from fourfold.engine.tally import Tally
from fourfold.engine.units import Key, Units, codes, fitted
from fourfold.errors import InputError
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import CERTAIN, Context
from fourfold.measures.counts import CountTable
from fourfold.measures.estimates import (
    GroupMetrics,
    by_group,
    cost_estimates,
    cost_jackknife,
    over_time_blocks,
)
from fourfold.measures.result import Estimate
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import Jackknife
from fourfold.tasks.classification.metrics import averages, class_rows
from fourfold.tasks.classification.result import Mixup
from fourfold.tasks.multiclass.cost import class_cost
from fourfold.tasks.multiclass.counts import AGREEMENT, accuracy, overall_estimates
from fourfold.tasks.multiclass.scores import (
    class_rankings,
    loss_estimates,
    loss_jackknives,
    macro_jackknives,
)

_AVERAGES = {metric.name: metric for kind in formulas.AVERAGES.values() for metric in kind.values()}
_MOST_MIXUPS = 10
_MOST_GROUPS_TIMES_CLASSES = 250_000


def describe(context: Context) -> dict[str, Any]:
    tally = _confusions(context, None)
    table, rows = (
        _table(context, tally, None),
        tally.dense("rows", truth=len(context.sample.classes)),
    )
    metrics = dict(_measure(context, None, tally, table)[0].metrics)
    per_unit = [
        unit_sums.map(lambda cell: cell[:, 0])
        for unit_sums in table.per_unit[: len(context.dependence)]
    ]
    own, squares = (
        Counts(*(cell[0] for cell in counts.cells)) for counts in (table.counts, table.squares)
    )
    per_class = class_rows(
        context, CountTable(own, squares, per_unit, table.timed), rows, _doing_nothing(own)
    )
    fields: dict[str, Any] = {}
    if context.model.scores:
        ranked, macro = class_rankings(context)
        per_class = tuple(replace(row, **each) for row, each in zip(per_class, ranked, strict=True))  # type: ignore[arg-type]
        metrics |= macro
    else:
        unscored = Estimate(np.nan, undefined="it needs a score for each class")
        metrics |= dict.fromkeys(["macro_roc_auc", "macro_average_precision"], unscored)
    if context.model.probabilities and (true_rank := context.model.true_rank):
        sure = context.source.reduce({"sure": lambda rows: rows[true_rank.chance] < CERTAIN})
        fields["certain_and_wrong"] = int(sure.dense("rows", sure=2)[1])
    size = len(context.sample.classes)
    confusion = _answered(context, tally).dense("weight", truth=size, prediction=size)
    whole = confusion if context.source.weighted else confusion.astype(int)
    return fields | {
        "headline": "macro_f1",
        "metrics": metrics,
        "classes": context.sample.classes,
        "confusion": tuple(map(tuple, whole.tolist())),
        "per_class": per_class,
        "averages": averages(metrics),
        "mixups": _mixups(context, tally, own),
    }


def measure(context: Context, groups: Key | None = None) -> list[GroupMetrics]:
    if groups and groups.size * len(context.sample.classes) > _MOST_GROUPS_TIMES_CLASSES:
        raise InputError(
            f"Slices times classes may be at most {_MOST_GROUPS_TIMES_CLASSES:,}.",
            found=f"{groups.size:,} slices of {len(context.sample.classes):,} classes",
            fix="slice by a coarser column.",
        )
    tally = _confusions(context, groups)
    return _measure(context, groups, tally, _table(context, tally, groups))


def jackknives(context: Context, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    unit_sums = _by_unit(context, units, groups)
    rows = unit_sums.positives.sum(-1)
    found = {"accuracy": Jackknife.of(accuracy, unit_sums, rows)}
    found |= {
        metric.name: Jackknife.of(metric, unit_sums, rows)
        for metric in (*AGREEMENT, *_AVERAGES.values())
    }
    found["balanced_accuracy"] = found["macro_recall"]
    if context.model.scores:
        found |= loss_jackknives(context, units, groups)
        found |= {} if groups else macro_jackknives(context, units)
    if context.options.costs:
        found["cost"] = cost_jackknife(context, class_cost(context)[0], units, groups)
    return found


def weaknesses(context: Context) -> dict[str, tuple[Expr, Expr | None]]:
    return {
        "accuracy": (
            lambda rows: rows.number(rows["truth"] != rows[str(context.model.prediction)]),
            None,
        )
    }


def _confusions(context: Context, groups: Key | None, units: Units | None = None) -> Tally:
    keys = codes(unit=units, group=groups)[0]
    return context.source.reduce(
        {**keys, "truth": column("truth"), "prediction": column(str(context.model.prediction))}
    )


def _class_counts(context: Context, tally: Tally, name: str, **sizes: int) -> ClassCounts:
    size = len(context.sample.classes)
    hits = tally.take(tally["truth"] == tally["prediction"])
    caught, support = (part.dense(name, **sizes, truth=size) for part in (hits, tally))
    predicted = _answered(context, tally).dense(name, **sizes, prediction=size)
    return ClassCounts.from_classes(caught, support, predicted)


def _answered(context: Context, tally: Tally) -> Tally:
    """Without the answers that are no class: each is a miss, and no class's false alarm."""
    if not context.model.non_answers:
        return tally
    return tally.take(tally["prediction"] < len(context.sample.classes))


def _by_unit(context: Context, units: Units, groups: Key | None) -> ClassCounts:
    count = groups.size if groups else 1
    units = fitted(units, 8 * count * len(context.sample.classes))
    unit_sums = _class_counts(
        context, _confusions(context, groups, units), "weight", unit=units.size, group=count
    )
    used = unit_sums.positives.any(axis=(1, 2))
    return unit_sums.map(lambda cell: cell[used])


def _table(context: Context, tally: Tally, groups: Key | None) -> CountTable:
    """By group, then class. Even independent rows get a ledger, as the classes move together."""
    count = groups.size if groups else 1
    counts, squares = (
        _class_counts(context, tally, name, group=count) for name in ("weight", "squares")
    )
    return CountTable(
        counts,
        squares,
        [_by_unit(context, units, groups) for units in context.units],
        over_time_blocks(context),
    )


def _doing_nothing(counts: Counts) -> ClassCounts:
    support = counts.positives
    commonest = np.arange(support.shape[-1]) == support.argmax(-1)[..., None]
    return ClassCounts.from_classes(
        support * commonest, support, support.sum(-1, keepdims=True) * commonest
    )


def _measure(
    context: Context, groups: Key | None, tally: Tally, table: CountTable
) -> list[GroupMetrics]:
    counts = table.counts.each_class()
    found = overall_estimates(context, table, _doing_nothing(counts))
    if context.model.scores:
        found |= loss_estimates(context, groups, counts.positives)
    if context.options.costs:
        cost, prices = class_cost(context)
        idle, gains = (counts.positives @ prices).min(-1), prices.min() < 0
        # The most that one row's prediction can change the bill.
        stake = np.fmax.reduce(
            np.ptp(prices, axis=1) * ratio(table.squares.positives, counts.positives), axis=-1
        )
        limits = -np.inf if gains else 0.0, np.inf
        found["cost"] = cost_estimates(
            context, cost, groups, idle, limits, unseen=(stake * gains, stake), steady=0.0
        )
    return by_group(tally.dense("rows", group=len(counts.caught)), found)


def _mixups(context: Context, tally: Tally, counts: Counts) -> tuple[Mixup, ...]:
    wrong = tally.take(tally["truth"] != tally["prediction"])
    worst = wrong.take(np.argsort(-wrong["weight"], kind="stable")[:_MOST_MIXUPS])
    labels: Mapping[int, Any] = dict(
        enumerate((*context.sample.classes, *context.model.non_answers))
    )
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


EVALUATOR = import_module(__name__)
