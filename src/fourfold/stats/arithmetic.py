"""Ratios that are undefined, not infinite, where there is nothing to divide by."""

from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Values


@dataclass(frozen=True, eq=False)
class Share:
    """A part of a whole. The two are kept apart because the interval depends on both."""

    part: Values
    whole: Values

    @property
    def value(self) -> Values:
        return ratio(self.part, self.whole)


def ratio(numerator: Values, denominator: Values) -> Values:
    """NaN where the denominator is zero."""
    if isinstance(numerator, float) and isinstance(denominator, float):  # several times as fast
        return np.float64(float(numerator) / float(denominator) if denominator else np.nan)
    with np.errstate(all="ignore"):
        quotient, zero = np.divide(numerator, denominator), np.equal(denominator, 0)
    return np.where(zero, np.nan, quotient)[()] if np.count_nonzero(zero) else quotient
