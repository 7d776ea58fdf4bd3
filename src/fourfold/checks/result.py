"""What the checks found, and how each requirement fared."""

from typing import Literal

from fourfold.records import record

Severity = Literal["note", "warning", "critical"]
Status = Literal["raised", "passed", "not checked"]


@record
class Finding:
    """A trap that one check found, and what to do about it."""

    code: str
    severity: Severity
    message: str
    """One sentence, with the user's own numbers."""
    fix: str
    ask_for: str
    """The artefact that would settle the matter."""


@record
class Requirement:
    """One condition of a release gate, and how it fared."""

    requirement: str
    met: bool
    reason: str
