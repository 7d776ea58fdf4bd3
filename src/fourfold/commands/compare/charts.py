"""Paired differences against zero, and the models' curves on the same axes."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from fourfold.analyses.thresholds.charts import (
    THINNED,
    draw_precision_recall,
    frame_precision_recall,
    frame_roc,
)
from fourfold.analyses.thresholds.result import Curves
from fourfold.commands.compare.result import ComparisonResult, Difference
from fourfold.measures.registry import METRICS
from fourfold.measures.section import level_heading, title
from fourfold.render.charts.intervals import MOST_LINES, ForestRow, Look, Mark, Scale, forest
from fourfold.render.charts.labels import distinct_labels
from fourfold.render.charts.style import BLUE, GREEN, INK, ORANGE, Chart, legend
from fourfold.tasks.classification.result import Balance
from fourfold.tasks.registry import TASKS

_STYLES = ((INK, ":"), (BLUE, "-"), (ORANGE, "--"), (GREEN, "-."))
_LOOKS: dict[str, Look] = {"better": "plain", "worse": "alert", "not proven": "hollow"}

Models = Sequence[tuple[Curves, dict[str, Any]]]


def charts(result: ComparisonResult) -> dict[str, Chart]:
    return _differences(result) | _curves(result)


def _differences(result: ComparisonResult) -> dict[str, Chart]:
    """Forest plots of each model's difference in the deciding metric, and of the challenger's in
    every metric of one unit, as only those can share an axis.
    """
    against, forests = next(iter(result.models)), {}
    caption = f"A {level_heading(result.about.level)} that crosses the dashed line proves nothing."
    known = [row for row in result.differences if math.isfinite(row.value)]
    deciding = [row for row in known if row.metric == result.decided_by]
    if deciding:
        deciding.sort(key=lambda row: row.value, reverse=deciding[0].better == "higher")
        name = title(result.decided_by)
        forests["differences"] = forest(
            f"{name}: each model minus {against}",
            caption,
            [_line(row.model, row) for row in deciding[:MOST_LINES]],
            Scale(f"Difference ({deciding[0].better} is better)", 0),
            beside=("differences",),
        )
    unit = TASKS[result.task].presenter.difference_unit
    alike = [
        row
        for row in known
        if row.model == result.challenger
        and row.metric in METRICS
        and METRICS[row.metric].unit == unit
        and not math.isnan(row.low)
    ]
    if len(alike) > 1:
        forests["metrics"] = forest(
            f"{result.challenger} minus {against}, metric by metric",
            caption,
            [_line(title(row.metric), row) for row in alike[:MOST_LINES]],
            Scale("Difference", 0),
            beside=("differences",),
        )
    return forests


def _line(name: str, row: Difference) -> ForestRow:
    return ForestRow(name, row.value, row.low, row.high, Mark(_LOOKS[row.verdict], row.verdict))


def _curves(result: ComparisonResult) -> dict[str, Chart]:
    first, *_ = result.models
    balance = result.models[first].balance
    names = dict.fromkeys([first, result.challenger, *result.models])
    scored = [(name, curves) for name in names if (curves := result.models[name].curves)]
    if not scored or not balance or not balance.positives or not balance.negatives:
        return {}
    # Matplotlib leaves out of the legend a name that starts with an underscore.
    labels = distinct_labels((name for name, _ in scored[: len(_STYLES)]), 20)
    labels = {f" {short}": name for short, name in labels.items()}
    models = [
        (curves, {"color": colour, "linestyle": dashes, "label": short})
        for short, (_, curves), (colour, dashes) in zip(labels, scored, _STYLES, strict=False)
    ]
    thinned = result.about.shared
    caption = "Higher is better." + f" {THINNED}" * thinned
    if len(models) < len(scored):
        caption += f" {len(models)} of the {len(scored)} models are drawn, the best among them."
    return {
        "pr": Chart(
            "Precision against recall",
            caption,
            partial(_pr, models, balance, thinned),
            full_names=labels,
            beside=("models",),
        ),
        "roc": Chart(
            "ROC curves", caption, partial(_roc, models), full_names=labels, beside=("models",)
        ),
    }


def _pr(models: Models, balance: Balance, thinned: bool, ax: Axes) -> None:
    for curves, style in models:
        draw_precision_recall(ax, curves, thinned, **style)
    frame_precision_recall(ax, balance)
    legend(ax, 2)


def _roc(models: Models, ax: Axes) -> None:
    for curves, style in models:
        ax.plot([0, *curves.false_alarm_rate], [0, *curves.recall], **style)
    frame_roc(ax)
    legend(ax, 2)
