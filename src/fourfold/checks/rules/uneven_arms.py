"""Sample ratio mismatch: arms whose sizes contradict the plan, so assignment or logging failed."""

from typing import TYPE_CHECKING

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.render.wording import percent

if TYPE_CHECKING:  # every check loads for every report
    from fourfold.commands.impact.result import ImpactResult


_SIGNIFICANCE = 0.01


def check(impact: "ImpactResult") -> Outcome:
    allocation = impact.allocation
    if allocation is None:
        return Needs("the share of rows planned for the control (--planned-share)")
    if allocation.p_value >= _SIGNIFICANCE:
        return None
    return (
        f"Arm {allocation.arm!r} holds {allocation.count:,} of {allocation.total:,} "
        f"{allocation.unit}s ({percent(allocation.count / allocation.total)}) where "
        f"{percent(allocation.planned_share)} was planned, which is too far off for chance, so the "
        "arms may not be alike."
    )


RULE = Check(
    "uneven-arms",
    "critical",
    check,
    fix="Find out how rows were lost or wrongly assigned before acting on the effect.",
    ask_for="the assignment log, with every row that was dropped",
    kinds=("impact",),
)
