"""Results for parts of the data: slices and periods."""

from collections.abc import Mapping

from fourfold.measures.result import Estimate, FourCounts, Label
from fourfold.records import record

FEWEST_SHARED = 10
"""The fewest rows that a shared report may show."""


@record
class Slice:
    column: str
    value: Label
    rows: int
    counts: FourCounts | None
    metrics: Mapping[str, Estimate]
    too_small: bool
    """Too few rows to judge."""
    reveals_small_group: bool = False
    """A slice of another column, less this one and its fellows, would be a small group."""


@record
class Gap:
    """The widest difference in one rate between two slices of a column."""

    column: str
    metric: str
    highest: Label
    lowest: Label
    difference: Estimate
    """Its interval is widened for having picked the two extremes."""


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
