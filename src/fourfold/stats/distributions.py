"""Critical values and tail areas. SciPy loads on first use, so `fourfold.metrics` never pays."""

from functools import cache
from statistics import NormalDist

import numpy as np

from fourfold.engine.counts import Values


@cache
def z_for(level: float) -> float:
    """The normal critical value of a two-sided interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def t_for(level: float, dof: Values) -> Values:
    """Student's critical value of a two-sided interval. Degrees of freedom under 1 count as 1."""
    from scipy.special import stdtrit

    dof = np.maximum(dof, 1.0)
    return np.where(np.isinf(dof), z_for(level), -stdtrit(dof, (1 - level) / 2))[()]


def upper_tail(statistic: Values, dof: Values = np.inf) -> Values:
    """The chance that Student's t, or with infinite `dof` a normal, is above the statistic."""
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
