"""Right-censoring in time: positives that fade from the newest rows, as they are reported late."""

import math
from dataclasses import replace

import numpy as np

from fourfold.analyses.labels.result import Fade
from fourfold.engine.rows import Array, Column, Rows, column
from fourfold.engine.units import Key, even_edges, totals
from fourfold.measures.bands import score_bands
from fourfold.measures.context import Context, moment
from fourfold.prepare.sample import Sample
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import t_for, z_for
from fourfold.stats.proportions import likelihood_root

_SIGNIFICANCE = 0.005
_BLOCKS = 24
_FEWEST_BLOCKS = 3
_FEWEST_POSITIVES = 10
_MATERIAL, _LEAST_FALL = 0.75, 0.2
# A fade begins before it shows, so rows are left out from this many times as far back.
_MARGIN = 2
_MOST_LEFT_OUT = 0.75
_FEWEST_FOR_DISPERSION = 6
# Of the absolute difference between two standard normal values.
_MEDIAN_DIFFERENCE = 0.954
# Standard errors.
_DIP = 3
_NEVER = math.inf, math.inf


def fade(context: Context) -> tuple[bool, Fade | None, tuple[float, float]]:
    """Whether it could be tested, any fade, and the times when it may begin and is under way.

    The positives of the last blocks of time are set against those of all the earlier ones, as
    they are and standardised by score: where the scores fell too, no label is missing.
    """
    edges = even_edges(context.times, _BLOCKS)
    block = Key(lambda rows: rows.bin(rows["time"], edges), len(edges) + 1)
    sums = totals(
        context.source, block=block, band=score_bands(context), truth=Key(column("truth"), 2)
    )
    positives, rows = sums["rows"][..., 1], sums["rows"].sum(-1)
    if block.size < _FEWEST_BLOCKS or positives.sum() < _FEWEST_POSITIVES:
        return False, None, _NEVER
    starts = np.arange(math.ceil(block.size / 2), block.size)
    early = np.arange(block.size) < starts[:, None]
    rates = np.nan_to_num(ratio(early @ positives, early @ rows))
    expected = rates @ rows.T  # by start, then block
    counts, sizes = positives.sum(-1), rows.sum(-1)
    seen, due = ~early @ counts, (expected * ~early).sum(-1)
    before, later, earlier = early @ counts, ~early @ sizes, early @ sizes
    evidence = np.minimum(
        likelihood_root(before, earlier, seen, later),
        likelihood_root(before, earlier, seen, np.maximum(due * ratio(earlier, before), seen)),
    )
    weighted = sums["weight"].sum(1)
    by_weight = [ratio(side @ weighted[:, 1], side @ weighted.sum(-1)) for side in (~early, early)]
    significant = (seen <= _MATERIAL * due) & (by_weight[0] <= _MATERIAL * by_weight[1])
    significant &= evidence >= z_for(1 - 2 * _SIGNIFICANCE / len(starts))
    if rising := not significant.any() and context.sample.unlabelled is not None:
        # Where a row is blank until it is settled, and positives settle first, they seem to rise.
        evidence = likelihood_root(seen, later, before, earlier)
        significant = (due <= _MATERIAL * seen) & (
            evidence >= z_for(1 - 2 * _SIGNIFICANCE / len(starts))
        )
        blank = totals(context.sample.unlabelled, block=block)["rows"]
        significant &= later / (later + ~early @ blank) <= _MATERIAL * earlier / (
            earlier + early @ blank
        )
    if not significant.any():
        return True, None, _NEVER
    best = int(np.where(significant, evidence, 0).argmax())
    young = math.ceil(_MARGIN * (block.size - starts[best]))
    kept = min(max(block.size - young, round((1 - _MOST_LEFT_OUT) * block.size), 1), starts[best])
    if not (rising or _beyond_wander(counts, expected[best], kept, starts[best])):
        return True, None, _NEVER
    cutoff = float(edges[kept - 1])
    faded = Fade(
        moment(context, edges[starts[best] - 1]),
        int(seen[best]),
        float(due[best]),
        moment(context, cutoff),
        int(sizes[kept:].sum()),
    )
    return True, faded, (cutoff, float(edges[min(starts[best], len(edges) - 1)]))


def _beyond_wander(counts: Array, expected: Array, kept: int, start: int) -> bool:
    """Whether the last blocks' observed over expected is low beside the earlier blocks' spread."""
    ratios = ratio(counts, expected)
    earlier, last = ratios[:start][np.isfinite(ratios[:start])], np.nan_to_num(ratios[start:])
    if len(earlier) < _FEWEST_FOR_DISPERSION:
        return bool(last[-1] <= _MATERIAL * earlier.min(initial=np.inf))
    if _recurs(counts[:kept], expected[:kept], len(last), last.mean()):
        return False
    # Medians, so that neither a burst of positives nor the fade's own start sets the scale.
    usual = np.median(earlier)
    spread = np.median(np.abs(np.diff(earlier))) / _MEDIAN_DIFFERENCE
    overdispersion = max(spread**2 - usual / expected[:start].mean(), 0)
    noise = np.sqrt(overdispersion) * np.sqrt(1 / len(last) + 1 / len(earlier))
    return bool(
        usual - last.mean() >= max(t_for(0.95, len(earlier) - 1) * noise, _LEAST_FALL * usual)
    )


def _recurs(counts: Array, expected: Array, span: int, level: float) -> bool:
    """Whether earlier blocks fell nearly as low, and not by chance, as weekends may."""
    seen, due = (np.convolve(each, np.ones(min(span, 2)), "valid") for each in (counts, expected))
    dips = (seen * _MATERIAL <= level * due) & (seen < due - _DIP * np.sqrt(due))
    return bool(dips.any())


def older_rows(sample: Sample, cutoff: float) -> Sample:
    """The sample without the rows from this time on."""

    def older(rows: Rows) -> Column:
        return rows["time"] < cutoff

    source = sample.source.where(older)
    rows = int(source.reduce({}).total("rows"))
    return replace(
        sample,
        source=source,
        unlabelled=sample.unlabelled and sample.unlabelled.where(older),
        rows=rows,
        left_out=sample.left_out + sample.rows - rows,
    )
