"""Estimates with their intervals, one to a line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fourfold.measures.result import Estimate
from fourfold.render.charts.labels import distinct_labels
from fourfold.render.charts.style import (
    AS_TYPED,
    BASELINE,
    BLUE,
    GREY,
    ORANGE,
    Chart,
    amounts,
    frame,
    legend,
    shares,
)
from fourfold.render.wording import label, percent

MOST_LINES = 15

# The shape says what the colour says.
_LOOKS = {
    "plain": ("o", BLUE, BLUE),
    "better": ("o", BLUE, BLUE),
    "worse": ("s", ORANGE, ORANGE),
    "not proven": ("o", GREY, "white"),
    "too small": ("o", GREY, "white"),
}


@dataclass(frozen=True)
class ForestRow:
    name: str
    value: float
    low: float
    high: float
    look: str = "plain"


@dataclass(frozen=True)
class Scale:
    name: str
    reference: float = math.nan
    reference_name: str = ""
    percent: bool = False


def forest(title: str, caption: str, lines: Sequence[ForestRow], scale: Scale) -> Chart:
    height = max(21 * len(lines), 60)
    labels = distinct_labels(line.name for line in lines)
    draw = partial(_forest, lines, list(labels), scale)
    return Chart(title, caption, draw, height=height, full_names=labels)


def _forest(lines: Sequence[ForestRow], labels: Sequence[str], scale: Scale, ax: Axes) -> None:
    for look, (marker, colour, face) in _LOOKS.items():
        places = [place for place, line in enumerate(lines) if line.look == look]
        if not places:
            continue
        ends = [(lines[place].low, lines[place].high, math.nan) for place in places]
        ax.plot(np.ravel(ends), np.repeat(places, 3), color=colour, linewidth=1.8)
        values = [lines[place].value for place in places]
        named = None if look == "plain" else look
        ax.plot(values, places, marker, color=colour, markerfacecolor=face, label=named)
    if math.isfinite(scale.reference):
        ax.axvline(scale.reference, label=scale.reference_name or None, zorder=1.9, **BASELINE)
    frame(ax, scale.name, grid="x")
    ax.set_yticks(range(len(lines)), labels, **AS_TYPED)
    ax.set_ylim(len(lines) - 0.4, -0.6)
    (shares if scale.percent else amounts)(ax.xaxis)
    ax.locator_params(axis="x", nbins=3 if max(len(line.name) for line in lines) > 12 else 5)
    if ax.get_legend_handles_labels()[0]:
        legend(ax)


def row_of(name: object, estimate: Estimate, look: str = "plain") -> ForestRow:
    return ForestRow(label(name), estimate.value, estimate.low, estimate.high, look)


def bars_caption(level: float) -> str:
    return f"Each bar is a {percent(level)} interval."
