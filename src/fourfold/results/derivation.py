"""How a binary score was computed, where no column held it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Derivation:
    """What new rows must go through too, before a threshold or a recalibration applies."""

    method: Literal["confidence", "logits"]
    columns: tuple[str, str]
    """`confidence`: the predicted label's and its probability's. `logits`: the negative class's
    and the positive class's."""
