"""The confusion matrix, and the shares of the four outcomes."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import NDArray

from fourfold.measures.result import FourCounts
from fourfold.render.charts.labels import TEXT_SIZE, distinct_labels, width
from fourfold.render.charts.style import AS_TYPED, BLUE, INK, ORANGE, Chart, frame, rounded
from fourfold.render.wording import count, label, percent
from fourfold.report.result import ReportResult

_MOST_CLASSES = 10
_GRID_WIDTH = 310  # in points, with the names down the side
_SHADING = "Shaded by share of the true class: blue is right, orange is wrong."


def four_count_charts(counts: FourCounts, positive_name: str | None) -> dict[str, Chart]:
    labels = distinct_labels([positive_name or "positive"], 16)
    [name] = labels
    cells = np.array([[counts.caught, counts.missed], [counts.false_alarms, counts.correct_passes]])
    draw = partial(_matrix, cells, [name, "the rest"], ["flagged", "passed"])
    return {
        "confusion": Chart("Confusion matrix", _SHADING, draw, height=130, full_names=labels),
        "outcomes": Chart(
            "What happens to each class",
            f"{percent(counts.flagged / counts.total)} of all rows are flagged.",
            partial(_outcomes, counts, name),
            height=130,
            full_names=labels,
        ),
    }


def charts(report: ReportResult) -> dict[str, Chart]:
    if report.counts:
        # The page has the four counts on its first screen already.
        both = four_count_charts(report.counts, report.about.positive_name).items()
        return {name: replace(one, folded_as="The four counts as charts") for name, one in both}
    if not report.confusion:
        return {}
    cells, names = _most_confused(report)
    title = "Confusion matrix"
    if len(names) < len(report.classes):
        title = f"The {len(names) - 1} most mistaken of {len(report.classes):,} classes"
    labels = distinct_labels(names, max(24 - len(report.classes), 14))
    draw, height = partial(_matrix, cells, list(labels), list(labels)), max(130, 22 * len(names))
    return {"confusion": Chart(title, _SHADING, draw, height=height, full_names=labels)}


def _most_confused(report: ReportResult) -> tuple[NDArray[np.float64], list[str]]:
    """The confusion matrix to draw, and the names of its columns.

    Past a readable number, the classes with fewest mistakes are pooled in a last column.
    """
    cells = np.array(report.confusion, dtype=float)
    names = [label(name) for name in report.classes]
    if len(cells) <= _MOST_CLASSES:
        return cells, names
    mistakes = cells.sum(1) - cells.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[: _MOST_CLASSES - 1])
    rest = np.delete(cells[kept], kept, axis=1).sum(1)
    pooled = np.column_stack([cells[np.ix_(kept, kept)], rest])
    return pooled, [*(names[place] for place in kept), "(any other)"]


def _matrix(cells: NDArray[np.float64], down: list[str], across: list[str], ax: Axes) -> None:
    rows, columns = cells.shape
    totals = cells.sum(1, keepdims=True)
    depth = np.divide(cells, totals, out=np.zeros(cells.shape), where=totals > 0)
    depth = np.where(cells > 0, 0.1 + 0.45 * depth, 0)[..., None]
    hue = np.where(np.eye(rows, columns, dtype=bool)[..., None], to_rgb(BLUE), to_rgb(ORANGE))
    colours = np.where(depth > 0, 1 - depth * (1 - hue), 0.97)
    ax.pcolormesh(colours, edgecolors="white", linewidth=1.5)
    room = (_GRID_WIDTH - max(map(width, down))) / columns - 3
    largest = TEXT_SIZE + 2 if columns < 4 else TEXT_SIZE
    whole = max(width(count(cell)) for cell in cells.flat) * 0.85 <= room
    texts = {place: (count if whole else rounded)(cell) for place, cell in np.ndenumerate(cells)}
    size = round(min(largest, TEXT_SIZE * room / max(map(width, texts.values()))), 1)
    for (row, column), text in texts.items():
        if text != "0" or columns < 6:
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=INK)
    frame(ax, "Predicted", "Truth", grid=None)
    ax.spines["bottom"].set_visible(False)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    crowded = max(map(width, across)) > room
    ax.set_xticks(np.arange(columns) + 0.5, across, **AS_TYPED, **(slant if crowded else {}))
    ax.set_yticks(np.arange(rows) + 0.5, down[:rows], **AS_TYPED)
    ax.set_ylim(rows, 0)


def _outcomes(counts: FourCounts, name: str, ax: Axes) -> None:
    """A stacked bar for each class. In one bar for all, rare positives would be too thin to see."""
    bars = [
        (counts.caught, "caught", counts.missed, "missed"),
        (counts.correct_passes, "correct passes", counts.false_alarms, "false alarms"),
    ]
    for place, (right, right_name, wrong, wrong_name) in enumerate(bars):
        if not (whole := right + wrong):
            continue
        parts = [right / whole, wrong / whole]
        ax.barh(place, parts, 0.4, left=[0, parts[0]], color=[BLUE, ORANGE], edgecolor="white")
        for x, side, part, text in (
            (0, "left", right, right_name),
            (1, "right", wrong, wrong_name),
        ):
            words = f"{percent(part / whole)} {text}"
            ax.text(x, place - 0.27, words, ha=side, size=TEXT_SIZE - 0.5, color=INK)
    frame(ax, "", grid=None)
    ax.spines["bottom"].set_visible(False)
    ax.set_yticks([0, 1], [name, "the rest"], **AS_TYPED)
    ax.set(xticks=[], xlim=(0, 1), ylim=(1.3, -0.55))
