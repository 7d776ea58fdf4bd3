"""The report's traps, for an audit. With no rows to look at, a trap that bears on a claim is
raised unless the claim rules it out."""

from collections.abc import Callable
from dataclasses import replace

from fourfold.checks import evidence, flattery
from fourfold.checks.check import Needs, Outcome
from fourfold.checks.run import all_rules, examine, worst_first
from fourfold.commands.audit.result import AuditResult

_Trap = Callable[[AuditResult], Outcome]

# The strength of the evidence is a matter of the rows tested; flattery, of the rows in production.
_OF_THE_TEST: dict[str, _Trap] = {
    "scored-on-training-rows": evidence.training_rows,
    "inverted-score": evidence.inverted,
    "no-better-than-baseline": evidence.no_better,
    "too-good-to-be-true": evidence.too_good,
    "few-positives": evidence.few_positives,
}
_OF_PRODUCTION: dict[str, _Trap] = {
    "accuracy-trap": flattery.accuracy_trap,
    "roc-flatters": flattery.roc_flatters,
    "outlier-dominates": flattery.outlier_dominates,
}


def examine_claims(audit: AuditResult, tested: AuditResult) -> AuditResult:
    """The audit with its `findings`, `checks` and `not_checked` filled in. `tested` is the same
    audit before any restating."""
    audit, rules = examine(audit), all_rules()
    findings, checks, needs = list(audit.findings), dict(audit.checks), dict(audit.not_checked)
    for code, trap in (_OF_THE_TEST | _OF_PRODUCTION).items():
        if audit.task not in rules[code].tasks:
            continue
        outcome = trap(tested if code in _OF_THE_TEST else audit)
        if outcome is None and audit.contradiction:
            outcome = Needs("figures that agree")
        if isinstance(outcome, Needs):
            checks[code], needs[code] = "not checked", outcome.what
        elif outcome:
            checks[code] = "raised"
            findings.append(rules[code].finding(outcome))
        else:
            checks[code] = "passed"
    return replace(audit, findings=worst_first(findings), checks=checks, not_checked=needs)
