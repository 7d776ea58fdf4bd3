"""Findings, checks and requirements, for any kind of result."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

from fourfold.checks.result import Finding, Requirement
from fourfold.render.blocks import Block, Callout, Section, Table, Tone

_TONES: dict[str, Tone] = {"critical": "critical", "warning": "warning", "note": "plain"}
_LABELS = {"critical": "Stop", "warning": "Beware", "note": "Note"}


class Checked(Protocol):
    """A result on which checks were run."""

    @property
    def findings(self) -> Sequence[Finding]: ...
    @property
    def checks(self) -> Mapping[str, str]: ...
    @property
    def not_checked(self) -> Mapping[str, str]: ...


def warning(finding: Finding, whose: str = "", deferred: bool = False) -> Callout:
    """A finding in one line, for the first screen."""
    label, tone = _LABELS[finding.severity], _TONES[finding.severity]
    return Callout(label, whose + finding.message, tone, deferred=deferred)


def warnings(findings: Sequence[Finding], whose: str = "") -> list[Block]:
    return [warning(finding, whose) for finding in findings]


def requirement_callouts(requirements: Sequence[Requirement]) -> list[Block]:
    return [
        Callout(
            "Met" if one.met else "NOT MET",
            f"{one.requirement}: {one.reason.rstrip('.')}.",
            "good" if one.met else "critical",
        )
        for one in requirements
    ]


def check_sections(result: Checked, whose: str = "") -> list[Section]:
    """What to do about each finding, and the state of every check."""
    rows = [(one.code, f"{one.fix} Ask for {one.ask_for}.") for one in result.findings]
    sections = (
        [
            Section(
                "findings", f"What to do about the findings{whose}", [Table(("", ""), rows, (0, 1))]
            )
        ]
        if rows
        else []
    )
    by_status: dict[str, list[str]] = defaultdict(list)
    for code, status in result.checks.items():
        by_status[status].append(code)
    states = [
        (status, ", ".join(by_status[status]))
        for status in ("raised", "passed")
        if by_status[status]
    ]
    by_need: dict[str, list[str]] = defaultdict(list)
    for code, needs in result.not_checked.items():
        by_need[needs].append(code)
    states += [
        ("not checked", f"{', '.join(codes)}: need{'s' * (len(codes) == 1)} {needs}")
        for needs, codes in by_need.items()
    ]
    if states:
        sections.append(
            Section("checks", f"Checks{whose}", [Table(("", ""), states, (0, 1))], place="folded")
        )
    return sections
