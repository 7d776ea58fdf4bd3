"""The baseline of a claimed metric of two classes, and the interval that its sample allows."""

import math
from dataclasses import replace

import numpy as np

from fourfold.commands.audit.result import AuditResult, BaselineRule
from fourfold.engine.counts import Counts
from fourfold.engine.rows import NO_COLUMNS
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.catalog.ranking import average_precision
from fourfold.measures.cost import flat_cost_estimate
from fourfold.measures.counts import CountTable, majority_counts
from fourfold.measures.estimates import estimates
from fourfold.measures.pricing import Prices, total_cost
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import (
    BinaryLoss,
    ClassAverage,
    CountMetric,
    MacroRanking,
    MetricSpec,
    RankingMetric,
    ScoringRule,
)
from fourfold.spec.options import Options
from fourfold.tasks.binary.audit.tables import PRICED_ROWS, SUM_FORMS, forms_of
from fourfold.tasks.claims import CELLS, COUNTS, needs_rows, span_of, wilson_estimate
from fourfold.tasks.classification.claims import chance_level

_LARGEST_VARIANCE = "Wilson, at the largest variance possible"
# An interval on the fewest rows that the claims allow says nothing once the most is far more.
_ROUGHLY_KNOWN = 10


def baseline_score(metric: MetricSpec, prevalence: float | None) -> float:
    """What a metric scores with no model: the commoner class, or the prevalence as every score.

    NaN where that depends on a prevalence that is not known.
    """
    positive = math.nan if prevalence is None else prevalence
    classes = np.array([1 - positive, positive])
    match metric:
        case CountMetric() | ClassAverage():
            majority = majority_counts(Counts(*np.array([positive, 0, 0, 1 - positive])))
            score = math.nan if prevalence is None else float(metric(majority))
            return chance_level(metric) if math.isnan(score) else score
        case RankingMetric():
            return float(metric.baseline(positive))
        case MacroRanking():
            return float(np.mean(metric.part.baseline(classes)))
        case ScoringRule(two_classes=BinaryLoss() as loss):
            losses = loss.of_row(NO_COLUMNS, np.array([False, True]), np.full(2, positive))
            return float(metric({metric.sum: losses @ classes, "weight": 1.0}))
    return math.nan


def baseline_costs(
    prevalence: float, prices: Prices, rows: float = PRICED_ROWS
) -> dict[BaselineRule, float]:
    """The cost of each rule that needs no model."""
    sizes = prevalence * rows, (1 - prevalence) * rows
    return {
        "flagging nothing": float(total_cost(Counts(0, 0, *sizes), prices)),
        "flagging everyone": float(total_cost(Counts(*sizes, 0, 0), prices)),
    }


def table_estimates(
    four: FourCounts,
    options: Options,
    prices: Prices | None,
    weights: tuple[float, float] | None = None,
) -> dict[str, Estimate]:
    """Every count metric of one table, and its cost, by the methods of a report.

    With `weights`, each positive and each negative row stands for so many in production, where the
    share of positives is given.
    """
    rows = np.array([[cell] for cell in vars(four).values()], dtype=float)
    weight = np.tile(weights or (1.0, 1.0), 2)[:, None]
    counts = Counts(*rows * weight)
    table, majority = CountTable(counts, Counts(*rows * weight**2)), majority_counts(counts)
    bounds = table.bounds(metrics_of(CountMetric), options.level, options.seed)
    metrics = {
        metric.name: estimates(metric, metric(counts), *bounds[metric.name], metric(majority))[0]
        for metric in metrics_of(CountMetric)
    }
    if prices:
        restated = weights is not None
        [metrics["cost"]] = flat_cost_estimate(
            table, prices, options.level, fixed_prevalence=restated
        )
    return metrics


def claimed_estimate(metric: MetricSpec, value: float, audit: AuditResult) -> Estimate:
    """A metric with Wilson's interval on the fewest rows that it can rest on, if it has one."""
    level, sizes = audit.about.level, _fewest_rows(audit)
    smaller_class = min(sizes["positives"], sizes["negatives"])
    if isinstance(metric, CountMetric) and (whole := _rows_of_share(metric)):
        rows = sizes[whole[0]] if len(whole) == 1 else _fewest(audit, *whole)
        return wilson_estimate(value, rows, level)
    if metric is formulas.f1:
        alarms = span_of(audit.ranges, "false_alarms").low
        return _by_jaccard(value, sizes["positives"] and sizes["positives"] + alarms, level)
    if metric is average_precision:
        return wilson_estimate(value, sizes["positives"], level)
    if metric is formulas.balanced_accuracy:
        return wilson_estimate(value, 2 * smaller_class, level, _LARGEST_VARIANCE)
    if not (metric.linear and metric.range == (0, 1)):
        return needs_rows(value)
    # A mean over pairs of a positive and a negative varies no more than a share of the smaller
    # class does, whatever the scores look like (Hoeffding's bound for a U-statistic).
    rows = sizes["rows"] if isinstance(metric, ScoringRule) else smaller_class
    return wilson_estimate(value, rows, level, _LARGEST_VARIANCE)


def _rows_of_share(metric: CountMetric) -> tuple[str, ...]:
    """The counts that add up to the rows that a metric is a share of; none if it is no share."""
    if not (forms := forms_of(metric.formula)):
        return ()
    part, whole = forms
    if not all(
        (top, bottom) in {(0, 0), (0, 1), (1, 1)} for top, bottom in zip(part, whole, strict=True)
    ):
        return ()
    named = [name for name, form in SUM_FORMS.items() if form == whole]
    return tuple(named or (name for name, counted in zip(CELLS, whole, strict=False) if counted))


def _by_jaccard(f1: float, rows: float, level: float) -> Estimate:
    """F1 rises with the Jaccard index, which is a share, so one interval maps onto the other."""
    jaccard = wilson_estimate(f1 / (2 - f1), rows, level)
    low, high = (2 * end / (1 + end) for end in (jaccard.low, jaccard.high))
    return replace(jaccard, value=f1, low=min(low, f1), high=max(high, f1))


def _fewest_rows(audit: AuditResult) -> dict[str, float]:
    """The fewest rows that each count can be; 0 where that is not known."""
    sizes = {name: _fewest(audit, name) for name in COUNTS}
    if audit.prevalence is not None and "rows" in audit.claims:
        sizes["positives"] = audit.prevalence * sizes["rows"]
        sizes["negatives"] = (1 - audit.prevalence) * sizes["rows"]
    return sizes


def _fewest(audit: AuditResult, *counts: str) -> float:
    """The fewest rows that these counts can add up to; 0 where that is not known."""
    known = audit.ranges if audit.ranges.keys() >= set(counts) else audit.claims
    low, high = map(sum, zip(*(span_of(known, name) for name in counts), strict=True))
    return low if high <= _ROUGHLY_KNOWN * low else 0
