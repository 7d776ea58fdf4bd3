"""Run the checks that find what makes a weak model look brilliant. They read results only."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, cast

from fourfold.checks import rules
from fourfold.checks.check import Check, Examined, Needs, Outcome, Remark, Subject, explained_by
from fourfold.checks.result import Status

if TYPE_CHECKING:
    from fourfold.commands.audit.result import AuditResult

_WORST_FIRST = ("critical", "warning", "note")


@cache
def all_rules() -> dict[str, Check[Examined]]:
    """Every check by its code, the worst first. Each reads only the `kinds` that it names."""
    checks: list[Check[Examined]] = [
        import_module(f"{rules.__name__}.{module.name}").RULE
        for module in iter_modules(rules.__path__)
    ]
    checks.sort(
        key=lambda rule: (_WORST_FIRST.index(rule.severity), -len(rule.explains), rule.code)
    )
    return {rule.code: rule for rule in checks}


def examine(result: Subject, tested: "AuditResult | None" = None) -> Subject:
    """The result with its `findings`, `checks` and `not_checked` filled in.

    `tested` is given with an audit: the same audit before any restating for production.
    """
    task = getattr(result, "task", None)
    of_task = [rule for rule in all_rules().values() if task is None or task in rule.tasks]
    direct = [rule for rule in of_task if result.kind in rule.kinds]
    outcomes = _each_cause_once(direct, _outcomes(direct, result))
    if tested is not None:
        outcomes |= _claim_outcomes(of_task, cast("AuditResult", result), tested)
    for rule in direct:
        if rule.voids_passes and isinstance(outcomes[rule.code], str):
            outcomes = {code: outcome or rule.voids_passes for code, outcome in outcomes.items()}
    findings = [
        all_rules()[code].finding(outcome)
        for code, outcome in outcomes.items()
        if isinstance(outcome, str | Remark)
    ]
    return replace(
        result,
        findings=tuple(sorted(findings, key=lambda one: _WORST_FIRST.index(one.severity))),
        checks={code: _status(outcome) for code, outcome in outcomes.items()},
        not_checked={code: one.what for code, one in outcomes.items() if isinstance(one, Needs)},
    )


def _outcomes(checks: Sequence[Check[Examined]], result: Examined) -> dict[str, Outcome]:
    """By code. A check that another finding leaves nothing to read is not run."""
    barred: dict[str, Outcome] = {}
    for rule in checks:
        if rule.spares is not None and isinstance(rule.check(result), str):
            others = [one.code for one in checks if one.code not in (rule.code, *rule.spares)]
            barred |= dict.fromkeys(others, Needs(f"{rule.code} to be put right"))
    return {rule.code: barred.get(rule.code) or rule.check(result) for rule in checks}


def _claim_outcomes(
    checks: Sequence[Check[Examined]], audit: "AuditResult", tested: "AuditResult"
) -> dict[str, Outcome]:
    """By code: whether the test is evidence of anything, then whether its figures flatter."""
    return {
        rule.code: rule.on_claim(tested if rule.as_tested else audit)
        for rule in sorted(checks, key=lambda rule: not rule.as_tested)
        if rule.on_claim
    }


def _each_cause_once(
    checks: Sequence[Check[Examined]], outcomes: dict[str, Outcome]
) -> dict[str, Outcome]:
    """The outcomes, with each finding that another explains turned into `not checked`."""
    told = dict(outcomes)
    for rule in checks:
        for code in rule.explains if isinstance(told[rule.code], str) else ():
            if isinstance(told.get(code), str):
                told[code] = explained_by(rule.code)
    return told


def _status(outcome: Outcome) -> Status:
    if outcome is None:
        return "passed"
    return "not checked" if isinstance(outcome, Needs) else "raised"
