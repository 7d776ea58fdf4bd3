"""What preparing found: how a score was derived, and whether the rows were a fair test."""

from typing import Literal

from fourfold.measures.result import Estimate
from fourfold.records import record


@record
class Derivation:
    """How a binary score was computed from two columns.

    New rows must go through the same, before a threshold or a recalibration applies.
    """

    method: Literal["confidence", "logits"]
    columns: tuple[str, str]
    """`confidence`: the predicted label's and its probability's. `logits`: the negative class's
    and the positive class's."""


@record
class Repeats:
    """Ids or clusters that occur where they should not."""

    column: str
    count: int
    rows: int
    examples: tuple[str, ...] = ()


@record
class LeakingColumn:
    """A column that alone nearly reproduces the truth."""

    column: str
    explained: float
    """The share of the truth's variance that it explains."""


@record
class SplitChecks:
    """The evidence on leakage and overfitting: repeats, the split, and leaking columns."""

    repeated_ids: Repeats | None = None
    training_rows: int | None = None
    on_both_sides: tuple[Repeats, ...] = ()
    """For the ids and the clusters, where given: those in both training and test rows."""
    before_training: int | None = None
    """Test rows dated before the last training row."""
    training: Estimate | None = None
    """The metric named next, on the training rows."""
    training_metric: str | None = None
    giveaways: tuple[LeakingColumn, ...] | None = None
