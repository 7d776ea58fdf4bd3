"""Predicted against actual, and the spread of the errors."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from fourfold.render.charts.style import BASELINE, BLUE, Chart, amounts, frame, legend, shares
from fourfold.report.result import ReportResult
from fourfold.tasks.regression.result import Density, Histogram

_SHADES = ("#7db8dc", "#3f94c6", BLUE, "#003f66")
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def charts(report: ReportResult) -> dict[str, Chart]:
    if not (detail := report.regression):
        return {}
    # The shared form moves the rows of sparse patches and bars into fuller ones.
    moved = "Stray rows are counted in the nearest" if report.about.shared else ""
    return {
        "predicted": Chart(
            "Predicted against actual",
            "The darker the patch, the more rows. "
            + (f"{moved} patch." if moved else "Every row is drawn."),
            partial(_predicted, detail.density, report.about.truth),
            height=230,
        ),
        "residuals": Chart(
            "The errors",
            "Right of zero, the model predicted too little. Bias is predicted − actual, so it has "
            "the opposite sign. "
            + (f"{moved} bar." if moved else "Ticks mark bars that hold any row."),
            partial(_residuals, detail.residuals),
            height=230,
        ),
    }


def _predicted(density: Density, truth: str, ax: Axes) -> None:
    """A two-dimensional histogram of prediction against truth, shaded by the log of the count.

    It has one path for each shade, which is far smaller and quicker than one for each square.
    """
    centres = np.column_stack([density.truth, density.prediction])
    shades = (np.log(density.rows) / np.log(max(density.rows) + 1) * len(_SHADES)).astype(int)
    for shade in np.unique(shades):
        squares = centres[shades == shade, None] + _SQUARE * density.step
        path = Path.make_compound_path_from_polys(squares)
        ax.add_artist(PathPatch(path, facecolor=_SHADES[shade], linewidth=0))
    ends = (centres.min() - 2 * density.step, centres.max() + 2 * density.step)
    ax.plot(ends, ends, label="a perfect model", **BASELINE)
    frame(ax, f"Actual: {truth}", "Predicted", grid="both")
    ax.set(xlim=ends, ylim=ends)
    amounts(ax.xaxis)
    amounts(ax.yaxis)
    legend(ax)


def _residuals(histogram: Histogram, ax: Axes) -> None:
    edges, heights = np.array(histogram.edges), np.divide(histogram.counts, sum(histogram.counts))
    ax.stairs(heights, edges, fill=True, color=BLUE)
    # One row in a million has a bar too low to see, and may be the row that matters.
    held = (edges[:-1] + np.diff(edges) / 2)[heights > 0]
    ax.plot(held, np.full(len(held), -0.025 * heights.max()), "|", color=BLUE)
    ax.axvline(0, label="no error", **BASELINE)
    frame(ax, "Error: actual − predicted", "Share of rows")
    amounts(ax.xaxis)
    shares(ax.yaxis)
    legend(ax)
