"""The metrics of a binary task."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.analysis import pricing, sweeps
from fourfold.analysis.calibration import calibrate
from fourfold.analysis.classes import both_classes, count_estimates
from fourfold.analysis.measured import Measured, by_group, cost_jackknife, estimates, over_stretches
from fourfold.analysis.probabilities import LOSS_METRICS, loss_estimates
from fourfold.analysis.ranked import RANKING_METRICS, score_estimates, score_jackknives
from fourfold.analysis.study import CERTAIN, Study
from fourfold.analysis.threshold_cost import bill_estimates
from fourfold.analysis.units import Key, Units, ledger, totals
from fourfold.formulas import counts as formulas
from fourfold.formulas import means
from fourfold.formulas.metric import METRICS, Metric
from fourfold.results.classification import Balance
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import Counts, plain_count
from fourfold.tally.rows import Array, Expr, column
from fourfold.uncertainty.jackknife import Jackknife
from fourfold.uncertainty.tables import CountTable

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


def describe(study: Study) -> dict[str, Any]:
    table = count_table(study, None)
    [measured] = _measure(study, None, table)
    sizes = _class_sizes(study, None)
    rows, weights = sizes["rows"][0], sizes["weight"][0]
    negative, positive = study.sample.classes
    assert positive is not None
    balance = Balance(
        positive, negative, int(rows[1]), int(rows[0]), *map(plain_count, weights[::-1])
    )
    calibration, calibrated = calibrate(study)
    fields: dict[str, Any] = {
        "headline": headline(balance.prevalence, bool(study.model.scores)),
        "metrics": {**measured.metrics, **calibrated},
        "threshold": study.threshold,
        "counts": measured.counts,
        "balance": balance,
        "calibration": calibration,
    }
    if table:
        fields |= both_classes(study, table, rows, doing_nothing(table.counts))
    if study.model.scores:
        fields |= {"sweep": sweeps.sweep(study), "top": sweeps.top(study, study.options.top)}
    if study.model.probabilities:
        sure = study.ranking.counts([CERTAIN, 1.0], "rows")
        fields["certain_and_wrong"] = int(sure.missed[0] + sure.false_alarms[1])
    return fields


def headline(prevalence: float, scored: bool) -> str:
    if prevalence < RARE:
        return "average_precision" if scored else "f1"
    return "roc_auc" if scored else "balanced_accuracy"


def measure(study: Study, groups: Key | None = None) -> list[Measured]:
    return _measure(study, groups, count_table(study, groups))


def jackknives(study: Study, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    found: dict[str, Jackknife] = {}
    if study.flagged:
        counts = count_ledger(study, study.flagged, units, groups)
        found |= {
            metric.name: Jackknife.of(metric, counts, counts.total) for metric in COUNT_METRICS
        }
        if study.options.costs:
            cost = pricing.outcome_cost(study.options.costs, study.flagged)
            found["cost"] = cost_jackknife(study, cost, units, groups)
    if study.model.scores and groups is None:
        ranked = score_jackknives(study, units, None)[0]
        found |= {
            name: Jackknife(each.shifts[:, None], each.units) for name, each in ranked.items()
        }
    if study.model.probabilities:
        sums = ledger(study.source, units, study.losses, group=groups)
        found |= {metric.name: Jackknife.of(metric, sums, sums["rows"]) for metric in LOSS_METRICS}
    return found


def weaknesses(study: Study) -> dict[str, tuple[Expr, Expr | None]]:
    """Both are rates within a true class, so a slice is not weak just for having more positives."""
    steps = study.ranking.steps if study.model.scores else None
    flagged = study.flagged
    if steps and steps.positives:
        caught = (
            study.ranking.counts([study.threshold]).caught[0] if study.threshold is not None else 0
        )
        if not study.model.prediction and not caught:  # judge where half the positives are caught
            middle = study.ranking.positive_entries[np.argmax(steps.caught <= steps.positives / 2)]
            flagged = study.flagged_at(study.ranking.scores[middle])
    if flagged is None:
        return {}
    return {
        "recall": (lambda rows: rows.number(~flagged(rows)), column("truth")),
        "false_alarm_rate": (lambda rows: rows.number(flagged(rows)), lambda rows: ~rows["truth"]),
    }


def count_ledger(study: Study, flagged: Expr, units: Units, groups: Key | None) -> Counts:
    sums = ledger(study.source, units, group=groups, truth=TRUTH, flagged=Key(flagged, 2))
    return Counts.from_table(sums["weight"])


def count_table(study: Study, groups: Key | None) -> CountTable | None:
    """The four counts of each group; None without a threshold or labels."""
    if study.flagged is None:
        return None
    if groups is None and study.threshold is not None and not study.model.prediction:
        counts, squares = (
            study.ranking.counts([study.threshold], name) for name in ("weight", "squares")
        )
    else:
        sums = totals(study.source, group=groups, truth=TRUTH, flagged=Key(study.flagged, 2))
        counts, squares = Counts.from_table(sums["weight"]), Counts.from_table(sums["squares"])
    ledgers = [count_ledger(study, study.flagged, units, groups) for units in study.dependence]
    return CountTable(counts, squares, ledgers, over_stretches(study))


def doing_nothing(counts: Counts) -> Counts:
    """The counts of always answering with the commoner class."""
    common = counts.positives > counts.negatives
    sizes = counts.positives, counts.negatives
    return Counts(*(size * flags for flags in (common, ~common) for size in sizes))


def _measure(study: Study, groups: Key | None, table: CountTable | None) -> list[Measured]:
    sizes = _class_sizes(study, groups)
    count = len(sizes["rows"])

    def undefined(metrics: Sequence[Metric], why: str | None) -> dict[str, list[Estimate]]:
        return {
            metric.name: estimates(metric, np.full(count, np.nan), undefined=why)
            for metric in metrics
        }

    metrics = COUNT_METRICS if count <= _MOST_RESAMPLED_GROUPS else _QUICK_METRICS
    found = (
        count_estimates(study, table, metrics, doing_nothing(table.counts))
        if table
        else undefined(metrics, _NO_THRESHOLD)
    )
    model = study.model
    found |= (
        score_estimates(study, groups) if model.scores else undefined(RANKING_METRICS, _NO_SCORES)
    )
    if model.probabilities:
        found |= loss_estimates(study, groups, sizes)
    else:
        found |= undefined(LOSS_METRICS, model.not_probabilities or _NO_SCORES)
    if study.options.costs:
        found |= (
            {"cost": bill_estimates(study, groups, table)}
            if table
            else undefined([means.cost], _NO_THRESHOLD)
        )
    counts = [table.counts.at(group) for group in range(count)] if table else None
    return by_group(sizes["rows"].sum(-1), found, counts)


def _class_sizes(study: Study, groups: Key | None) -> Mapping[str, Array]:
    """By group, then class."""
    if groups is None and study.model.scores:
        whole = study.ranking.cells(np.zeros(1, dtype=np.intp))
        return {name: sums.T for name, sums in whole.sums.items()}
    return totals(study.source, group=groups, truth=TRUTH)
