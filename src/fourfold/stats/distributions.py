"""Critical values and tail areas, without loading SciPy for the everyday cases."""

from functools import cache
from statistics import NormalDist

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.rows import Array


def z_for(level: float) -> float:
    """The normal critical value of a two-sided interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def t_for(level: float, dof: Values) -> Values:
    """Student's critical value, for any freedom from 1 up, to about a part in 100,000."""
    inverse = 1 / np.maximum(dof, 1.0)
    return z_for(level) * np.exp(inverse * np.polyval(_t_curve(level), inverse))


@cache
def _t_curve(level: float) -> Array:
    """Freedom times log(t / z) is smooth in 1 / freedom, so a few exact points fix a polynomial."""
    inverse = np.sin(np.linspace(0.1, np.pi / 2, 12))[:, None] ** 2
    # With t = sinh(u), even the heaviest tail dies away within a short, even grid.
    step = 0.005
    middles = np.arange(step / 2, 30, step)
    density = np.cosh(middles) * (1 + np.sinh(middles) ** 2 * inverse) ** (-0.5 - 0.5 / inverse)
    tails = np.cumsum(density[:, ::-1], axis=1) + np.finfo(float).tiny
    edges = middles[::-1] - step / 2
    found = [np.interp(np.log(1 - level), np.log(tail / tail[-1]), edges) for tail in tails]
    excess = np.log(np.sinh(found) / z_for(level))
    return np.polyfit(inverse[:, 0], excess / inverse[:, 0], 9, w=inverse[:, 0])


def upper_tail(statistic: Values, dof: Values = np.inf) -> Values:
    """The chance that Student's t, or with infinite freedom a normal, is above the statistic."""
    from scipy.special import stdtr

    return stdtr(np.clip(dof, 1, 1e15), -np.asarray(statistic, dtype=float))


def holm(p_values: Values) -> Values:
    """Holm's correction for having run all of these tests. NaN is no test, and stays NaN."""
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(np.minimum(p_values[order] * remaining, 1))
    return adjusted
