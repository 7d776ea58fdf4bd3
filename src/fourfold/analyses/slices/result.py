"""Results for parts of the data: slices and periods."""

from collections.abc import Mapping

from fourfold.measures.result import Estimate, FourCounts, Label
from fourfold.records import record

FEWEST_SHARED = 10
"""The fewest rows that a shared report may show."""


@record
class Slice:
    """The rows with one value of a column, or in one period.

    Attributes
    ----------
    column, value
        Which rows these are.
    rows, counts, metrics
        Of these rows alone. Only a binary task has counts.
    too_small
        Too few rows to judge.
    reveals_small_group
        A slice of another column, less this one and its fellows, would be a small group.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, by={"shop": ["a"] * 60 + ["b"] * 60})
    >>> [(one.value, one.metrics["recall"].value) for one in report.slices]
    [('a', 0.5), ('b', 0.5)]
    """

    column: str
    value: Label
    rows: int
    counts: FourCounts | None
    metrics: Mapping[str, Estimate]
    too_small: bool
    reveals_small_group: bool = False


@record
class Gap:
    """The widest difference in one rate between two slices of a column.

    Attributes
    ----------
    column, metric
        The column, and the rate.
    highest, lowest
        The values of the two slices.
    difference
        Its interval is widened for having picked the two extremes.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, by={"shop": ["a"] * 60 + ["b"] * 60})
    >>> report.gaps[0].metric, report.gaps[0].difference.value
    ('flag_rate', 0.0)
    """

    column: str
    metric: str
    highest: Label
    lowest: Label
    difference: Estimate


@record
class WeakSlice:
    """A slice that does worse than the other rows, beyond what the search could find by luck."""

    name: str
    rows: int
    metric: str
    value: float
    elsewhere: float
    p_value: float
    """Corrected for every slice and metric that was tried."""
    columns: tuple[str, ...] = ()
    """The one or two that it is cut by."""
    label: Label | None = None
    """Its value, where it is cut by one column."""


@record
class SliceSearch:
    columns: tuple[str, ...]
    tried: int
    weak: tuple[WeakSlice, ...]
