"""Restate a test's figures for production's share of positives (a prior shift).

Recall and specificity carry over. Precision, NPV, accuracy and cost follow from them, and their
intervals still rest on the rows that were tested.
"""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from fourfold.commands.audit.claims import CELLS, COUNTS, Claims
from fourfold.commands.audit.figures import idle_scores, table_estimates
from fourfold.commands.audit.result import AuditResult, Range
from fourfold.commands.audit.tables import Ranges, allowed, shares
from fourfold.engine.counts import Counts
from fourfold.errors import InputError
from fourfold.measures.pricing import Prices, bill
from fourfold.measures.result import Estimate, FourCounts

_SIZES = ("rows", "positives")
_WITHIN_CLASSES = (
    *("recall", "specificity", "false_alarm_rate", "balanced_accuracy"),
    *("roc_auc", "macro_roc_auc", "macro_recall"),
)
_NOT_RESTATED = Estimate(
    math.nan,
    undefined="it was measured at the test's share of positives, and the figures are too few to "
    "restate it",
)
# A rate is pinned down if the figures leave it about as little room as rounding does.
_PINNED = 0.05


def production_prevalence(claims: Claims) -> float | None:
    """The stated prevalence, where the test's own counts show another."""
    stated = claims.figures.get("prevalence")
    if stated is None:
        return None
    counted = allowed({name: claim for name, claim in claims.figures.items() if name in COUNTS})
    if not (counted and all(name in counted and counted[name].fixed for name in _SIZES)):
        return None
    own = counted["positives"].low / counted["rows"].low
    if stated.low <= own <= stated.high:
        return None
    if not (0 < stated.value < 1 and 0 < own < 1):
        raise InputError(
            "--prevalence can restate a test only if both hold positives and negatives.",
            fix="leave it out.",
        )
    return stated.value


def restated(
    tested: AuditResult, claims: Claims, prevalence: float, prices: Prices | None
) -> AuditResult:
    """The counts become what as many rows would give in production."""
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
    idle = idle_scores(prevalence)
    metrics = {
        name: replace(one, baseline=idle.get(name, one.baseline))
        if name in _WITHIN_CLASSES
        else _NOT_RESTATED
        for name, one in tested.metrics.items()
    }
    if caught.high - caught.low <= _PINNED * positives and (
        alarms.high - alarms.low <= _PINNED * negatives
    ):
        each = [table_estimates(one, claims.options, prices, weights) for one in corners]
        middle = _middle(tested, positives, negatives)
        metrics |= {
            name: _spanning(estimate, [corner[name] for corner in each])
            for name, estimate in table_estimates(middle, claims.options, prices, weights).items()
            if not (name in _WITHIN_CLASSES and name in metrics)
        }
    counts = FourCounts(*cells[0].round(9).tolist()) if tested.counts else None
    result = replace(tested, prevalence=prevalence, test_prevalence=tested.prevalence)
    return replace(result, counts=counts, metrics=metrics, ranges=ranges)


def _ranges(corners: Counts, prices: Prices | None) -> Ranges:
    """Each figure is monotone in the catch and in the false alarms, so its ends are at corners."""
    values = {name: share.value for name, share in shares(corners).items()}
    values |= dict(zip(CELLS, corners.cells, strict=True))
    if prices:
        values["cost"] = bill(corners, prices)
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
