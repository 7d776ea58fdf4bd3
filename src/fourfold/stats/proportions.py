"""Intervals and tests for proportions, and for averages of them."""

from functools import cache

import numpy as np

from fourfold.engine.counts import Values
from fourfold.stats.arithmetic import ratio
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Bounds

WILSON = "Wilson, corrected near 0 and 1"


def wilson(share: Values, rows: Values, level: float) -> Bounds:
    """Wilson's interval, with Poisson bounds for a count of 1 to 3 (Brown, Cai, DasGupta 2001).

    Without those its cover dips to 86% near 0 and 1. `rows` may be an effective, fractional count.
    """
    return _lower(share, rows, level), 1 - _lower(1 - share, rows, level)


def _lower(share: Values, rows: Values, level: float) -> Values:
    squared, count = z_for(level) ** 2, share * rows
    with np.errstate(invalid="ignore"):
        root = np.sqrt(squared * (count * (1 - share) + squared / 4))
    low = ratio(count + squared / 2 - root, rows + squared)
    poisson = ratio(np.interp(count, range(4), _poisson_bounds(level)), rows)
    few = count <= 3 + 1e-9
    return np.clip(np.where(few, np.minimum(low, poisson), low), 0, 1)


@cache
def _poisson_bounds(level: float) -> list[float]:
    """For counts of 0 to 3, the mean below which so many events are rarer than 1 - level."""
    from scipy.special import gammaincinv

    return [0.0, *gammaincinv([1, 2, 3], 1 - level).tolist()]


def combine(
    values: Values, bounds: Bounds, weights: Values, deff: Values = 1.0, least: Values = 0.0
) -> Bounds:
    """The interval of a weighted sum along the last axis, by Zou and Donner's MOVER.

    The parts' half-widths are squared and added. `deff` is the sum's variance over what it would
    be if the parts were independent. No half-width is under `least`, as the parts' are lopsided
    while a sum of many is not. A part with no weight may be NaN.
    """

    def total(terms: Values) -> Values:
        return np.where(weights != 0, terms, 0.0).sum(-1)

    half_widths = [weights * (end - values) for end in bounds]
    down, up = np.minimum(*half_widths), np.maximum(*half_widths)
    centre = total(weights * values)
    down, up = (
        np.maximum(np.sqrt(deff * total(half_width**2)), np.nan_to_num(least))
        for half_width in (down, up)
    )
    return centre - down, centre + up


def likelihood_root(
    events: Values, trials: Values, other_events: Values, other_trials: Values
) -> Values:
    """The signed root of the G statistic, positive where the first proportion is the higher.

    It stays near normal far out in the tail, where a z test does not. It is 0 without trials.
    """
    from scipy.special import rel_entr

    pooled = ratio(events + other_events, trials + other_trials)
    deviance = 2 * sum(
        rel_entr(np.maximum(seen, 0), expected)
        for hits, total in [(events, trials), (other_events, other_trials)]
        for seen, expected in [(hits, total * pooled), (total - hits, total * (1 - pooled))]
    )
    sign = np.sign(events * other_trials - other_events * trials)
    return np.nan_to_num(sign * np.sqrt(np.maximum(deviance, 0)))
