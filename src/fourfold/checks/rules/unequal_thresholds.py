"""One threshold that flags very different numbers of rows for different models."""

import math

from fourfold.checks.check import Check, Needs, Outcome
from fourfold.commands.compare.result import ComparisonResult
from fourfold.render import wording

_VERY_DIFFERENT = 1.5
_BEYOND_NOISE = 3


def check(comparison: ComparisonResult) -> Outcome:
    rates = sorted(
        (report.counts.flagged / report.counts.total, name)
        for name, report in comparison.models.items()
        if report.counts
    )
    if len(rates) < 2:
        return Needs("a threshold (--threshold)")
    (few, sparing), *_, (many, eager) = rates
    if many < _VERY_DIFFERENT * few or many - few <= _BEYOND_NOISE * math.sqrt(
        (many + few) / comparison.rows
    ):
        return None
    return (
        f"At the same cut, {eager} flags {wording.percent(many)} of rows and {sparing} "
        f"{wording.percent(few)}, so "
        "their precision and recall differ by where they cut, not only by how good they are."
    )


RULE = Check(
    "unequal-thresholds",
    "warning",
    check,
    fix="Compare by cost, by PR-AUC, or at the same number of reviews (--capacity).",
    ask_for="both models' catches at the same number of reviews",
    tasks=("binary",),
    kinds=("comparison",),
)
