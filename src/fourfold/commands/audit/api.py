"""Audit a claim."""

from dataclasses import dataclass

from fourfold.commands.audit.claims import check_claims
from fourfold.commands.audit.command import COMMAND
from fourfold.commands.audit.compute import examine_claims, work_out
from fourfold.commands.audit.result import AuditResult, MeasuredOn
from fourfold.report.output import Output, about_run
from fourfold.spec.aliases import Number
from fourfold.spec.costs import Costs
from fourfold.spec.entry import entry_point
from fourfold.spec.options import check_options
from fourfold.tasks.registry import TaskName


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Output, AuditResult):
    """What some quoted figures establish, which `audit` returns. Print it to read it.

    Its attributes are the keys of its JSON, such as `contradiction`, `ranges` and `questions`.

    Examples
    --------
    >>> import fourfold as ff
    >>> ff.audit(caught=13, flagged=20, positives=26, rows=100).metrics["recall"].value
    0.5
    """

    _record = AuditResult


@entry_point(
    COMMAND.parameters,
    usage='ff.audit(accuracy="97%", rows=1000, positives=40)',
    refuses_unknown=False,
)
def audit(
    *,
    threshold: "Number | None" = None,
    measured_on: "MeasuredOn | None" = None,
    costs: "Costs | None" = None,
    task: "TaskName | None" = None,
    level: "Number | None" = None,
    title: str | None = None,
    **claims: "Number | None",
) -> Audit:
    """Say what some quoted figures do and do not establish, with no data.

    The claims are any of a report's metrics by name (`accuracy`, `roc_auc`, `mae`, ...), `rows`,
    `positives`, `negatives`, `prevalence`, `flagged`, and the four counts `caught`, `false_alarms`,
    `missed` and `correct_passes`. A metric stands for every value that rounds to its digits, so
    pass text to keep a trailing zero: `"0.80"` and `"80%"` say more than `0.8`. A `prevalence`
    that differs from the test's own counts restates the claim for production.

    Parameters
    ----------
    costs
        The price of each outcome, each as one number.

    Returns
    -------
    Audit
        Whether the figures can all be true, what follows from them, and what to ask next.

    Examples
    --------
    >>> import fourfold as ff
    >>> audited = ff.audit(accuracy="96%", rows=1000, positives=40)
    >>> audited.checks["accuracy-trap"]
    'raised'
    """
    options = check_options(threshold=threshold, costs=costs, task=task, level=level)
    about = about_run(options, title)
    return Audit.of(examine_claims(*work_out(check_claims(claims, options, measured_on), about)))
