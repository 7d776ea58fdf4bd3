"""The metrics of a binary task."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from fourfold.analyses.calibration.compute import calibrate
from fourfold.analyses.thresholds import compute as sweeps
from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key, Units, sums_by_unit, totals
from fourfold.measures import pricing
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.catalog import means
from fourfold.measures.context import CERTAIN, Context
from fourfold.measures.counts import CountTable
from fourfold.measures.estimates import (
    GroupMetrics,
    by_group,
    cost_jackknife,
    estimates,
    over_time_blocks,
)
from fourfold.measures.ranking import RANKING_METRICS, score_estimates, score_jackknives
from fourfold.measures.result import Estimate
from fourfold.measures.spec import METRICS, MetricSpec
from fourfold.stats.jackknife import Jackknife
from fourfold.tasks.binary.cost import bill_estimates
from fourfold.tasks.binary.losses import LOSS_METRICS, loss_estimates
from fourfold.tasks.classification.metrics import both_classes, count_estimates
from fourfold.tasks.classification.result import Balance

# Below this share in the smaller class, accuracy is never the headline.
RARE = 0.15

_SHARES = (
    "accuracy balanced_accuracy precision recall specificity npv f1 flag_rate false_alarm_rate"
)
_QUICK_METRICS = [METRICS[name] for name in _SHARES.split()]
COUNT_METRICS = [*_QUICK_METRICS, formulas.mcc, formulas.kappa]
# MCC and kappa are resampled, which is too slow, and too much to read, for more groups than this.
_MOST_RESAMPLED_GROUPS = 200

TRUTH = Key(column("truth"), 2)
_NO_THRESHOLD = "the scores are not probabilities, and no threshold was given"
_NO_SCORES = "it needs scores, and only labels were given"


def describe(context: Context) -> dict[str, Any]:
    table = count_table(context, None)
    [measured] = _measure(context, None, table)
    sizes = _class_sizes(context, None)
    rows, weights = sizes["rows"][0], sizes["weight"][0]
    negative, positive = context.sample.classes
    assert positive is not None
    balance = Balance(
        positive, negative, int(rows[1]), int(rows[0]), *map(plain_count, weights[::-1])
    )
    calibration, calibrated = calibrate(context)
    fields: dict[str, Any] = {
        "headline": headline(balance.prevalence, bool(context.model.scores)),
        "metrics": {**measured.metrics, **calibrated},
        "threshold": context.threshold,
        "counts": measured.counts,
        "balance": balance,
        "calibration": calibration,
    }
    if table:
        fields |= both_classes(context, table, rows, doing_nothing(table.counts))
    if context.model.scores:
        fields |= {"sweep": sweeps.sweep(context), "top": sweeps.top(context, context.options.top)}
    if context.model.probabilities:
        sure = context.ranking.counts([CERTAIN, 1.0], "rows")
        fields["certain_and_wrong"] = int(sure.missed[0] + sure.false_alarms[1])
    return fields


def headline(prevalence: float, scored: bool) -> str:
    if prevalence < RARE:
        return "average_precision" if scored else "f1"
    return "roc_auc" if scored else "balanced_accuracy"


def measure(context: Context, groups: Key | None = None) -> list[GroupMetrics]:
    return _measure(context, groups, count_table(context, groups))


def jackknives(context: Context, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    found: dict[str, Jackknife] = {}
    if context.flagged:
        counts = counts_by_unit(context, context.flagged, units, groups)
        found |= {
            metric.name: Jackknife.of(metric, counts, counts.total) for metric in COUNT_METRICS
        }
        if context.options.costs:
            cost = pricing.outcome_cost(context.options.costs, context.flagged)
            found["cost"] = cost_jackknife(context, cost, units, groups)
    if context.model.scores and groups is None:
        ranked = score_jackknives(context, units, None)[0]
        found |= {
            name: Jackknife(each.shifts[:, None], each.units) for name, each in ranked.items()
        }
    if context.model.probabilities:
        sums = sums_by_unit(context.source, units, context.losses, group=groups)
        found |= {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in LOSS_METRICS}
    return found


def weaknesses(context: Context) -> dict[str, tuple[Expr, Expr | None]]:
    """Both are rates within a true class, so a slice is not weak just for having more positives."""
    steps = context.ranking.steps if context.model.scores else None
    flagged = context.flagged
    if steps and steps.positives:
        caught = (
            context.ranking.counts([context.threshold]).caught[0]
            if context.threshold is not None
            else 0
        )
        if not context.model.prediction and not caught:  # judge where half the positives are caught
            middle = context.ranking.positive_entries[
                np.argmax(steps.caught <= steps.positives / 2)
            ]
            flagged = context.flagged_at(context.ranking.scores[middle])
    if flagged is None:
        return {}
    return {
        "recall": (lambda rows: rows.number(~flagged(rows)), column("truth")),
        "false_alarm_rate": (lambda rows: rows.number(flagged(rows)), lambda rows: ~rows["truth"]),
    }


def counts_by_unit(context: Context, flagged: Expr, units: Units, groups: Key | None) -> Counts:
    sums = sums_by_unit(context.source, units, group=groups, truth=TRUTH, flagged=Key(flagged, 2))
    return Counts.from_table(sums["weight"])


def count_table(context: Context, groups: Key | None) -> CountTable | None:
    """The four counts of each group; None without a threshold or labels."""
    if context.flagged is None:
        return None
    if groups is None and context.threshold is not None and not context.model.prediction:
        counts, squares = (
            context.ranking.counts([context.threshold], name) for name in ("weight", "squares")
        )
    else:
        sums = totals(context.source, group=groups, truth=TRUTH, flagged=Key(context.flagged, 2))
        counts, squares = Counts.from_table(sums["weight"]), Counts.from_table(sums["squares"])
    per_unit = [
        counts_by_unit(context, context.flagged, units, groups) for units in context.dependence
    ]
    return CountTable(counts, squares, per_unit, over_time_blocks(context))


def doing_nothing(counts: Counts) -> Counts:
    """The counts of always answering with the commoner class."""
    common = counts.positives > counts.negatives
    sizes = counts.positives, counts.negatives
    return Counts(*(size * flags for flags in (common, ~common) for size in sizes))


def _measure(context: Context, groups: Key | None, table: CountTable | None) -> list[GroupMetrics]:
    sizes = _class_sizes(context, groups)
    count = len(sizes["rows"])

    def undefined(metrics: Sequence[MetricSpec], why: str | None) -> dict[str, list[Estimate]]:
        return {
            metric.name: estimates(metric, np.full(count, np.nan), undefined=why)
            for metric in metrics
        }

    metrics = COUNT_METRICS if count <= _MOST_RESAMPLED_GROUPS else _QUICK_METRICS
    found = (
        count_estimates(context, table, metrics, doing_nothing(table.counts))
        if table
        else undefined(metrics, _NO_THRESHOLD)
    )
    model = context.model
    found |= (
        score_estimates(context, groups) if model.scores else undefined(RANKING_METRICS, _NO_SCORES)
    )
    if model.probabilities:
        found |= loss_estimates(context, groups, sizes)
    else:
        found |= undefined(LOSS_METRICS, model.not_probabilities or _NO_SCORES)
    if context.options.costs:
        found |= (
            {"cost": bill_estimates(context, groups, table)}
            if table
            else undefined([means.cost], _NO_THRESHOLD)
        )
    counts = [table.counts.at(group) for group in range(count)] if table else None
    return by_group(sizes["rows"].sum(-1), found, counts)


def _class_sizes(context: Context, groups: Key | None) -> Mapping[str, Array]:
    """By group, then class."""
    if groups is None and context.model.scores:
        whole = context.ranking.cells(np.zeros(1, dtype=np.intp))
        return {name: sums.T for name, sums in whole.sums.items()}
    return totals(context.source, group=groups, truth=TRUTH)


EVALUATOR = import_module(__name__)
