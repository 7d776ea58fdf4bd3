"""Work out all that follows from some claims. What is particular to a task is in its folder."""

from dataclasses import replace

from fourfold.checks.run import examine
from fourfold.commands.audit.claims import Claims
from fourfold.commands.audit.questions import questions
from fourfold.commands.audit.rescaled import conflict, on_base_scale, with_rescaled
from fourfold.commands.audit.result import AuditResult
from fourfold.report.result import About
from fourfold.tasks.claims import claim_rules


def work_out(claims: Claims, about: About) -> tuple[AuditResult, AuditResult]:
    """The audit, and that of the test as it was run. They differ where it is restated."""
    figures = claims.figures
    stated = AuditResult(
        claims.task,
        about,
        on_base_scale(figures),
        rows=int(figures["rows"].value) if "rows" in figures else None,
        threshold=claims.options.threshold,
        measured_on=claims.measured_on,
        contradiction=conflict(figures),
    )
    audit, tested = claim_rules(claims.task).deduce(stated, claims.options)
    audit = with_rescaled(replace(audit, claims=figures))
    return replace(audit, questions=questions(audit)), tested


def examine_claims(audit: AuditResult, tested: AuditResult) -> AuditResult:
    """The audit with its findings. The checks read a rescaled metric as a claim on its base."""
    examined = examine(replace(audit, claims=on_base_scale(audit.claims)), tested)
    return replace(examined, claims=audit.claims)
