"""Restate a test's figures for production's share of positives (a prior shift).

Recall and specificity carry over. Precision, NPV, accuracy and cost follow from them, and their
intervals still rest on the rows that were tested.
"""

import math
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from fourfold.commands.audit.result import AuditResult, Range
from fourfold.engine.counts import Counts
from fourfold.engine.ranking import Steps
from fourfold.errors import InputError, option
from fourfold.measures.pricing import Prices, total_cost
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate, FourCounts
from fourfold.measures.spec import (
    ClassAverage,
    CountMetric,
    MacroRanking,
    MetricSpec,
    RankingMetric,
)
from fourfold.spec.options import Options
from fourfold.tasks.binary.audit.estimates import baseline_score, table_estimates
from fourfold.tasks.binary.audit.tables import Ranges, allowed, share_formulas
from fourfold.tasks.claims import CELLS, COUNTS, Figures, invariant

_SIZES = ("rows", "positives")
_NOT_RESTATED = Estimate(
    math.nan,
    undefined="it was measured at the test's share of positives, and the figures are too few to "
    "restate it",
)
# A rate is pinned down if the figures leave it about as little room as rounding does.
_PINNED = 0.05


def production_prevalence(figures: Figures) -> float | None:
    """The stated prevalence, where the test's own counts show another."""
    stated = figures.get("prevalence")
    if stated is None:
        return None
    counted = allowed({name: claim for name, claim in figures.items() if name in COUNTS})
    if not (counted and all(name in counted and counted[name].fixed for name in _SIZES)):
        return None
    own = counted["positives"].low / counted["rows"].low
    if stated.low <= own <= stated.high:
        return None
    if not (0 < stated.value < 1 and 0 < own < 1):
        raise InputError(
            f"{option('prevalence')} can restate a test only if both hold positives and negatives.",
            fix="leave it out.",
        )
    return stated.value


def restated(
    tested: AuditResult, options: Options, prevalence: float, prices: Prices | None
) -> AuditResult:
    """The audit at another prevalence. Its counts are what as many rows would give there."""
    assert tested.rows
    assert tested.positives
    rows, positives, negatives = tested.rows, tested.positives, tested.rows - tested.positives
    weights = prevalence * rows / positives, (1 - prevalence) * rows / negatives
    caught, alarms = (tested.ranges[name] for name in ("caught", "false_alarms"))
    corners = [
        FourCounts(hits, false, positives - hits, negatives - false)
        for hits, false in product({caught.low, caught.high}, {alarms.low, alarms.high})
    ]
    cells = np.array([list(vars(corner).values()) for corner in corners]) * np.tile(weights, 2)
    ranges = _ranges(Counts(*cells.T), prices) | {"prevalence": Range(prevalence, prevalence)}
    unchanged = {name for name in tested.metrics if _ignores_prevalence(METRICS[name])}
    metrics = {
        name: replace(one, baseline=baseline_score(METRICS[name], prevalence))
        if name in unchanged
        else _NOT_RESTATED
        for name, one in tested.metrics.items()
    }
    if caught.high - caught.low <= _PINNED * positives and (
        alarms.high - alarms.low <= _PINNED * negatives
    ):
        each = [table_estimates(one, options, prices, weights) for one in corners]
        middle = _middle(tested, positives, negatives)
        metrics |= {
            name: _spanning(estimate, [corner[name] for corner in each])
            for name, estimate in table_estimates(middle, options, prices, weights).items()
            if name not in unchanged
        }
    counts = FourCounts(*cells[0].round(9).tolist()) if tested.counts else None
    result = replace(tested, prevalence=prevalence, test_prevalence=tested.prevalence)
    return replace(result, counts=counts, metrics=metrics, ranges=ranges)


@cache
def _ignores_prevalence(metric: MetricSpec) -> bool:
    """Whether the metric's formula gives the same when every positive weighs more."""
    if isinstance(metric, MacroRanking):
        return _ignores_prevalence(metric.part)
    negatives, positives = np.array([11.0, 6, 5, 2, 1]), np.array([1.0, 3, 2, 7, 4])
    weighted = [positives * weight for weight in (0.01, 1, 30)]
    if isinstance(metric, RankingMetric):
        values = [metric(Steps.from_cells(negatives, each)) for each in weighted]
    elif isinstance(metric, CountMetric | ClassAverage):
        values = [metric(Counts(each[3], negatives[3], each[1], negatives[1])) for each in weighted]
    else:
        return False
    return not math.isnan(invariant(values))


def _ranges(corners: Counts, prices: Prices | None) -> Ranges:
    """The range of each figure. Each is monotone in the catch and in the false alarms, so its ends
    are at corners."""
    values = {name: formula(corners).value for name, formula in share_formulas().items()}
    values |= dict(zip(CELLS, corners.cells, strict=True))
    if prices:
        values["cost"] = total_cost(corners, prices)
    return {
        name: Range(float(np.nanmin(each)), float(np.nanmax(each)))
        for name, each in values.items()
        if not np.isnan(each).all()
    }


def _middle(tested: AuditResult, positives: int, negatives: int) -> FourCounts:
    """The table that the figures give as they were quoted, or else the middle of their range."""
    quoted = {name: claim.value for name, claim in tested.claims.items()}
    false_rate = quoted.get("false_alarm_rate", 1 - quoted.get("specificity", math.nan))

    def count(name: str, given: float) -> float:
        span = tested.ranges[name]
        middle = (span.low + span.high) / 2 if math.isnan(given) else given
        return min(max(middle, span.low), span.high)

    caught = count("caught", quoted.get("recall", math.nan) * positives)
    alarms = count("false_alarms", false_rate * negatives)
    return FourCounts(caught, alarms, positives - caught, negatives - alarms)


def _spanning(middle: Estimate, corners: list[Estimate]) -> Estimate:
    """With an interval that holds those of all the tables that fit."""
    if math.isnan(middle.low):
        return middle
    ends = [end for one in (middle, *corners) for end in (one.low, one.high) if not math.isnan(end)]
    return replace(middle, low=min(ends), high=max(ends))
