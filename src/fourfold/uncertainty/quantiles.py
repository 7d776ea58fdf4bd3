"""Critical values and tail areas, without loading SciPy for the everyday cases."""

from statistics import NormalDist

import numpy as np

from fourfold.tally.counts import Values

# Below this the series for Student's t is off by more than a part in ten thousand.
_FEWEST_FOR_SERIES = 6


def z_for(level: float) -> float:
    """The normal critical value of a two-sided interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def t_for(level: float, freedom: Values) -> Values:
    """Student's critical value, by the Cornish-Fisher series (Abramowitz and Stegun 26.7.5)."""
    z, freedom = z_for(level), np.asarray(freedom, dtype=float)
    if (freedom < _FEWEST_FOR_SERIES * max(1, z / 2) ** 3).any():
        from scipy.special import stdtrit

        return -stdtrit(np.maximum(freedom, 1), (1 - level) / 2)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, start=1))


def upper_tail(statistic: Values, freedom: Values = np.inf) -> Values:
    """The chance that Student's t, or with infinite freedom a normal, is above the statistic."""
    from scipy.special import stdtr

    return stdtr(np.clip(freedom, 1, 1e15), -np.asarray(statistic, dtype=float))


def holm(p_values: Values) -> Values:
    """Holm's correction for having run all of these tests. NaN is no test, and stays NaN."""
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(np.minimum(p_values[order] * remaining, 1))
    return adjusted
