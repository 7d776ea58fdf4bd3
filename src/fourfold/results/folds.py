"""Results across the folds of a cross-validation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Folds:
    pass
