"""The parts of a report that regression fills in."""

from collections.abc import Mapping
from typing import Literal

from fourfold.measures.result import Estimate, Label
from fourfold.records import record


@record
class WorstRow:
    """One of a regression's largest errors.

    Attributes
    ----------
    id
        The row's id, or else `row`.
    row
        The data row, counting from 1; None where a query gives its rows in no steady order.
    truth, prediction
        As given.
    error
        The residual, truth - prediction: the opposite sign to bias.
    share
        Of the squared error of all rows.

    Examples
    --------
    >>> import fourfold as ff
    >>> report = ff.evaluate(truth=[1.5, 2.5, 9.5], prediction=[1.5, 2.0, 3.5])
    >>> report.worst_rows[0].row, report.worst_rows[0].error
    (3, 6.0)
    """

    id: Label | None
    row: int | None
    truth: float
    prediction: float
    error: float
    share: float


@record
class WithoutWorst:
    """The metrics with the worst few rows left out."""

    rows: int
    share: float
    """Their share of the squared error."""
    metrics: Mapping[str, float]
    day: str | None = None
    """The one day on which nearly all of them fall."""


@record
class NaiveBaseline:
    """A way to predict that needs no model, measured on the same rows as the model."""

    name: str
    """`mean`, `median` or `previous`."""
    metric: str
    rows: int
    value: float
    model: float
    difference: Estimate
    """model - value, so below zero the model wins."""


@record
class SizeBand:
    """The errors among rows whose prediction, or else truth, lies in one range."""

    band: str
    rows: int
    mae: Estimate
    bias: Estimate
    """The mean of prediction - truth."""


@record
class Density:
    """Rows counted on a grid: a scatter plot that holds no row."""

    truth: tuple[float, ...]
    prediction: tuple[float, ...]
    rows: tuple[int, ...]
    step: float
    """The side of a square; `truth` and `prediction` are the squares' centres."""


@record
class Histogram:
    edges: tuple[float, ...]
    counts: tuple[float, ...]


@record
class RegressionDetail:
    mean: float
    median: float
    mae_share_of_mean: float
    tolerance: str | None
    rivals: tuple[NaiveBaseline, ...]
    without_worst: tuple[WithoutWorst, ...]
    by_size: tuple[SizeBand, ...]
    density: Density
    residuals: Histogram
    """Of truth - prediction."""
    bands_by: Literal["prediction", "truth"] = "truth"
    """What `by_size` was cut by. A summary keeps its rows by their truth."""
