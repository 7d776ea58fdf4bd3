"""Regression metrics read from the sorted sizes of the misses."""

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.measures.spec import NON_NEGATIVE, ErrorQuantile, MetricSpec, metric


@metric(
    ErrorQuantile,
    "Median miss",
    better="lower",
    undefined_when="there are no rows",
    unit="target",
    range=NON_NEGATIVE,
    share=0.5,
)
def median_absolute_error(misses: Ranking) -> Values:
    """Half of the rows miss by less than this."""
    return quantiles(misses, [0.5])[0]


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
