"""What a chart is, and the look that all of them share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, FuncFormatter, MaxNLocator

from fourfold.render.charts.labels import TEXT_SIZE, shortened
from fourfold.render.wording import percent

# From the Okabe-Ito palette, for colour-blind readers. Dashes, shapes or places back each colour.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
INK, GREY, PALE = "#1b2430", "#5b6572", "#e4e7eb"

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
BASELINE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1.1}
LIVE = "live-"
"""Starts the gid of an artist that the page's script changes."""

_SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K"))
_INDIAN_SCALES = ((1e7, "Cr"), (1e5, "L"), (1e3, "K"))


@dataclass(frozen=True)
class Trail:
    """Where the slider's marker stands at each step of the curves."""

    x: Sequence[float]
    y: Sequence[float] | None
    """None for an upright line."""
    start: int


@dataclass(frozen=True)
class Chart:
    """A chart that is not drawn yet, and its place on the page.

    One with a trail stands by the slider. Any other stands beside its section or, having none,
    ends the first screen.
    """

    title: str
    caption: str
    """How to read it."""
    draw: Callable[[Axes], None]
    trail: Trail | None = None
    height: float = 170
    """Of the plotting area, in points."""
    full_names: Mapping[str, str] = field(default_factory=dict)
    """What each label stands for, which the page shows on hovering."""
    beside: tuple[str, ...] = ()
    """Keys of sections. It stands beside the first section of the page that has one of them."""
    folded_as: str = ""
    """Its name on the fold that hides it; empty for a chart that is shown open."""


class Compact(Formatter):
    """Tick labels such as 1.2M for 1,200,000, with as many decimals as tell the ticks apart."""

    def __init__(self, lakhs: bool = False) -> None:
        self.scales = _INDIAN_SCALES if lakhs else _SCALES

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,.6g}"

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        largest = max(map(abs, values), default=0)
        step = abs(values[1] - values[0]) if len(values) > 1 else largest
        if not 1e-4 < largest < 1e15 or not step:
            return [f"{value:.3g}" for value in values]
        scale, sign = next(
            (one for one in self.scales if largest >= max(one[0], 1e4) and step >= one[0] / 100),
            (1, ""),
        )
        decimals = max(2 - math.floor(math.log10(step / scale)), 1)
        texts = [f"{value / scale:z,.{decimals}f}".rstrip("0").rstrip(".") for value in values]
        return [text if text == "0" else text + sign for text in texts]


def rounded(size: float) -> str:
    """A count in four characters or so."""
    power = min(int(math.log10(max(size, 1) / 0.9995) // 3), 4)
    return (
        f"{size / 1000**power:.{int(size < 9.95 * 1000**power)}f}".removesuffix(".0")
        + " KMBT"[power].strip()
    )


def frame(
    ax: Axes, across: str, up: str = "", grid: Literal["x", "y", "both"] | None = "y"
) -> None:
    """Name the axes, and leave only the lines that help reading."""
    ax.set_xlabel(shortened(across, 58), color=GREY, size=TEXT_SIZE, **AS_TYPED)
    ax.set_ylabel(shortened(up, 32), color=GREY, size=TEXT_SIZE, **AS_TYPED)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(GREY)
    ax.tick_params(length=0, pad=5, labelcolor=INK, labelsize=TEXT_SIZE)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis=grid, color=PALE, linewidth=0.8)


def amounts(axis: Axis, whole: bool = False) -> None:
    """Tick the axis at round numbers, written compactly."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=whole))
    axis.set_major_formatter(Compact())


def shares(axis: Axis) -> None:
    """Tick the axis at round percentages."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: percent(round(value, 12) + 0.0)))


def whole_range(ax: Axes, across: bool = True) -> None:
    """Run the axes from 0 to 100%, with room for a marker at either end."""
    for axis in (ax.yaxis, ax.xaxis) if across else (ax.yaxis,):
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
        ax.set(**{"xlim" if axis is ax.xaxis else "ylim": (-0.02, 1.03)})


def legend(ax: Axes, columns: int = 3) -> None:
    """Put the legend above the plot, where it can hide no data."""
    key = ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1.01),
        ncols=columns,
        frameon=False,
        fontsize=TEXT_SIZE - 0.5,
        labelcolor=INK,
        borderpad=0,
        borderaxespad=0.3,
        handlelength=1.5,
        handletextpad=0.4,
        columnspacing=0.7,
        labelspacing=0.3,
    )
    for text in key.get_texts():
        text.update(AS_TYPED)
