"""The headline metric in each fold."""

import math

import numpy as np

from fourfold.measures.section import title
from fourfold.render.charts.intervals import MOST_LINES, Scale, bars_caption, forest, row_of
from fourfold.render.charts.style import Chart
from fourfold.render.wording import label
from fourfold.report.result import ReportResult


def charts(report: ReportResult) -> dict[str, Chart]:
    bars = bars_caption(report.about.level)
    if not (folds := report.folds) or folds.headline not in folds.metrics:
        return {}
    name, mean = folds.headline, folds.metrics[folds.headline].mean
    lines = [row_of(f"fold {label(one.label)}", one.metrics[name]) for one in folds.folds]
    heading = f"{title(name)} by fold"
    if len(lines) > MOST_LINES:
        ranked = sorted(
            (one for one in lines if not math.isnan(one.value)), key=lambda one: one.value
        )
        picked = np.linspace(0, len(ranked) - 1, min(MOST_LINES, len(ranked))).round().astype(int)
        heading += f": {len(picked)} of {len(lines):,}, from the lowest to the highest"
        lines = [ranked[place] for place in picked]
    scale = Scale(title(name), mean.value, "mean of the folds")
    lines.append(row_of("mean", mean))
    return {"folds": forest(heading, bars, lines, scale, beside=("folds",))}
