"""Run the checks on an audit."""

from dataclasses import replace

from fourfold.checks.run import examine
from fourfold.commands.audit.rescaled import on_base_scale
from fourfold.commands.audit.result import AuditResult


def examine_claims(audit: AuditResult, tested: AuditResult) -> AuditResult:
    """The audit with its findings. The checks read a rescaled metric as a claim on its base."""
    examined = examine(replace(audit, claims=on_base_scale(audit.claims)), tested)
    return replace(examined, claims=audit.claims)
