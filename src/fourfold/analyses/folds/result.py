"""Results across the folds of a cross-validation."""

from collections.abc import Mapping
from dataclasses import field
from math import nan

from fourfold.measures.result import Estimate, FourCounts, Label
from fourfold.records import record


@record
class Fold:
    label: Label
    rows: int
    metrics: Mapping[str, Estimate]
    """On the rows held out."""
    counts: FourCounts | None = None
    training_rows: int | None = None
    training: Mapping[str, float] = field(default_factory=dict)
    """Each metric on the rows trained on; empty for saved predictions."""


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
    headline: str
    folds: tuple[Fold, ...]
    metrics: Mapping[str, AcrossFolds]
    overlap: float
    """Rows held out over rows trained on, as the Nadeau-Bengio correction needs it."""
    rows: int
    """The rows ever held out. In `metrics`, each fold's cost is restated for this many."""
    repeats: int = 1
    stability: Stability | None = None
    """None where too few folds can be measured."""
