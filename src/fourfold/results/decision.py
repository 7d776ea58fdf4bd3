"""What to do with the model, in money."""

from dataclasses import dataclass

from fourfold.results.classification import FourCounts


@dataclass(frozen=True)
class Hindsight:
    """The threshold that was cheapest on these very rows. New rows will cost more."""

    threshold: float | None
    """None where flagging nothing was cheapest."""
    short_threshold: float | None
    """A short decimal that flags the same rows."""
    cost: float
    counts: FourCounts


@dataclass(frozen=True)
class Decision:
    flag_nothing: float
    flag_everyone: float
    hindsight: Hindsight
