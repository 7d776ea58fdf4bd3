"""The charts of an audit."""

import math

from fourfold.commands.audit.result import AuditResult
from fourfold.measures.registry import METRICS
from fourfold.measures.section import title
from fourfold.render.charts.intervals import ForestRow, Scale, forest
from fourfold.render.charts.style import Chart
from fourfold.tasks.classification import charts as counts


def audit_charts(audit: AuditResult) -> dict[str, Chart]:
    if audit.counts:
        return counts.four_count_charts(audit.counts, audit.about.positive_name)
    lines = [
        ForestRow(title(name), one.low if one.fixed else math.nan, one.low, one.high)
        for name, one in audit.ranges.items()
        if name in METRICS and METRICS[name].unit == "share"
    ]
    if not lines:
        return {}
    caption = "The truth may lie anywhere on each bar, and sampling error comes on top."
    return {
        "ranges": forest("What the claims allow", caption, lines, Scale(""), beside=("ranges",))
    }
