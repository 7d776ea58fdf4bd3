"""Regression metrics read from the sorted sizes of the misses."""

from collections.abc import Callable

from fourfold.engine.counts import Values
from fourfold.measures.spec import NON_NEGATIVE, ErrorQuantile, MetricSpec, metric


@metric(
    ErrorQuantile,
    "Median miss",
    better="lower",
    undefined_when="there are no rows",
    unit="target",
    range=NON_NEGATIVE,
)
def median_absolute_error(quantile: Callable[[float], Values]) -> Values:
    """Half of the rows miss by less than this."""
    return quantile(0.5)


@metric(
    MetricSpec,
    "Largest miss",
    better="lower",
    undefined_when="there are no rows",
    unit="target",
    range=NON_NEGATIVE,
    has_interval=False,
)
def max_error(largest: Values) -> Values:
    """The largest of some groups' largest misses."""
    return largest.max(axis=0)
