"""The checks that find what makes a weak model look brilliant. They read results only."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypeVar

from fourfold.checks import rules
from fourfold.checks.check import Check, Needs, Outcome, Remark
from fourfold.checks.result import Finding

Result = TypeVar("Result", bound=Any)

_WORST_FIRST = ("critical", "warning", "note")


@cache
def all_rules() -> dict[str, Check]:
    """By code, the worst first."""
    found = [
        import_module(f"{rules.__name__}.{module.name}").RULE
        for module in iter_modules(rules.__path__)
    ]
    found.sort(key=lambda rule: (_WORST_FIRST.index(rule.severity), -len(rule.explains), rule.code))
    return {rule.code: rule for rule in found}


def worst_first(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: _WORST_FIRST.index(finding.severity)))


def _outcomes(applying: list[Check], result: Any) -> dict[str, Outcome]:
    barred: dict[str, Outcome] = {}
    for rule in applying:
        if rule.spares is not None and isinstance(rule.check(result), str):
            others = [one.code for one in applying if one.code not in (rule.code, *rule.spares)]
            barred |= dict.fromkeys(others, Needs(f"{rule.code} to be put right"))
    return {rule.code: barred.get(rule.code) or rule.check(result) for rule in applying}


def examine(result: Result) -> Result:
    """The result with its `findings`, `checks` and `not_checked` filled in."""
    task = getattr(result, "task", None)
    applying = [
        rule
        for rule in all_rules().values()
        if result.kind in rule.kinds and task in (None, *rule.tasks)
    ]
    outcomes = _outcomes(applying, result)
    for rule in applying:
        for code in rule.explains if isinstance(outcomes[rule.code], str) else ():
            if isinstance(outcomes.get(code), str):
                outcomes[code] = Needs(
                    f"{rule.code} to be put right, since it would explain this too"
                )
    return replace(
        result,
        findings=worst_first(
            [
                rule.finding(found)
                for rule in applying
                if isinstance(found := outcomes[rule.code], str | Remark)
            ]
        ),
        checks={
            code: "passed"
            if found is None
            else "raised"
            if isinstance(found, str | Remark)
            else "not checked"
            for code, found in outcomes.items()
        },
        not_checked={
            code: found.what for code, found in outcomes.items() if isinstance(found, Needs)
        },
    )
