"""Claimed metrics, each with its do-nothing score and the interval that the sample allows."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.commands.audit.claims import COUNTS, Claims
from fourfold.commands.audit.result import BaselineRule, Claim
from fourfold.commands.audit.tables import PRICED_ROWS, Ranges
from fourfold.engine.counts import Counts, Values
from fourfold.measures.catalog import means
from fourfold.measures.counts import CountTable, majority_counts
from fourfold.measures.estimates import estimates
from fourfold.measures.pricing import Prices, bill
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import CountMetric
from fourfold.spec.options import Options
from fourfold.stats.distributions import t_for
from fourfold.stats.proportions import WILSON, wilson

_CHANCE = {"roc_auc": 0.5, "macro_roc_auc": 0.5, "mcc": 0.0, "kappa": 0.0, "r2": 0.0}
# The variance of these is at most that of a share of so many rows, whatever the scores look like.
_AT_MOST = ("roc_auc", "balanced_accuracy")
# An interval on the fewest rows that the claims allow says nothing once the most is far more.
_ROUGHLY_KNOWN = 10


def idle_scores(prevalence: float) -> dict[str, float]:
    """What each metric scores with no model: the commoner class, or the prevalence as the score."""
    idle = majority_counts(Counts(*np.array([prevalence, 0, 0, 1 - prevalence])))
    scores = {metric.name: float(metric(idle)) for metric in metrics_of(CountMetric)}
    surprise = -sum(share * math.log(share) for share in (prevalence, 1 - prevalence) if share)
    spread = prevalence * (1 - prevalence)
    return scores | {"average_precision": prevalence, "brier": spread, "log_loss": surprise}


def idle_costs(
    prevalence: float, prices: Prices, rows: float = PRICED_ROWS
) -> dict[BaselineRule, float]:
    """The bill of each rule that needs no model."""
    sizes = prevalence * rows, (1 - prevalence) * rows
    return {
        "flagging nothing": float(bill(Counts(0, 0, *sizes), prices)),
        "flagging everyone": float(bill(Counts(*sizes, 0, 0), prices)),
    }


def table_estimates(
    four: FourCounts,
    options: Options,
    prices: Prices | None,
    weights: tuple[float, float] | None = None,
) -> dict[str, Estimate]:
    """Every count metric, by the methods of a report. With `weights`, each positive and each
    negative row stands for so many in production, where the share of positives is given."""
    rows = np.array([[cell] for cell in vars(four).values()], dtype=float)
    weight = np.tile(weights or (1.0, 1.0), 2)[:, None]
    counts = Counts(*rows * weight)
    table, idle = CountTable(counts, Counts(*rows * weight**2)), majority_counts(counts)
    bounds = table.bounds(metrics_of(CountMetric), options.level, options.seed)
    found = {
        metric.name: estimates(metric, metric(counts), *bounds[metric.name], metric(idle))[0]
        for metric in metrics_of(CountMetric)
    }
    if prices:

        def cost(drawn: Counts) -> Values:
            if weights is None:
                return bill(drawn, prices) / drawn.total * four.total
            scales = counts.positives / drawn.positives, counts.negatives / drawn.negatives
            return bill(drawn.map(np.multiply, Counts(*scales, *scales)), prices)

        ends = table.drawn(cost, 1.0, options.level, options.seed)
        prevalence = counts.positives.item() / four.total
        cheapest = min(idle_costs(prevalence, prices, four.total).values())
        [found["cost"]] = estimates(
            means.cost, bill(counts, prices), ends, "resampled counts (Jeffreys)", cheapest
        )
    return found


def claimed_estimates(
    claims: Claims, ranges: Ranges, prevalence: float | None
) -> dict[str, Estimate]:
    """The metrics that were quoted, and those that the counts given leave no room for."""
    figures, level = claims.figures, claims.options.level
    values = {name: span.low for name, span in ranges.items() if span.fixed}
    values |= {name: claim.value for name, claim in figures.items()}
    baselines = _CHANCE | _error_baselines(figures)
    if prevalence is not None:
        baselines = idle_scores(prevalence) | baselines
    sizes = _sizes(figures, ranges, prevalence)
    found = {
        name: replace(_estimate(name, value, sizes, level), baseline=baselines.get(name, math.nan))
        for name, value in values.items()
        if name not in (*COUNTS, "prevalence")
    }
    if {"mae", "rmse", "rows"} <= figures.keys() and (rows := figures["rows"].value) > 1:
        mae = found["mae"]
        spread = max(figures["rmse"].high ** 2 - figures["mae"].low ** 2, 0)
        margin = float(t_for(level, rows - 1)) * math.sqrt(spread / (rows - 1))
        ends = max(mae.value - margin, 0), mae.value + margin
        found["mae"] = Estimate(mae.value, *ends, method="t, with the spread that RMSE implies")
    return found


def _estimate(name: str, value: float, sizes: Mapping[str, float], level: float) -> Estimate:
    if name not in sizes:
        return Estimate(value, method="no interval: it needs the rows themselves")
    if not sizes[name] > 0:
        return Estimate(
            value, method="no interval: the claim does not say how many rows it rests on"
        )
    low, high = map(
        float, wilson(value / (2 - value) if name == "f1" else value, sizes[name], level)
    )
    if name == "f1":
        low, high = 2 * low / (1 + low), 2 * high / (1 + high)
    method = "Wilson, at the largest variance possible" if name in _AT_MOST else WILSON
    return Estimate(value, min(low, value), max(high, value), method=method)


def _sizes(
    figures: Mapping[str, Claim], ranges: Ranges, prevalence: float | None
) -> dict[str, float]:
    """How many rows each metric is a share of, at the fewest; 0 where that is not known."""

    def fewest(*names: str) -> float:
        if not ranges.keys() >= set(names):
            return sum(figures[name].value for name in names) if figures.keys() >= set(names) else 0
        low, high = (sum(getattr(ranges[name], end) for name in names) for end in ("low", "high"))
        return low if high <= _ROUGHLY_KNOWN * low else 0

    rows, positives, negatives = fewest("rows"), fewest("positives"), fewest("negatives")
    if prevalence is not None and "rows" in figures:
        positives, negatives = prevalence * rows, (1 - prevalence) * rows
    return {
        **dict.fromkeys(["accuracy", "flag_rate", "beyond_tolerance"], rows),
        **dict.fromkeys(["recall", "average_precision"], positives),
        **dict.fromkeys(["specificity", "false_alarm_rate"], negatives),
        "precision": fewest("flagged"),
        "npv": fewest("missed", "correct_passes"),
        "f1": positives
        and positives + (ranges["false_alarms"].low if "false_alarms" in ranges else 0),
        "roc_auc": min(positives, negatives),
        "balanced_accuracy": 2 * min(positives, negatives),
    }


def _error_baselines(figures: Mapping[str, Claim]) -> dict[str, float]:
    """R² tells what always predicting the mean would score."""
    if "r2" not in figures or figures["r2"].high >= 1:
        return {}
    left = 1 - figures["r2"].value
    powers = {"mse": 1, "rmse": 0.5}
    return {
        name: figures[name].value / left**power for name, power in powers.items() if name in figures
    }
