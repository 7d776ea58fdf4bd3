"""Results across the folds of a cross-validation."""

from collections.abc import Mapping
from dataclasses import field
from math import nan

from fourfold.measures.result import Estimate, FourCounts, Label
from fourfold.records import record


@record
class Fold:
    """One fold of a cross-validation.

    Attributes
    ----------
    label
        The fold's name or number.
    rows, metrics, counts
        Of the rows held out. Only a binary task has counts.
    training_rows, training
        How many rows were trained on, and each metric on them; empty for saved predictions.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, fold=[1] * 60 + [2] * 60)
    >>> fold = report.folds.folds[0]
    >>> fold.label, fold.rows, fold.metrics["roc_auc"].value
    (1, 60, 0.75)
    """

    label: Label
    rows: int
    metrics: Mapping[str, Estimate]
    counts: FourCounts | None = None
    training_rows: int | None = None
    training: Mapping[str, float] = field(default_factory=dict)


@record
class AcrossFolds:
    """One metric, over the folds where it is defined."""

    mean: Estimate
    """With the corrected interval, and the mean of the same folds' baselines."""
    spread: float
    """The standard deviation between folds."""
    folds: int
    training: float = nan
    """The mean on the rows trained on."""
    gap: float = nan
    """training - mean."""


@record
class Stability:
    """Whether the folds differ by more than the luck of which rows they hold."""

    metric: str
    spread: float
    noise: float
    """The spread that sampling alone would give."""
    p_value: float


@record
class Folds:
    """The results of a cross-validation, by fold and across the folds.

    Attributes
    ----------
    headline
        The metric that the folds are shown and tested by.
    folds
        Each fold.
    metrics
        Each metric's mean and spread. A fold's cost is first restated for all of `rows`.
    overlap
        Rows held out over rows trained on, as the Nadeau-Bengio correction needs it.
    rows, repeats
        The rows ever held out, and how often each was.
    stability
        Whether the folds differ by more than luck; None where too few can be measured.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> report = ff.evaluate(truth=truth, score=score, fold=[1] * 60 + [2] * 60)
    >>> report.folds.metrics["roc_auc"].mean.value
    0.75
    """

    headline: str
    folds: tuple[Fold, ...]
    metrics: Mapping[str, AcrossFolds]
    overlap: float
    rows: int
    repeats: int = 1
    stability: Stability | None = None
