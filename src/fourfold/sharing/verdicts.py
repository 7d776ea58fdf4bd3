"""Findings and requirements keep their verdicts, and are worded again from the shared form."""

from dataclasses import replace
from typing import TypeVar

from fourfold.checks.check import Remark
from fourfold.checks.gate import judge
from fourfold.checks.result import Finding
from fourfold.checks.run import all_rules
from fourfold.commands.compare.result import ComparisonResult
from fourfold.render.wording import percent
from fourfold.report.result import ReportResult
from fourfold.sharing.limits import FEWEST_ROWS, significant

Result = TypeVar("Result", ReportResult, ComparisonResult)

# These quote figures of all the rows, which the shared form cannot work out again.
_AS_THEY_ARE = ("constant-score", "roc-flatters")
_WITHOUT_FIGURES = {
    "costly-threshold": "The threshold in use costs clearly more than the recommended rule.",
    "drift": "The results changed over time by more than chance explains.",
    "miscalibrated": "Some scores are wrong by more than chance explains, so they are not true "
    "probabilities.",
    "outlier-dominates": "A few rows make much of the squared error, and so of RMSE.",
    "unstable-folds": "The folds differ by more than chance explains.",
    "weak-slice": "The model does clearly worse on a part of the data that cannot be named here.",
}
_UNQUOTED = "The figures behind this are only in the full report."


def with_verdicts(shared: Result, full: Result) -> Result:
    findings = tuple(replace(one, message=_message(one, shared, full)) for one in full.findings)
    shared = replace(shared, findings=findings)
    again = judge(shared, list(dict.fromkeys(one.requirement for one in full.requirements)))
    requirements = tuple(
        one if one in again else replace(one, reason="judged on the full report")
        for one in full.requirements
    )
    return replace(shared, requirements=requirements)


def _message(finding: Finding, shared: Result, full: Result) -> str:
    if finding.code in _AS_THEY_ARE:
        return finding.message
    rule = all_rules().get(finding.code)
    said = rule and rule.check(shared)
    if finding.code == "miscalibrated" and isinstance(full, ReportResult):
        said = _mismatch(full)
    if isinstance(said, str | Remark):
        return said if isinstance(said, str) else said.message
    return _WITHOUT_FIGURES.get(finding.code, f"{finding.code} was raised. {_UNQUOTED}")


def _mismatch(report: ReportResult) -> str | None:
    """Rounded, and with no count of rows, so that it cannot be taken from the tables."""
    wrong = report.calibration and report.calibration.mismatch
    if not wrong or wrong.rows < FEWEST_ROWS:
        return None
    claimed, observed = (
        percent(significant(one, 2) if one < 0.5 else 1 - significant(1 - one, 2))
        for one in (wrong.claimed, wrong.observed)
    )
    where = "All the rows" if wrong.rows == report.rows else "Rows in one range of scores"
    return (
        f"{where} claim a chance of about {claimed}, but about {observed} were positive, so the "
        "scores are not true probabilities."
    )
