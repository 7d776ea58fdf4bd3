"""Which data plays which role."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Outputs:
    """What one model put out. Each is a column's name or the values themselves."""

    name: str | None = None
    score: Any = None
    prediction: Any = None
    grade: Any = None
    confidence: Any = None
    part: int | None = None
    """Of several files side by side, the one that holds this model."""


@dataclass(frozen=True, eq=False)
class Roles:
    models: tuple[Outputs, ...]
    truth: Any = None
    weight: Any = None
    by: Any = None
    cluster: Any = None
    time: Any = None
    id: Any = None
    split: Any = None
    fold: Any = None
