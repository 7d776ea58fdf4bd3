"""Claimed figures that no data could give."""

from typing import TYPE_CHECKING

from fourfold.findings.rule import ALL_TASKS, Outcome, Rule

if TYPE_CHECKING:  # every rule loads for every report
    from fourfold.results.audit import AuditResult


def check(audit: "AuditResult") -> Outcome:
    return audit.contradiction


RULE = Rule(
    "impossible-claim",
    "critical",
    check,
    fix="Rely on none of these figures: they are mistyped, or come from different tests.",
    ask_for="the predictions themselves, or for two classes the four counts",
    tasks=ALL_TASKS,
    kinds=("audit",),
)
