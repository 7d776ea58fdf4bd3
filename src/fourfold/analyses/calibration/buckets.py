"""Claimed against observed: the bucket table, ECE, and the search for a range that is wrong."""

import math

import numpy as np
from scipy.special import rel_entr

from fourfold.analyses.calibration.ranges import BUCKETS, Bins
from fourfold.analyses.calibration.result import Bucket, Mismatch
from fourfold.engine.grid import STEPS_PER_UNIT
from fourfold.engine.rows import Array
from fourfold.measures.catalog.calibration import ece
from fourfold.measures.catalog.counts import precision
from fourfold.measures.estimates import estimates
from fourfold.measures.result import Estimate
from fourfold.stats.proportions import WILSON, wilson

# A range is materially wrong when its odds are off by this factor, and its positives are off by
# both this share of the smaller class and this many rows.
_MATERIAL_ODDS = 1.25
_MATERIAL_SHARE = 0.02
_MATERIAL_ROWS = 3
# Dependence is measured at about the level that the corrected test works at.
_SEARCH_LEVEL = 0.999


def bucket_members(bins: Bins) -> tuple[Array, Array]:
    """The buckets that hold rows, and the bins in each."""
    bucket = bins.bucket_of(bins.ranges.low)
    used = np.unique(bucket)
    return used, used[:, None] == bucket


def bucket_table(bins: Bins) -> tuple[Bucket, ...]:
    context, (used, members) = bins.context, bucket_members(bins)
    buckets = bins.ranges.merged(members)
    observed, rows = buckets.observed, buckets.sums["rows"]
    effective = buckets.effective(observed) / bins.share_design_effect(members, context.level)
    bounds = wilson(observed, effective, context.level)
    shares = estimates(precision, observed, bounds, context.method(WILSON))
    return tuple(
        Bucket(
            number / BUCKETS,
            (number + 1) / BUCKETS,
            int(rows[:, place].sum()),
            int(rows[1, place]),
            float(buckets.claimed[place]),
            shares[place],
        )
        for place, number in enumerate(used.tolist())
    )


def ece_estimate(bins: Bins) -> Estimate:
    """Its baseline is what true probabilities would score on as many rows, by luck alone."""
    members = bucket_members(bins)[1]
    buckets = bins.ranges.merged(members)
    weight, claimed = buckets.weight, buckets.claimed
    value = ece(
        {"positives": buckets.sums["weight"][1], "claimed": buckets.claims, "weight": weight}
    )
    # At this level the critical value is 1, so dependence counts with no margin for doubt.
    effective = buckets.effective(claimed) / bins.share_design_effect(members, math.erf(0.5**0.5))
    noise = np.array(list(map(_mean_gap, np.maximum(effective, 1), claimed)))
    return Estimate(
        float(value),
        baseline=float(noise @ weight / weight.sum()),
        method="no interval: the baseline is what noise alone would give",
        error_bound=None if bins.context.ranking.exact else 0.25 / STEPS_PER_UNIT,
    )


def _mean_gap(rows: float, chance: float) -> float:
    """How far a binomial share lies from its chance, on average (de Moivre)."""
    above = math.floor(rows * chance) + 1
    if not 0 < chance < 1 or above >= rows + 1:
        return 0.0
    ways = math.lgamma(rows) - math.lgamma(above) - math.lgamma(rows - above + 1)
    return 2 * math.exp(ways + above * math.log(chance) + (rows - above + 1) * math.log1p(-chance))


def worst_range(bins: Bins) -> Mismatch | None:
    """Of the ranges that are materially wrong, the one that chance explains least."""
    members = _candidates(bins)
    ranges = bins.ranges.merged(members)
    claimed, observed = ranges.claimed, ranges.observed
    deff = bins.share_design_effect(members, _SEARCH_LEVEL)
    # Rows that move together in the whole may by luck not show it in a part.
    deff = np.maximum(deff, np.sqrt(deff[members.all(1)]))
    effective, gap = ranges.effective(claimed) / deff, np.abs(observed - claimed)
    odds = observed * (1 - claimed), claimed * (1 - observed)
    smaller = bins.ranges.sums["weight"].sum(1).min()
    material = (
        (np.maximum(*odds) >= _MATERIAL_ODDS * np.minimum(*odds))
        & (gap * ranges.weight >= _MATERIAL_SHARE * smaller)
        & (gap * effective >= _MATERIAL_ROWS)
    )
    if not material.any():
        return None
    # Counts are whole, so half a row is given back; without that, small ones look too surprising.
    nearer = observed + np.sign(claimed - observed) * np.minimum(0.5 / effective, gap)
    log_ratio = np.where(material, effective * _divergence(nearer, claimed), -1)
    worst = int(log_ratio.argmax())
    return Mismatch(
        float(ranges.low[worst]),
        float(ranges.high[worst]),
        int(ranges.sums["rows"][:, worst].sum()),
        float(claimed[worst]),
        float(observed[worst]),
        min(len(members) * math.erfc(math.sqrt(log_ratio[worst])), 1.0),
    )


def _candidates(bins: Bins) -> Array:
    """All scores below an edge, all from an edge up, and each run of one to three buckets."""
    places, bucket = np.arange(len(bins.ranges.low)), bins.bucket_of(bins.ranges.low)
    firsts = np.arange(BUCKETS)[:, None]
    runs = [(bucket >= firsts) & (bucket < firsts + length) for length in (1, 2, 3)]
    members = np.vstack([places <= places[:, None], places >= places[:, None], *runs])
    return np.unique(members[members.any(1)], axis=0)


def _divergence(observed: Array, claimed: Array) -> Array:
    """The Kullback-Leibler divergence: each row's gain in log-likelihood over the claimed share."""
    gain: Array = np.maximum(rel_entr(observed, claimed) + rel_entr(1 - observed, 1 - claimed), 0)
    return gain
