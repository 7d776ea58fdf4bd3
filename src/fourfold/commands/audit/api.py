"""Audit a claim."""

from typing import Any

from fourfold.commands.audit.checks import examine_claims
from fourfold.commands.audit.claims import check_claims
from fourfold.commands.audit.compute import work_out
from fourfold.commands.audit.result import AuditResult
from fourfold.report.output import Output, about_run
from fourfold.spec.costs import Costs
from fourfold.spec.options import check_options


def audit(
    *,
    threshold: float | str | None = None,
    measured_on: str | None = None,
    costs: Costs | None = None,
    task: str | None = None,
    level: float | str | None = None,
    title: str | None = None,
    **claims: Any,
) -> Output[AuditResult]:
    """Say what some quoted figures do and do not establish, with no data.

    The claims are any of a report's metrics by name (`accuracy`, `roc_auc`, `mae`, ...), `rows`,
    `positives`, `negatives`, `prevalence`, `flagged`, and the four counts `caught`, `false_alarms`,
    `missed` and `correct_passes`. A metric stands for every value that rounds to its digits, so
    pass text to keep a trailing zero: `"0.80"` and `"80%"` say more than `0.8`. A `prevalence`
    that differs from the test's own counts restates the claim for production.
    """
    options = check_options(threshold=threshold, costs=costs, task=task, level=level)
    about = about_run(options, title)
    return Output(examine_claims(*work_out(check_claims(claims, options, measured_on), about)))
