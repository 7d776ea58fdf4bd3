"""What the checks found, and how each requirement fared."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["note", "warning", "critical"]
Status = Literal["raised", "passed", "not checked"]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    """One sentence, with the user's own numbers."""
    fix: str
    ask_for: str
    """The artefact that would settle the matter."""


@dataclass(frozen=True)
class Requirement:
    """One condition of a release gate, and how it fared."""

    requirement: str
    met: bool
    reason: str
