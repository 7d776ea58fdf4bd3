"""Whether the probabilities mean what they say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    pass
