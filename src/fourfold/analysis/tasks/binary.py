"""The metrics of a binary task."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourfold.analysis import pricing, sweeps
from fourfold.analysis.calibration import calibrate
from fourfold.analysis.classes import class_rows
from fourfold.analysis.measured import Measured, by_group, cost_jackknife, estimates, mean_estimates
from fourfold.analysis.probabilities import LOSS_METRICS, loss_estimates
from fourfold.analysis.ranked import (
    RANKING_METRICS,
    ledger_edges,
    ranking_estimates,
    ranking_jackknives,
)
from fourfold.analysis.study import CERTAIN, FINE_CELLS, Study
from fourfold.analysis.units import Key, Units, ledger, totals
from fourfold.formulas import counts as formulas
from fourfold.formulas import means
from fourfold.formulas.cost import bill
from fourfold.formulas.metric import METRICS, Metric
from fourfold.results.classification import Average, Balance
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import Counts, plain_count
from fourfold.tally.grid import rank_groups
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
        fields |= _per_class(study, table, rows)
    if study.model.scores:
        fields |= {
            "sweep": sweeps.sweep(study),
            "top": sweeps.top(study),
            "curves": sweeps.curves(study),
        }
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
    found = {}
    if study.flagged:
        counts = count_ledger(study, study.flagged, units, groups)
        found |= {
            metric.name: Jackknife.of(metric, counts, counts.total) for metric in COUNT_METRICS
        }
        if study.options.costs:
            cost = pricing.outcome_cost(study.options.costs, study.flagged)
            found["cost"] = cost_jackknife(study, cost, units, groups)
    if study.model.scores and groups is None:
        ranked = _ranking_jackknives(study, units, None)[0]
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
    return CountTable(counts, squares, ledgers)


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
    found = _count_estimates(study, table, metrics) if table else undefined(metrics, _NO_THRESHOLD)
    model = study.model
    found |= (
        _ranked(study, groups, count) if model.scores else undefined(RANKING_METRICS, _NO_SCORES)
    )
    if model.probabilities:
        found |= loss_estimates(study, groups, sizes["weight"])
    else:
        found |= undefined(LOSS_METRICS, model.not_probabilities or _NO_SCORES)
    if study.options.costs:
        found |= (
            {"cost": _cost(study, groups, table)}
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


def _count_estimates(
    study: Study, table: CountTable, metrics: Sequence[Metric]
) -> dict[str, list[Estimate]]:
    bounds, idle = (
        table.bounds(metrics, study.level, study.options.seed),
        doing_nothing(table.counts),
    )
    return {
        metric.name: estimates(
            metric,
            metric(table.counts),
            bounds[metric.name][0],
            study.method(bounds[metric.name][1]),
            metric(idle),
        )
        for metric in metrics
    }


def _ranking_jackknives(
    study: Study, units: Units, groups: Key | None
) -> dict[int, dict[str, Jackknife]]:
    edges = ledger_edges(study.ranking)
    return ranking_jackknives(study.source, study.scores.values, TRUTH.code, edges, units, groups)


def _ranked(study: Study, groups: Key | None, count: int) -> dict[str, list[Estimate]]:
    rankings = (
        rank_groups(study.source, study.scores, TRUTH.code, groups.code)
        if groups
        else {0: study.ranking}
    )
    dependent = [_ranking_jackknives(study, units, groups) for units in study.dependence]
    found = {metric.name: estimates(metric, np.full(count, np.nan)) for metric in RANKING_METRICS}
    for group, ranking in rankings.items():
        cells = ranking.coarse(FINE_CELLS) if groups else study.cells
        for name, estimate in ranking_estimates(
            study, ranking, cells, [each[group] for each in dependent]
        ).items():
            found[name][group] = estimate
    return found


def _cost(study: Study, groups: Key | None, table: CountTable) -> list[Estimate]:
    """The baseline is the cheaper of flagging nothing and flagging everyone."""
    costs, flagged = study.options.costs, study.flagged
    assert costs is not None
    assert flagged is not None
    cost = pricing.outcome_cost(costs, flagged)
    by_unit = costs.per_row or study.dependence
    jackknives = (
        [cost_jackknife(study, cost, units, groups) for units in study.units] if by_unit else []
    )
    counts = table.counts
    if costs.per_row:
        sums = totals(study.source, {"cost": cost, **pricing.row_prices(costs)}, group=groups)
        value, idle = sums["cost"], np.minimum(sums["if_flagged"], sums["if_passed"])
    else:
        prices, sizes = pricing.flat_prices(costs), (counts.positives, counts.negatives)
        value = bill(counts, prices)
        idle = np.minimum(bill(Counts(*sizes, 0, 0), prices), bill(Counts(0, 0, *sizes), prices))
        # An outcome that never came up may still come: imagine half a row of each.
        jackknives.append(
            table.by_row(lambda rest: bill(rest, prices) / rest.total * counts.total, extra=0.5)
        )
    gains = costs.per_row or min(pricing.flat_prices(costs).per_outcome.cells) < 0
    return mean_estimates(
        study, means.cost, value, jackknives, idle, (-np.inf if gains else 0.0, np.inf)
    )


def _per_class(study: Study, table: CountTable, rows: Array) -> dict[str, Any]:
    def classes(counts: Counts) -> Counts:
        return Counts(*counts.each_class().map(lambda cell: cell[..., 0, :]).cells)

    both = CountTable(
        classes(table.counts), classes(table.squares), list(map(classes, table.ledgers))
    )
    averaged = [metric for kind in formulas.AVERAGES.values() for metric in kind.values()]
    found = _count_estimates(study, table, averaged)
    return {
        "per_class": class_rows(study, both, rows, classes(doing_nothing(table.counts))),
        "averages": {
            how: Average(**{name: found[metric.name][0] for name, metric in kind.items()})
            for how, kind in formulas.AVERAGES.items()
        },
    }
