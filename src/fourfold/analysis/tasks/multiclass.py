"""The metrics of a task with many classes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.class_costs import class_cost
from fourfold.analysis.class_counts import AGREEMENT, accuracy, overall_estimates
from fourfold.analysis.class_scores import (
    class_rankings,
    loss_estimates,
    loss_jackknives,
    macro_jackknives,
)
from fourfold.analysis.classes import averages, class_rows
from fourfold.analysis.measured import (
    Measured,
    by_group,
    cost_estimates,
    cost_jackknife,
    over_stretches,
)
from fourfold.analysis.study import CERTAIN, Study
from fourfold.analysis.units import Key, Units, codes, fitted
from fourfold.errors import InputError
from fourfold.formulas import counts as formulas
from fourfold.formulas.metric import ratio
from fourfold.results.classification import Mixup
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import ClassCounts, Counts, plain_count
from fourfold.tally.rows import Expr, column
from fourfold.tally.table import Tally
from fourfold.uncertainty.jackknife import Jackknife
from fourfold.uncertainty.tables import CountTable

_AVERAGES = {metric.name: metric for kind in formulas.AVERAGES.values() for metric in kind.values()}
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
    per_class = class_rows(
        study, CountTable(own, squares, ledgers, table.timed), rows, _doing_nothing(own)
    )
    fields: dict[str, Any] = {}
    if study.model.scores:
        ranked, macro = class_rankings(study)
        per_class = tuple(replace(row, **each) for row, each in zip(per_class, ranked, strict=True))  # type: ignore[arg-type]
        metrics |= macro
    else:
        unscored = Estimate(np.nan, undefined="it needs a score for each class")
        metrics |= dict.fromkeys(["macro_roc_auc", "macro_average_precision"], unscored)
    if study.model.probabilities and (standing := study.model.standing):
        sure = study.source.reduce({"sure": lambda rows: rows[standing.chance] < CERTAIN})
        fields["certain_and_wrong"] = int(sure.dense("rows", sure=2)[1])
    size = len(study.sample.classes)
    confusion = _answered(study, tally).dense("weight", truth=size, prediction=size)
    whole = confusion if study.source.weighted else confusion.astype(int)
    return fields | {
        "headline": "macro_f1",
        "metrics": metrics,
        "classes": study.sample.classes,
        "confusion": tuple(map(tuple, whole.tolist())),
        "per_class": per_class,
        "averages": averages(metrics),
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
    found = {"accuracy": Jackknife.of(accuracy, ledger, rows)}
    found |= {
        metric.name: Jackknife.of(metric, ledger, rows)
        for metric in (*AGREEMENT, *_AVERAGES.values())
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


def _confusions(study: Study, groups: Key | None, units: Units | None = None) -> Tally:
    keys = codes(unit=units, group=groups)[0]
    return study.source.reduce(
        {**keys, "truth": column("truth"), "prediction": column(str(study.model.prediction))}
    )


def _class_counts(study: Study, tally: Tally, name: str, **sizes: int) -> ClassCounts:
    size = len(study.sample.classes)
    hits = tally.take(tally["truth"] == tally["prediction"])
    caught, support = (part.dense(name, **sizes, truth=size) for part in (hits, tally))
    predicted = _answered(study, tally).dense(name, **sizes, prediction=size)
    return ClassCounts.from_classes(caught, support, predicted)


def _answered(study: Study, tally: Tally) -> Tally:
    """Without the answers that are no class: each is a miss, and no class's false alarm."""
    if not study.model.non_answers:
        return tally
    return tally.take(tally["prediction"] < len(study.sample.classes))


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
    return CountTable(
        counts,
        squares,
        [_ledger(study, units, groups) for units in study.units],
        over_stretches(study),
    )


def _doing_nothing(counts: Counts) -> ClassCounts:
    support = counts.positives
    commonest = np.arange(support.shape[-1]) == support.argmax(-1)[..., None]
    return ClassCounts.from_classes(
        support * commonest, support, support.sum(-1, keepdims=True) * commonest
    )


def _measure(study: Study, groups: Key | None, tally: Tally, table: CountTable) -> list[Measured]:
    counts = table.counts.each_class()
    found = overall_estimates(study, table, _doing_nothing(counts))
    if study.model.scores:
        found |= loss_estimates(study, groups, counts.positives)
    if study.options.costs:
        cost, prices = class_cost(study)
        idle, gains = (counts.positives @ prices).min(-1), prices.min() < 0
        # The most that one row's prediction can change the bill.
        stake = np.fmax.reduce(
            np.ptp(prices, axis=1) * ratio(table.squares.positives, counts.positives), axis=-1
        )
        limits = -np.inf if gains else 0.0, np.inf
        found["cost"] = cost_estimates(
            study, cost, groups, idle, limits, unseen=(stake * gains, stake), steady=0.0
        )
    return by_group(tally.dense("rows", group=len(counts.caught)), found)


def _mixups(study: Study, tally: Tally, counts: Counts) -> tuple[Mixup, ...]:
    wrong = tally.take(tally["truth"] != tally["prediction"])
    worst = wrong.take(np.argsort(-wrong["weight"], kind="stable")[:_MOST_MIXUPS])
    labels: Mapping[int, Any] = dict(enumerate((*study.sample.classes, *study.model.non_answers)))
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
