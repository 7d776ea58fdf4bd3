"""What a check is."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from fourfold.checks.result import Finding, Severity
from fourfold.tasks.registry import TASKS

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult
    from fourfold.commands.compare.result import ComparisonResult
    from fourfold.commands.impact.result import ImpactResult
    from fourfold.report.result import ReportResult

Examined: TypeAlias = "ReportResult | ComparisonResult | AuditResult | ImpactResult"
"""A result that has findings."""
Subject = TypeVar("Subject", bound=Examined)


class _WithBaseline:
    """The tasks whose models have a baseline to beat. Only the task asked about is loaded."""

    def __contains__(self, name: object) -> bool:
        return TASKS[str(name)].presenter.no_baseline is None


ALL_TASKS: Container[str] = TASKS
PREDICTING: Container[str] = _WithBaseline()


@dataclass(frozen=True)
class Needs:
    """The check could not run."""

    what: str


def explained_by(code: str) -> Needs:
    """The outcome of a check whose finding would only repeat the cause of another."""
    return Needs(f"{code} to be put right, since it would explain this too")


@dataclass(frozen=True)
class Remark:
    """The check is raised, but nothing is wrong: its finding is only a note."""

    message: str
    fix: str


Outcome = str | Remark | Needs | None
"""The message if the check is raised, what it needs if it could not run, None if it passed."""


@dataclass(frozen=True)
class Check(Generic[Subject]):
    """One trap: the test for it, what to do about it, and how it bears on the other checks."""

    code: str
    severity: Severity
    check: Callable[[Subject], Outcome]
    fix: str
    ask_for: str
    tasks: Container[str] = PREDICTING
    kinds: tuple[str, ...] = ("report",)
    """The kinds of result that `check` reads."""
    on_claim: "Callable[[AuditResult], Outcome] | None" = None
    """The test for the same trap in an audit. With no rows to look at, a trap that bears on a
    claim is raised unless the claim rules it out."""
    as_tested: bool = False
    """`on_claim` reads a restated claim as it was tested. The strength of the evidence is a matter
    of the rows tested; flattery, of the rows in production."""
    explains: tuple[str, ...] = ()
    """Findings that would only tell the cause of one from `check` again."""
    spares: tuple[str, ...] | None = None
    """If not None, this finding leaves nothing for any check but these to read."""
    voids_passes: Needs | None = None
    """If not None, no check passes beside this finding: each that would have needs this."""

    def finding(self, raised: str | Remark) -> Finding:
        """The finding for an outcome that raises this check."""
        if isinstance(raised, Remark):
            return Finding(self.code, "note", raised.message, raised.fix, self.ask_for)
        return Finding(self.code, self.severity, raised, self.fix, self.ask_for)
