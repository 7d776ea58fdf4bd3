"""The charts of a controlled test."""

from fourfold.commands.impact.result import ImpactResult
from fourfold.measures.section import level_heading
from fourfold.render.charts.intervals import MOST_LINES, PLAIN, ForestRow, Mark, Scale, forest
from fourfold.render.charts.style import Chart
from fourfold.render.wording import label


def impact_charts(impact: ImpactResult) -> dict[str, Chart]:
    if not impact.effects:
        return {}
    interval, outcome = level_heading(impact.about.level), impact.about.truth
    unit, name = (100, "Change in points") if impact.yes_no else (1, f"Change in {outcome}")
    effects = [
        ForestRow(
            label(one.arm),
            unit * one.value,
            unit * one.low,
            unit * one.high,
            Mark("hollow", one.verdict) if one.verdict == "not proven" else PLAIN,
        )
        for one in impact.effects[:MOST_LINES]
    ]
    arms = [
        ForestRow(label(one.arm), one.mean.value, one.mean.low, one.mean.high)
        for one in impact.arms[: MOST_LINES + 1]
    ]
    return {
        "differences": forest(
            f"Each arm minus {label(impact.control)}",
            f"A {interval} that crosses the dashed line proves nothing.",
            effects,
            Scale(name, 0, "no effect"),
            beside=("effects",),
        ),
        "arms": forest(
            "Each arm",
            f"Each bar is a {interval}.",
            arms,
            Scale(outcome, arms[0].value, "the control", impact.yes_no),
            beside=("effects",),
        ),
    }
