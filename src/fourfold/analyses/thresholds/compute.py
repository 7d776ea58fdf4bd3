"""The counts at other thresholds: the sweep, the curves and the review queue."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.decision.result import DecisionResult
from fourfold.analyses.decision.rules import ScoreThreshold, rule_of
from fourfold.analyses.thresholds.result import Curves, SweepRow, TopRow
from fourfold.engine.counts import plain_count
from fourfold.engine.rows import Array
from fourfold.measures.catalog import counts as formulas
from fourfold.measures.context import ROUND_THRESHOLDS, Context
from fourfold.measures.pricing import swept_cost
from fourfold.report.result import ReportResult
from fourfold.stats.arithmetic import ratio

_CURVE_POINTS = 600


class Thresholds(Analysis):
    def run(self, context: Context, report: ReportResult) -> ReportResult:
        return replace(
            report,
            sweep=sweep(context),
            top=top(context, context.options.top),
            curves=curves(context, report.decision),
        )


ANALYSIS = Thresholds()


def sweep(context: Context) -> tuple[SweepRow, ...]:
    thresholds = (
        np.array(context.options.sweep) if context.options.sweep else _useful_thresholds(context)
    )
    counts = context.ranking.counts(thresholds)
    sizes = [counts.flagged, counts.caught, counts.missed]
    shares = [metric(counts) for metric in (formulas.precision, formulas.recall, formulas.f1)]
    costs = (
        _costs(context, thresholds) if context.options.costs else np.full(len(thresholds), np.nan)
    )
    columns = [thresholds.tolist(), *(map(plain_count, size) for size in sizes)]
    columns += [values.tolist() for values in (*shares, costs)]
    return tuple(SweepRow(*row) for row in zip(*columns, strict=True))


def curves(context: Context, decision: DecisionResult | None) -> Curves:
    """Every point is exact. The thinning keeps both ends, and every positive while they are few."""
    ranking = context.ranking
    scores = ranking.scores[ranking.coarse_starts(_CURVE_POINTS)]
    named = [context.threshold]  # so that a slider can stop at each threshold that the report names
    if decision:
        named += [decision.threshold] if isinstance(rule_of(decision), ScoreThreshold) else []
        named += [decision.hindsight.short_threshold] if decision.hindsight else []
    own = [threshold for threshold in named if threshold is not None]
    thresholds = np.unique([*ranking.short_thresholds(scores), *own])[::-1]
    counts, rows = ranking.counts(thresholds), ranking.counts(thresholds, "rows")
    rates = (formulas.recall, formulas.precision, formulas.false_alarm_rate)
    recall, precision, false_alarm_rate = (tuple(metric(counts).tolist()) for metric in rates)
    return Curves(
        tuple(thresholds.tolist()),
        tuple(map(plain_count, counts.caught)),
        tuple(map(plain_count, counts.false_alarms)),
        tuple(rows.flagged.astype(int).tolist()),
        recall,
        precision,
        false_alarm_rate,
        tuple(_costs(context, thresholds).tolist()) if context.options.costs else (),
        tuple(rows.caught.astype(int).tolist()),
    )


def top(context: Context, wanted: Sequence[int]) -> tuple[TopRow, ...]:
    """The review queue at these sizes; with none, at a few round shares of the rows.

    Sizes are weighted rows. Relative weights are first scaled to average 1.
    """
    ranking, unit = context.ranking, context.review_weight
    rows = round(context.weight / unit)
    usual = {int(float(f"{rows * share:.1g}")) for share in (0.01, 0.05, 0.1, 0.2)}
    sizes = np.minimum(wanted or sorted(usual - {0}), rows).astype(int)
    cut = ranking.from_the_top(sizes * unit * (1 - 1e-12), "weight")
    above = np.searchsorted(ranking.scores, cut, side="right")
    # NaN sorts last, so as a threshold it flags nothing, even where a score is infinite.
    higher = np.where(above < len(ranking.scores), ranking.scores.take(above, mode="clip"), np.nan)
    sure, tied = (ranking.counts(at).flagged for at in (higher, cut))
    part = np.minimum((sizes * unit - sure) / (tied - sure), 1)
    counts = ranking.counts(higher).map(
        lambda low, high: low + part * (high - low), ranking.counts(cut)
    )
    precision = formulas.precision(counts)
    lift = ratio(precision, counts.positives / counts.total)
    columns = (sizes, counts.caught.round(9), precision, formulas.recall(counts), lift)
    return tuple(
        TopRow(k, plain_count(caught), *shares)
        for k, caught, *shares in zip(*(values.tolist() for values in columns), strict=True)
    )


def _costs(context: Context, thresholds: Array) -> Array:
    assert context.options.costs is not None
    costs: Array = swept_cost(context.options.costs, partial(context.ranking.counts, thresholds))
    return costs


def _useful_thresholds(context: Context) -> Array:
    """Round probabilities where they tell the rows apart, else each tenth of the positives."""
    ranking = context.ranking
    thresholds = np.array(ROUND_THRESHOLDS)
    if not context.model.probabilities or len(set(ranking.first_flagged(thresholds))) < 5:
        entries = (
            ranking.positive_entries
            if len(ranking.positive_entries)
            else np.arange(len(ranking.tally))
        )
        picked = entries[np.linspace(0, len(entries) - 1, 11).round().astype(int)]
        thresholds = ranking.short_thresholds(ranking.scores[picked])
    return np.unique([*thresholds, *([] if context.threshold is None else [context.threshold])])
