"""The metrics of each slice, and the gaps between slices."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.slices.result import FEWEST_SHARED, Gap, Slice
from fourfold.analyses.slices.search import search
from fourfold.engine.units import Query
from fourfold.measures.bands import Groups, groups_of
from fourfold.measures.context import Context
from fourfold.measures.prevalence import restate
from fourfold.measures.registry import METRICS
from fourfold.measures.result import Estimate, Label
from fourfold.prepare.sample import Feature
from fourfold.render.wording import number
from fourfold.report.result import ReportResult
from fourfold.spec.notes import Note
from fourfold.stats.distributions import z_for

FEWEST_ROWS = 30
_GAP_METRICS = ("flag_rate", "recall", "false_alarm_rate")
# A rate known less well than this would win "highest" or "lowest" by luck alone.
_WIDEST_USEFUL = 0.5


class Slices(Analysis):
    def needs(self, context: Context) -> Iterable[Query]:
        named = (groups for feature, groups in _features(context) if not feature.searched)
        return [query for groups in named for query in context.evaluator.needs(context, groups)]

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        if not (features := _features(context)):
            return report
        named = [(feature.name, groups) for feature, groups in features if not feature.searched]
        listed = [slices_of(context, *one) for one in named]
        for slices, (_, groups) in zip(listed, named, strict=True):
            if any(one.rows < FEWEST_SHARED for one in slices):
                others = [other for _, other in named if other is not groups]
                marked = {label for other in others for label in _revealing(context, groups, other)}
                slices[:] = [
                    replace(one, reveals_small_group=one.value in marked) for one in slices
                ]
        gaps = (_gap(slices, metric, context.level) for slices in listed for metric in _GAP_METRICS)
        return replace(
            report,
            slices=tuple(one for slices in listed for one in slices),
            gaps=tuple(filter(None, gaps)),
            slice_search=None if context.biased else search(context, features),
        )

    def revise(self, context: Context, report: ReportResult) -> ReportResult:
        apart = context.sample.apart and not context.biased
        return with_rows_apart(report, context) if apart else report


ANALYSIS = Slices()


def _features(context: Context) -> list[tuple[Feature, Groups]]:
    return [(feature, groups_of(context.source, feature)) for feature in context.sample.features]


def slices_of(context: Context, column: str, groups: Groups) -> list[Slice]:
    measured = zip(groups.labels, context.evaluator.measure(context, groups), strict=True)
    return [
        Slice(column, label, one.rows, one.counts, one.metrics, one.rows < FEWEST_ROWS)
        for label, one in measured
        if one.rows
    ]


def _revealing(context: Context, parts: Groups, wholes: Groups) -> Iterator[Label]:
    """Where a whole less its large parts is a small group, the least of those parts.

    Only the cross-table shows this, and a report that is shared later no longer has it.
    """
    cells = context.source.reduce({"part": parts.code, "whole": wholes.code})
    part, whole, rows = (cells[name].astype(int) for name in ("part", "whole", "rows"))
    sizes = np.bincount(part, rows)[part]
    inside = (sizes >= FEWEST_SHARED) & (2 * rows > sizes)
    left = np.bincount(whole, np.where(inside, sizes - rows, rows))
    for code in np.unique(whole[inside & (left[whole] > 0) & (left[whole] < FEWEST_SHARED)]):
        members = inside & (whole == code)
        yield parts.labels[part[members][sizes[members].argmin()]]


def _gap(slices: Sequence[Slice], metric: str, level: float) -> Gap | None:
    rates = [
        (one, rate)
        for one in slices
        if not one.too_small
        and (rate := one.metrics.get(metric))
        and rate.high - rate.low < _WIDEST_USEFUL
    ]
    if len(rates) < 2:
        return None
    (bottom, low), *_, (top, high) = sorted(rates, key=lambda pair: pair[1].value)
    # The extremes were picked from every pair, so the interval must hold for all pairs at once.
    widening = z_for(1 - (1 - level) / math.comb(len(rates), 2)) / z_for(level)
    value = high.value - low.value
    down = math.hypot(high.value - high.low, low.high - low.value) * widening
    up = math.hypot(high.high - high.value, low.value - low.low) * widening
    method = "the two slices' intervals, combined, with Bonferroni's correction"
    difference = Estimate(value, max(value - down, -1), min(value + up, 1), 0.0, method)
    return Gap(top.column, metric, top.value, bottom.value, difference)


def with_rows_apart(result: ReportResult, context: Context) -> ReportResult:
    """The report with a slice for each such set, and its headline figure among the notes."""
    slices, notes = [], []
    for label, source in context.sample.apart.items():
        other = context.on(source)
        if context.options.prevalence is not None:
            other = replace(other, sample=restate(other.sample, context.options.prevalence))
        [one] = other.evaluator.measure(other)
        few = one.rows < FEWEST_ROWS
        slices.append(
            Slice(context.sample.split_name, label, one.rows, one.counts, one.metrics, few)
        )
        headline = one.metrics[result.headline]
        figure = "undefined" if headline.undefined else number(headline.value)
        figure += f" ({number(headline.low)} to {number(headline.high)})" * (
            headline.low <= headline.high
        )
        notes.append(
            f"The {one.rows:,} rows marked {label!r} are kept apart"
            + ("." if few else f": there, {METRICS[result.headline].title} is {figure}.")
        )
    about = result.about.noting(*(Note("rows-apart", text) for text in notes))
    return replace(result, about=about, slices=(*slices, *result.slices))
