"""Paired differences against zero, and the models' curves on the same axes."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from fourfold.formulas.catalog import METRICS
from fourfold.render.charts.chart import BLUE, GREEN, INK, ORANGE, Chart, legend, shortened
from fourfold.render.charts.intervals import MOST_LINES, Line, Scale, forest
from fourfold.render.charts.thresholds import (
    draw_precision_recall,
    frame_precision_recall,
    frame_roc,
)
from fourfold.render.sections.figures import level_heading, title
from fourfold.results.classification import Balance, Curves
from fourfold.results.comparison import ComparisonResult, Difference

_STYLES = ((INK, ":"), (BLUE, "-"), (ORANGE, "--"), (GREEN, "-."))

Models = Sequence[tuple[Curves, dict[str, Any]]]


def charts(result: ComparisonResult) -> dict[str, Chart]:
    return _differences(result) | _curves(result)


def _differences(result: ComparisonResult) -> dict[str, Chart]:
    """Only metrics in the same unit can share an axis."""
    against, found = next(iter(result.models)), {}
    caption = f"A {level_heading(result.about.level)} that crosses the dashed line proves nothing."
    known = [row for row in result.differences if math.isfinite(row.value)]
    deciding = [row for row in known if row.metric == result.decided_by]
    if deciding:
        deciding.sort(key=lambda row: row.value, reverse=deciding[0].better == "higher")
        name = title(result.decided_by)
        found["differences"] = forest(
            f"{name}: each model minus {shortened(against, 40)}",
            caption,
            [_line(row.model, row) for row in deciding[:MOST_LINES]],
            Scale(f"Difference ({deciding[0].better} is better)", 0),
        )
    unit = "target" if result.task == "regression" else "share"
    alike = [
        row
        for row in known
        if row.model == result.challenger
        and row.metric in METRICS
        and METRICS[row.metric].unit == unit
        and not math.isnan(row.low)
    ]
    if len(alike) > 1:
        found["metrics"] = forest(
            f"{shortened(result.challenger, 40)} minus {shortened(against, 40)}, metric by metric",
            caption,
            [_line(title(row.metric), row) for row in alike[:MOST_LINES]],
            Scale("Difference", 0),
        )
    return found


def _line(name: str, row: Difference) -> Line:
    return Line(name, row.value, row.low, row.high, row.verdict)


def _curves(result: ComparisonResult) -> dict[str, Chart]:
    first, *_ = result.models
    balance = result.models[first].balance
    names = dict.fromkeys([first, result.challenger, *result.models])
    scored = [(name, curves) for name in names if (curves := result.models[name].curves)]
    if not scored or not balance or not balance.positives or not balance.negatives:
        return {}
    # Matplotlib leaves out of the legend a name that starts with an underscore.
    models = [
        (curves, {"color": colour, "linestyle": dashes, "label": f" {shortened(name, 20)}"})
        for (name, curves), (colour, dashes) in zip(scored, _STYLES, strict=False)
    ]
    caption = "Higher is better."
    if len(models) < len(scored):
        caption += f" {len(models)} of the {len(scored)} models are drawn, the best among them."
    return {
        "pr": Chart("Precision against recall", caption, partial(_pr, models, balance)),
        "roc": Chart("ROC curves", caption, partial(_roc, models)),
    }


def _pr(models: Models, balance: Balance, ax: Axes) -> None:
    for curves, style in models:
        draw_precision_recall(ax, curves, **style)
    frame_precision_recall(ax, balance)
    legend(ax, 2)


def _roc(models: Models, ax: Axes) -> None:
    for curves, style in models:
        ax.plot([0, *curves.false_alarm_rate], [0, *curves.recall], **style)
    frame_roc(ax)
    legend(ax, 2)
