"""The forest plot: estimates with their intervals, one to a line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, Protocol

import numpy as np
from matplotlib.axes import Axes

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

Look = Literal["plain", "alert", "hollow"]

# Marker, edge and face, in the order of the legend. The shape says what the colour says.
_LOOKS: dict[Look, tuple[str, str, str]] = {
    "plain": ("o", BLUE, BLUE),
    "alert": ("s", ORANGE, ORANGE),
    "hollow": ("o", GREY, "white"),
}


class Interval(Protocol):
    """A point estimate with the ends of its interval."""

    @property
    def value(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


@dataclass(frozen=True)
class Mark:
    """How a line is drawn, and what the legend says that means."""

    look: Look = "plain"
    meaning: str | None = None


PLAIN = Mark()


@dataclass(frozen=True)
class ForestRow:
    """One line of a forest plot."""

    name: str
    value: float
    low: float
    high: float
    mark: Mark = PLAIN


@dataclass(frozen=True)
class Scale:
    """The axis that the lines share, and the value at which a dashed line crosses it."""

    name: str
    reference: float = math.nan
    reference_name: str = ""
    percent: bool = False


def forest(
    title: str, caption: str, lines: Sequence[ForestRow], scale: Scale, beside: tuple[str, ...] = ()
) -> Chart:
    """A forest plot of these lines, from the top down."""
    height = max(21 * len(lines), 60)
    labels = distinct_labels(line.name for line in lines)
    draw = partial(_forest, lines, list(labels), scale)
    return Chart(title, caption, draw, height=height, full_names=labels, beside=beside)


def _forest(lines: Sequence[ForestRow], labels: Sequence[str], scale: Scale, ax: Axes) -> None:
    marks = dict.fromkeys(line.mark for line in lines)
    for mark in sorted(marks, key=lambda mark: list(_LOOKS).index(mark.look)):
        marker, colour, face = _LOOKS[mark.look]
        places = [place for place, line in enumerate(lines) if line.mark == mark]
        ends = [(lines[place].low, lines[place].high, math.nan) for place in places]
        ax.plot(np.ravel(ends), np.repeat(places, 3), color=colour, linewidth=1.8)
        values = [lines[place].value for place in places]
        ax.plot(values, places, marker, color=colour, markerfacecolor=face, label=mark.meaning)
    if math.isfinite(scale.reference):
        ax.axvline(scale.reference, label=scale.reference_name or None, zorder=1.9, **BASELINE)
    frame(ax, scale.name, grid="x")
    ax.set_yticks(range(len(lines)), labels, **AS_TYPED)
    ax.set_ylim(len(lines) - 0.4, -0.6)
    (shares if scale.percent else amounts)(ax.xaxis)
    ax.locator_params(axis="x", nbins=3 if max(len(line.name) for line in lines) > 12 else 5)
    if ax.get_legend_handles_labels()[0]:
        legend(ax)


def row_of(name: object, estimate: Interval, mark: Mark = PLAIN) -> ForestRow:
    return ForestRow(label(name), estimate.value, estimate.low, estimate.high, mark)


def bars_caption(level: float) -> str:
    return f"Each bar is a {percent(level)} interval."
