"""Arms whose sizes contradict the plan, so that assignment or logging has gone wrong."""

from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import percent

if TYPE_CHECKING:  # every rule loads for every report
    from fourfold.commands.impact.result import ImpactResult


_BY_CHANCE = 0.01


def check(impact: "ImpactResult") -> Outcome:
    found = impact.allocation
    if found is None:
        return Needs("the share of rows planned for the control (--planned-share)")
    if found.p_value >= _BY_CHANCE:
        return None
    return (
        f"Arm {found.arm!r} holds {found.count:,} of {found.total:,} {found.unit}s "
        f"({percent(found.count / found.total)}) where {percent(found.planned_share)} was planned, "
        "which is too far off for chance, so the arms may not be alike."
    )


RULE = Check(
    "uneven-arms",
    "critical",
    check,
    fix="Find out how rows were lost or wrongly assigned before acting on the effect.",
    ask_for="the assignment log, with every row that was dropped",
    kinds=("impact",),
)
