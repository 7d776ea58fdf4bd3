"""What a check is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fourfold.results.findings import Finding, Severity
from fourfold.results.report import Task

ALL_TASKS: tuple[Task, ...] = ("binary", "multiclass", "regression", "graded")
PREDICTING: tuple[Task, ...] = ("binary", "multiclass", "regression")


@dataclass(frozen=True)
class Needs:
    """The check could not run."""

    what: str


Outcome = str | Needs | None
"""The message if the check is raised, what it needs if it could not run, None if it passed."""


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    check: Callable[[Any], Outcome]
    fix: str
    ask_for: str
    tasks: tuple[Task, ...] = PREDICTING
    kind: str = "report"
    """The kind of result that `check` reads."""
    explains: tuple[str, ...] = ()
    """Findings that would only tell this one's cause again."""

    def finding(self, message: str) -> Finding:
        return Finding(self.code, self.severity, message, self.fix, self.ask_for)
