"""What a check is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fourfold.checks.result import Finding, Severity
from fourfold.tasks.registry import TaskName

ALL_TASKS: tuple[TaskName, ...] = ("binary", "multiclass", "regression", "graded")
PREDICTING: tuple[TaskName, ...] = ("binary", "multiclass", "regression")


@dataclass(frozen=True)
class Needs:
    """The check could not run."""

    what: str


@dataclass(frozen=True)
class Remark:
    """The check is raised, but nothing is wrong: its finding is only a note."""

    message: str
    fix: str


Outcome = str | Remark | Needs | None
"""The message if the check is raised, what it needs if it could not run, None if it passed."""


@dataclass(frozen=True)
class Check:
    code: str
    severity: Severity
    check: Callable[[Any], Outcome]
    fix: str
    ask_for: str
    tasks: tuple[TaskName, ...] = PREDICTING
    kinds: tuple[str, ...] = ("report",)
    """The kinds of result that `check` reads."""
    explains: tuple[str, ...] = ()
    """Findings that would only tell this one's cause again."""
    spares: tuple[str, ...] | None = None
    """If not None, this finding leaves nothing for any check but these to read."""

    def finding(self, raised: str | Remark) -> Finding:
        if isinstance(raised, Remark):
            return Finding(self.code, "note", raised.message, raised.fix, self.ask_for)
        return Finding(self.code, self.severity, raised, self.fix, self.ask_for)
