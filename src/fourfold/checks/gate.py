"""Conditions that a release must meet. Each is judged at the cautious end of its interval."""

import math
import operator
import re
from collections.abc import Sequence

from fourfold.analyses.labels.inversion import is_inverted
from fourfold.checks.check import Needs
from fourfold.checks.result import Requirement
from fourfold.checks.rules import no_better_than_baseline
from fourfold.commands.compare.result import ComparisonResult, Difference
from fourfold.errors import InputError, first_few, nearest
from fourfold.measures.registry import METRICS
from fourfold.measures.spec import MetricSpec
from fourfold.render.wording import number, percent
from fourfold.report.result import ReportResult
from fourfold.spec.grouping import ungrouped
from fourfold.tasks.registry import TASKS

_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_AMOUNT = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(%?)"
_BOUND = re.compile(rf"(\w+)(>=|<=|>|<){_AMOUNT}")
_PAIRED = re.compile(rf"better:(\w+)|not-worse:(\w+)(?::{_AMOUNT})?")


def requirements_of(given: str | Sequence[str] | None, comparing: bool) -> list[str]:
    """The requirements as a list. One that cannot be understood is refused, so call this first."""
    requirements = [given] if isinstance(given, str) else list(given or ())
    for requirement in requirements:
        text = _tidy(requirement)
        bound, paired = _BOUND.fullmatch(text), _PAIRED.fullmatch(text)
        if not (bound or (paired and comparing) or text in ("beats-baseline", "no-warnings")):
            raise InputError(
                f"The requirement {requirement!r} is not understood.",
                fix="write it like 'recall>=0.6' (with the quotes), 'beats-baseline' or "
                "'no-warnings'; "
                "when comparing, also 'better:roc_auc' or 'not-worse:recall:0.01'.",
            )
        name = bound[1] if bound else paired and (paired[1] or paired[2])
        if name and name not in METRICS:
            raise InputError(
                f"There is no metric {name!r}.",
                fix=f"use {first_few(nearest(name, METRICS) or METRICS, 12)}.",
            )
        if bound:
            _check_range(requirement, METRICS[bound[1]], _amount(bound[3], bound[4]))
    return requirements


def _check_range(requirement: str, metric: MetricSpec, limit: float) -> None:
    """A percentage without its sign would make a requirement that no model can fail, or meet."""
    if metric.unit == "share" and abs(limit) > 1:
        raise InputError(
            f"The requirement {requirement!r} is out of range: {metric.name} lies between "
            f"{metric.range[0]:g} and {metric.range[1]:g}.",
            fix="write a share, such as 0.4, or a percentage with its sign, such as 40%.",
        )


def judge(
    result: ReportResult | ComparisonResult, requirements: Sequence[str]
) -> tuple[Requirement, ...]:
    """How each requirement fared. In a comparison, every model after the first must meet each."""
    requirements_of(requirements, isinstance(result, ComparisonResult))
    if isinstance(result, ReportResult):
        return tuple(Requirement(text, *_on_report(result, _tidy(text))) for text in requirements)
    judged = []
    for text in requirements:
        for name in list(result.models)[1:]:
            if paired := _PAIRED.fullmatch(_tidy(text)):
                rows = (
                    row
                    for row in result.differences
                    if (row.model, row.metric) == (name, paired[1] or paired[2])
                )
                met, reason = _on_difference(next(rows, None), paired)
            else:
                met, reason = _on_report(result.models[name], _tidy(text))
            judged.append(Requirement(text, met, f"{name}: {reason}"))
    return tuple(judged)


def _tidy(requirement: str) -> str:
    """A requirement in one spelling, so that the names on the screen work too."""
    text = "".join(str(requirement).lower().split())
    text = re.sub(r"[\d,.]+(?=%?$)", lambda amount: ungrouped(amount[0]), text)
    return (
        text.replace("pr-auc", "average_precision")
        .replace("roc-auc", "roc_auc")
        .replace("r²", "r2")
    )


def _amount(digits: str | None, percentage: str | None) -> float:
    return float(digits or 0) / (100 if percentage else 1)


def _on_report(report: ReportResult, text: str) -> tuple[bool, str]:
    if text == "no-warnings":
        raised = [finding.code for finding in report.findings if finding.severity != "note"]
        return not raised, f"raised: {', '.join(raised)}" if raised else "no warning was raised"
    if text == "beats-baseline":
        if why := TASKS[report.task].presenter.no_baseline:
            return False, why
        if report.labels and report.labels.biased:
            return False, "it cannot be judged while labels are missing by score"
        outcome = no_better_than_baseline.check(report)
        if isinstance(outcome, Needs):
            return False, f"it cannot be judged without {outcome.what}"
        return outcome is None, str(
            outcome or "the cautious end of the interval beats the baseline"
        )
    bound = _BOUND.fullmatch(text)
    assert bound is not None
    name, sign, limit = bound[1], bound[2], _amount(bound[3], bound[4])
    estimate = report.metrics.get(name)
    if estimate is None or estimate.undefined:
        return (
            False,
            f"{name} is undefined: "
            f"{estimate.undefined if estimate else 'this report does not have it'}",
        )
    if not METRICS[name].directed and is_inverted(report, scored=True):
        return False, f"the score runs the wrong way, which {name} does not show"
    if not METRICS[name].has_interval:
        return _COMPARISONS[sign](
            estimate.value, limit
        ), f"{name} is {number(estimate.value, 4)}; it has no interval"
    end = estimate.low if sign.startswith(">") else estimate.high
    if math.isnan(end):
        return (
            False,
            f"{name} is {number(estimate.value, 4)}, but the rows are too few for an interval",
        )
    return _COMPARISONS[sign](end, limit), (
        f"{name} is {number(estimate.value, 4)}; judged at the cautious end of its "
        f"{percent(report.about.level)} interval, {number(end, 4)}"
    )


def _on_difference(row: Difference | None, paired: re.Match[str]) -> tuple[bool, str]:
    name = paired[1] or paired[2]
    if row is None or math.isnan(row.low):
        return False, f"the difference in {name} is undefined"
    gain = -row.high if row.better == "lower" else row.low
    met = row.verdict == "better" if paired[1] else gain >= -_amount(paired[3], paired[4])
    end = row.high if row.better == "lower" else row.low
    return met, (
        f"{name} differs from {row.against}'s by {number(row.value, 4)}; judged at the "
        "cautious end of "
        f"the interval, {number(end, 4)}"
    )
