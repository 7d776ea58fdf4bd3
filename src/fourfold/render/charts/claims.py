"""The charts of results that rest on no predictions: audits and controlled tests."""

import math

from fourfold.formulas.catalog import METRICS
from fourfold.render.charts import counts
from fourfold.render.charts.chart import Chart
from fourfold.render.charts.intervals import MOST_LINES, Line, Scale, forest
from fourfold.render.sections.figures import level_heading, title
from fourfold.results.audit import AuditResult
from fourfold.results.impact import ImpactResult
from fourfold.results.wording import label


def audit_charts(audit: AuditResult) -> dict[str, Chart]:
    if audit.counts:
        return counts.four_count_charts(audit.counts, audit.about.positive_name)
    lines = [
        Line(title(name), one.low if one.fixed else math.nan, one.low, one.high)
        for name, one in audit.ranges.items()
        if name in METRICS and METRICS[name].unit == "share"
    ]
    if not lines:
        return {}
    caption = "The truth may lie anywhere on each bar, and sampling error comes on top."
    return {"ranges": forest("What the claims allow", caption, lines, Scale(""))}


def impact_charts(impact: ImpactResult) -> dict[str, Chart]:
    if not impact.effects:
        return {}
    interval, outcome = level_heading(impact.about.level), impact.about.truth
    unit, name = (100, "Change in points") if impact.yes_no else (1, f"Change in {outcome}")
    effects = [
        Line(
            label(one.arm),
            unit * one.value,
            unit * one.low,
            unit * one.high,
            "not proven" if one.verdict == "not proven" else "plain",
        )
        for one in impact.effects[:MOST_LINES]
    ]
    arms = [
        Line(label(one.arm), one.mean.value, one.mean.low, one.mean.high)
        for one in impact.arms[: MOST_LINES + 1]
    ]
    return {
        "differences": forest(
            f"Each arm minus {label(impact.control)}",
            f"A {interval} that crosses the dashed line proves nothing.",
            effects,
            Scale(name, 0, "no effect"),
        ),
        "arms": forest(
            "Each arm",
            f"Each bar is a {interval}.",
            arms,
            Scale(outcome, arms[0].value, "the control", impact.yes_no),
        ),
    }
