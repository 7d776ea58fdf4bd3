"""Regression metrics read from the sorted sizes of the misses."""

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.measures.spec import metric


@metric("Median miss", better="lower", undefined_when="there are no rows", unit="target")
def median_absolute_error(misses: Ranking) -> Values:
    """Half of the rows miss by less than this."""
    return quantiles(misses, [0.5])[0]


@metric("Largest miss", better="lower", undefined_when="there are no rows", unit="target")
def max_error(largest: Values) -> Values:
    """The largest of some groups' largest misses."""
    return largest.max(axis=0)
