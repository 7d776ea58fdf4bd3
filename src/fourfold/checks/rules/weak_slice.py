"""A part of the data where the model does clearly worse."""

from fourfold.checks.check import ALL_TASKS, Check, Needs, Outcome
from fourfold.measures.registry import METRICS
from fourfold.render.wording import number
from fourfold.report.result import ReportResult


def check(report: ReportResult) -> Outcome:
    search = report.slice_search
    if search is None:
        return Needs("columns to slice by (--by, or --by auto)")
    if not search.tried:
        return Needs("at least two slices large enough to judge")
    if not search.weak:
        return None
    weak = search.weak[0]
    return (
        f"{METRICS[weak.metric].title} is {number(weak.value)} where {weak.name} "
        f"({weak.rows:,} rows), "
        f"against {number(weak.elsewhere)} elsewhere."
    )


RULE = Check(
    "weak-slice",
    "warning",
    check,
    fix="Look at what differs in those rows; handle them apart until the model does.",
    ask_for="the metrics by slice, with intervals",
    tasks=ALL_TASKS,
)
