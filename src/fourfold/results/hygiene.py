"""Evidence on whether the rows were a fair test. None means that it could not be looked at."""

from dataclasses import dataclass

from fourfold.results.estimate import Estimate


@dataclass(frozen=True)
class Repeats:
    """Ids or clusters that occur where they should not."""

    column: str
    count: int
    rows: int
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Giveaway:
    """A column that alone nearly reproduces the truth."""

    column: str
    explained: float
    """The share of the truth's variance that it explains."""


@dataclass(frozen=True)
class Hygiene:
    repeated_ids: Repeats | None = None
    training_rows: int | None = None
    on_both_sides: tuple[Repeats, ...] = ()
    """For the ids and the clusters, where given: those in both training and test rows."""
    before_training: int | None = None
    """Test rows dated before the last training row."""
    training: Estimate | None = None
    """The metric named next, on the training rows."""
    training_metric: str | None = None
    giveaways: tuple[Giveaway, ...] | None = None
