"""The shared form of a binary report's tables by threshold, and of its decision."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import Any, TypeVar

import numpy as np

from fourfold.analyses.calibration.result import Bucket, Calibration, Reliability
from fourfold.analyses.decision.result import Alternative, CostCurve, DecisionResult, Probability
from fourfold.analyses.decision.rules import FlagAtRandom, ScoreThreshold, rule_of
from fourfold.analyses.thresholds.result import Curves, SweepRow
from fourfold.measures.pricing import Prices
from fourfold.measures.result import Estimate
from fourfold.report.result import ReportResult
from fourfold.sharing.cuts import PAID_ON_POSITIVES, Cut, Cuts
from fourfold.sharing.groups import large
from fourfold.sharing.limits import (
    FEWEST_PRICED,
    FEWEST_ROWS,
    round_unit,
    rounded,
    rounded_outward,
    significant,
    too_few,
    withheld,
)
from fourfold.stats.arithmetic import ratio

Columns = TypeVar("Columns", bound=Any)

_FEW_PRICES = f"it would give away the prices of fewer than {FEWEST_PRICED} rows"
# A finer reliability curve would leave the slider no room between its cuts.
_RELIABILITY_POINTS = 20


def share_cuts(reports: Sequence[ReportResult], budget: int | None) -> list[ReportResult]:
    """Cuts are let in by importance: each model's rule, then its threshold, then the tables."""
    first = Cuts(reports[0])
    per_unit = [first, *(Cuts(report, first) for report in reports[1:])]
    for cuts in per_unit:
        cuts.rows.add(budget or 0)
    shared = list(reports)
    for step in (_with_rule, _with_threshold, _with_alternatives, _with_tables):
        shared = list(map(step, shared, per_unit))
    return shared


def price_unit(report: ReportResult) -> float:
    """A round amount that is at least the mean of each price that differs by row."""
    decision, balance = report.decision, report.balance
    assert balance is not None
    if decision is None:
        return round_unit(abs(report.metrics["cost"].baseline) / max(balance.positive_rows, 1))
    each = Prices(**decision.prices).per_outcome
    passed = decision.flag_nothing - each.missed * balance.positives
    passed -= each.correct_passes * balance.negatives
    flagged = decision.flag_everyone - each.caught * balance.positives
    flagged -= each.false_alarms * balance.negatives
    means = [
        abs(passed if name in ("miss", "correct_pass") else flagged)
        / max(balance.positive_rows if name in PAID_ON_POSITIVES else balance.negative_rows, 1)
        for name in decision.row_prices
    ]
    return round_unit(max(means, default=0))


def _with_rule(report: ReportResult, cuts: Cuts) -> ReportResult:
    """The rule stays. Where its exact cost would give a few prices away, that is rounded."""
    decision = report.decision
    if cuts.classes_too_small or decision is None:
        return replace(report, decision=None)
    assert decision.counts is not None
    cut, unit = cuts.of(decision.counts), 0.0
    if cuts.by_row and not isinstance(rule_of(decision), FlagAtRandom) and not cuts.sums_fit(cut):
        unit = price_unit(report)
    if not isinstance(rule_of(decision), FlagAtRandom):
        priced = not (unit or decision.cost.undefined)
        cuts.add(cut, priced=priced, by_score=isinstance(rule_of(decision), ScoreThreshold))
    decision = replace(
        decision,
        curve=decision.curve and _at_rule(decision.curve, decision.reviews, unit),
        probability=decision.probability and _widened(decision.probability),
    )
    return replace(report, decision=_rounded_bill(decision, unit) if unit else decision)


def _rounded_bill(decision: DecisionResult, unit: float) -> DecisionResult:
    """The rest follows from the rounded saving, since two roundings would narrow each other."""

    def moved(estimate: Estimate, value: float) -> Estimate:
        wide = rounded_outward(estimate, unit)
        return replace(wide, value=min(max(rounded(value, unit), wide.low), wide.high))

    saving = rounded_outward(decision.saving, unit)
    cost = moved(decision.cost, decision.without_model - saving.value)
    alternatives = tuple(
        replace(one, extra_cost=one.extra_cost and moved(one.extra_cost, one.cost - cost.value))
        for one in decision.alternatives
    )
    if decision.is_baseline:
        cost = replace(cost, baseline=cost.value)
        decision = replace(decision, without_model=cost.value)
    return replace(decision, cost=cost, saving=saving, alternatives=alternatives)


def _at_rule(curve: CostCurve, reviews: float, unit: float) -> CostCurve | None:
    """Its other points have no counts to space them by; `curves` has the costs by score."""
    if reviews not in curve.reviews:
        return None
    place = curve.reviews.index(reviews)
    point = _rows_of(curve, [at == place for at in range(len(curve.reviews))])
    cost, smoothed = rounded(point.cost[0], unit), rounded(point.smoothed[0], unit)
    return replace(point, cost=(cost,), smoothed=(smoothed,))


def _widened(probability: Probability) -> Probability:
    """On these axes the ends are the extreme scores. Wider ones treat the same rows alike."""
    if probability.axis not in ("linear", "log"):
        return probability
    low = significant(probability.low, 2, math.floor)
    return replace(probability, low=low, high=significant(probability.high, 2, math.ceil))


def _with_threshold(report: ReportResult, cuts: Cuts) -> ReportResult:
    """The four counts stay. Their cost goes where it lies too near another."""
    cost = report.metrics.get("cost")
    if report.counts:
        cut = cuts.of(report.counts)
        exposed = cuts.by_row and not cuts.sums_fit(cut)
        priced = cost is not None and not exposed
        cuts.add(cut, priced=priced, by_score=not report.about.from_labels)
        if cost and exposed:
            cost = withheld(_FEW_PRICES, cost.baseline)
    if cuts.classes_too_small:
        cost = withheld(_FEW_PRICES)
    return replace(report, metrics={**report.metrics, "cost": cost}) if cost else report


def _with_alternatives(report: ReportResult, cuts: Cuts) -> ReportResult:
    decision = report.decision
    if decision is None:
        return report
    priced = not decision.cost.undefined

    def admitted(one: Alternative) -> bool:
        assert one.counts is not None
        if one.counts == report.counts and one.name in ("today", "predictions"):
            return not (cuts.by_row and report.metrics["cost"].undefined)
        by_score = one.threshold is not None and one.name != "expected_saving"
        return cuts.admit(cuts.of(one.counts), priced=priced, by_score=by_score)

    plain, best = decision.without_model_counts, decision.hindsight
    by_amount = plain if decision.without_model_rule == "largest_first" else None
    if by_amount and not cuts.admit(cuts.of(by_amount), priced=True, by_score=False):
        plain = None
    if best and not cuts.admit(cuts.of(best.counts), priced=priced):
        best = None
    decision = replace(
        decision,
        without_model_counts=plain,
        hindsight=best and replace(best, threshold=best.short_threshold),
        alternatives=tuple(filter(admitted, decision.alternatives)),
    )
    return replace(report, decision=decision)


def _with_tables(report: ReportResult, cuts: Cuts) -> ReportResult:
    curves, calibration = report.curves, report.calibration
    if curves is None:
        return report
    priced = bool(curves.cost) and not cuts.classes_too_small
    top = []
    for row in report.top:
        flagged = row.caught / row.precision if row.precision > 0 else row.k
        top += [row] if cuts.admit(cuts.at(row.caught, flagged - row.caught), priced=False) else []
    sweep = [
        row if priced else replace(row, cost=math.nan)
        for row in report.sweep
        if cuts.admit(cuts.at(row.caught, row.flagged - row.caught), priced=priced)
    ]
    if calibration:
        calibration = replace(calibration, buckets=_buckets(calibration.buckets, cuts))
    curves = _with_sweep(curves, sweep, report)
    steps = [cuts.at(*step) for step in zip(curves.caught, curves.false_alarms, strict=True)]
    for before, step in pairwise(steps) if priced else ():  # steps in money are scarce: those first
        if step.positives > before.positives:
            cuts.admit(step, priced=True)
    if calibration:
        calibration = replace(calibration, curve=_merged(calibration.curve, cuts))
    curves = _rows_of(curves, [cuts.admit(step, priced=priced) for step in steps])
    shown = {*curves.thresholds, *(row.threshold for row in sweep)}
    return replace(
        report,
        top=tuple(top),
        sweep=tuple(sweep),
        curves=curves if priced else replace(curves, cost=()),
        calibration=calibration and _calibration(calibration, shown),
    )


def _with_sweep(curves: Curves, sweep: Sequence[SweepRow], report: ReportResult) -> Curves:
    """The sweep's cuts as steps of the slider too, since they crowd out the steps near them."""
    rows = [row for row in sweep if row.flagged and row.flagged not in curves.flagged_rows]
    if report.about.weighted or not rows:  # its weighted counts do not give the rows
        return curves
    assert report.balance is not None
    alarms = [row.flagged - row.caught for row in rows]
    added = {
        "thresholds": [row.threshold for row in rows],
        "caught": [row.caught for row in rows],
        "false_alarms": alarms,
        "flagged_rows": [row.flagged for row in rows],
        "recall": [row.recall for row in rows],
        "precision": [row.precision for row in rows],
        "false_alarm_rate": ratio(np.array(alarms), report.balance.negatives).tolist(),
        "cost": [row.cost for row in rows],
        "caught_rows": [row.caught for row in rows],
    }
    order = np.argsort([*curves.thresholds, *added["thresholds"]])[::-1]
    joined = {name: [*own, *added[name]] for name in added if (own := getattr(curves, name))}
    return Curves(**{name: tuple(one[at] for at in order) for name, one in joined.items()})


def _buckets(buckets: Sequence[Bucket], cuts: Cuts) -> tuple[Bucket, ...]:
    """A bucket is shown if the cuts on both sides of it are."""
    kept, cut, above = [], Cut(0, 0), True
    for one in reversed(buckets):
        cut = Cut(cut.positives + one.positive_rows, cut.negatives + one.rows - one.positive_rows)
        below = cuts.admit(cut, priced=False)
        kept += [one] if above and below else []
        above = below
    return tuple(large(kept[::-1], round(cut.rows)))


def _merged(curve: Reliability, cuts: Cuts) -> Reliability:
    """Neighbouring points pooled, finely at the top, where a rare event is."""
    rows, above = np.array(curve.rows), 0
    total, starts = int(rows.sum()), [0]
    for start in range(len(rows) - 1, 0, -1):
        place = int(rows[start:].sum())
        least = max(min(above / 2, total / _RELIABILITY_POINTS), FEWEST_ROWS)
        if place - above >= least and not too_few(total - place) and cuts.rows.fits(place):
            cuts.rows.add(above := place)
            starts.insert(1, start)
    pooled = np.add.reduceat(rows, starts)
    claimed, observed, low, high = (
        tuple((np.add.reduceat(rows * values, starts) / pooled).tolist())
        for values in (curve.claimed, curve.observed, curve.low, curve.high)
    )
    return Reliability(claimed, observed, low, high, tuple(pooled.tolist()))


def _calibration(calibration: Calibration, thresholds: set[float]) -> Calibration:
    """Net benefit gives the counts back, and an isotonic map has steps of single rows."""
    edges = thresholds | {bucket.start for bucket in calibration.buckets}
    benefit, fitted = calibration.net_benefit, calibration.recalibration
    return replace(
        calibration,
        net_benefit=_rows_of(benefit, [one in edges for one in benefit.thresholds]),
        recalibration=fitted if fitted and fitted.method == "logistic" else None,
    )


def _rows_of(table: Columns, kept: Sequence[bool]) -> Columns:
    """Of a record whose tuples are the columns of one table."""
    columns = {name: one for name, one in vars(table).items() if isinstance(one, tuple)}
    return replace(table, **{name: tuple(compress(one, kept)) for name, one in columns.items()})
