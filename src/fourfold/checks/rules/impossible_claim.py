"""Claimed figures that no data could give."""

from typing import TYPE_CHECKING

from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.audit.result import AuditResult


def check(audit: "AuditResult") -> Outcome:
    return audit.contradiction


RULE = Check(
    "impossible-claim",
    "critical",
    check,
    fix="Rely on none of these figures: they are mistyped, or come from different tests.",
    ask_for="the predictions themselves, or for two classes the four counts",
    tasks=ALL_TASKS,
    kinds=("audit",),
    voids_passes=Needs("figures that agree"),
)
