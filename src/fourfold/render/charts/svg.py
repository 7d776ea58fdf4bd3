"""A chart as a small piece of SVG, fit to stand in a page beside others.

The margins are set here, from the measured widths of the labels, and not by Matplotlib's
constrained layout. That lays each chart out several times before drawing it, which nearly doubles
the CPU time of a page: 0.36 s against 0.19 s for the 12 charts of a priced binary report.
"""

import json
import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import StringIO
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from fourfold.render.charts.labels import width
from fourfold.render.charts.style import LIVE, Chart, Trail
from fourfold.render.safety import direction_runs, visible

WIDTH = 360
"""In points, so that on a phone the text is shown at about its own size."""

_RIGHT, _LINE = 20, 14
_DECIMALS = re.compile(r"-?\d+\.\d{2,}")
_REFERENCE = re.compile(r"#([\w-]+)")
# Matplotlib's settings and Python's warning filters are shared by all threads.
_DRAWING = threading.Lock()


def to_svg(name: str, chart: Chart) -> str:
    """The chart as an `<svg>` element. The name salts its ids, so two charts share none."""
    with _own_settings(name):
        figure = Figure(dpi=72, frameon=False)
        FigureCanvasSVG(figure)  # so that the legend is measured as it will be drawn
        ax = figure.add_axes((0, 0, 1, 1), facecolor="none")
        chart.draw(ax)
        height = _set_margins(figure, ax, chart.height)
        out = StringIO()
        figure.savefig(out, format="svg", metadata={"Date": None})
    svg = _trimmed(fromstring(out.getvalue()))
    svg.attrib = {"viewBox": f"0 0 {WIDTH} {height}", "role": "img"}
    svg.set("aria-label", visible(chart.title))
    # A browser that forces dark colours changes the page's background, but nothing in a drawing.
    svg.insert(0, Element("rect", width=str(WIDTH), height=str(height), fill="#fff"))
    _finish_labels(svg, chart.full_names)
    if chart.trail:
        _add_marker(svg, ax, chart.trail, height)
    return tostring(svg, encoding="unicode")


@contextmanager
def _own_settings(salt: str) -> Iterator[None]:
    """Matplotlib's default settings, so that the page looks the same under any style.

    Matplotlib has no settings for one figure, so the user's are swapped out and then put back.
    """
    settings: Any = {
        key: one for key, one in matplotlib.rcParamsDefault.items() if key != "backend"
    }
    settings |= {"svg.fonttype": "none", "svg.hashsalt": salt, "font.family": "DejaVu Sans"}
    with _DRAWING, matplotlib.rc_context(settings), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _set_margins(figure: Figure, ax: Axes, inner: float) -> int:
    """Fit the figure around a plotting area `inner` points high, and return its whole height."""
    left = max(_widest(ax.get_yticklabels()) + 8 + 18 * bool(ax.get_ylabel()), _RIGHT)
    labels, locator = ax.get_xticklabels(), ax.xaxis.get_major_locator()
    widest = _widest(labels)
    if isinstance(locator, MaxNLocator) and (room := int((WIDTH - left) / (widest + 16))) < 6:
        locator.set_params(nbins=max(room - 1, 1))
        widest = _widest(ax.get_xticklabels())
    slanted = any(text.get_rotation() for text in labels)
    below = 10 + (0.72 * widest + 6 if slanted else _LINE)
    bottom = below + 16 * bool(ax.get_xlabel())
    top = 10.0
    if key := ax.get_legend():
        top += key.get_window_extent().height + 4
    height = round(top + inner + bottom)
    right = _RIGHT if slanted else max(widest / 2, _RIGHT)
    across = WIDTH - left - right
    figure.set_size_inches(WIDTH / 72, height / 72)
    ax.set_position((left / WIDTH, bottom / height, across / WIDTH, inner / height))
    ax.xaxis.set_label_coords(0.5, -below / inner)
    ax.yaxis.set_label_coords(-(left - 14) / across, 0.5)
    if key:  # from the figure's edge, to have its whole width
        key.set_bbox_to_anchor((2 / WIDTH, (bottom + inner + 8) / height), figure.transFigure)
    return height


def _widest(labels: Iterable[Text]) -> float:
    return max((width(text.get_text()) for text in labels), default=0)


def _trimmed(svg: Element) -> Element:
    """The SVG less namespaces, metadata, page-wide styles, unused ids and needless digits."""
    for element in svg.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: one for key, one in element.attrib.items()}
        element.tail = None
        if element.tag != "text":
            element.text = None
    for parent in svg.iter():
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    links = (element.get(key, "") for element in svg.iter() for key in ("href", "clip-path"))
    used = set(_REFERENCE.findall(" ".join(links)))
    for element in svg.iter():
        if (name := element.get("id")) and name not in used:
            del element.attrib["id"]
            if name.startswith(LIVE):
                element.set("class", name)
        for key in element.attrib.keys() & {"d", "x", "y", "transform"}:
            rounded = _DECIMALS.sub(lambda match: f"{float(match[0]):.1f}", element.attrib[key])
            element.set(key, re.sub(r"\s*([MLCz])\s*", r"\1", rounded) if key == "d" else rounded)
    return svg


def _finish_labels(svg: Element, full_names: Mapping[str, str]) -> None:
    """Give a shortened label its name as a tooltip, and isolate right-to-left runs."""
    labels = [(group, text) for group in svg.iter("g") for text in group.findall("text")]
    for group, text in labels:
        shown = text.text or ""
        if (name := full_names.get(shown, shown).strip()) != shown.strip():
            SubElement(group, "title").text = name
        text.text, *runs = direction_runs(shown)
        for run, after in zip(runs[::2], runs[1::2], strict=True):
            span = SubElement(text, "tspan", {"style": "unicode-bidi:plaintext"})
            span.text, span.tail = run, after


def _add_marker(svg: Element, ax: Axes, trail: Trail, height: int) -> None:
    """Add the slider's marker, with its position at every step for the script to move it."""
    with np.errstate(all="ignore"):
        points = np.column_stack([trail.x, np.zeros(len(trail.x)) if trail.y is None else trail.y])
        across, up = ax.transData.transform(np.where(np.isfinite(points), points, np.nan)).T
    top, bottom = round(height - ax.bbox.y1, 1), round(height - ax.bbox.y0, 1)
    xs = _coordinates(across)
    ys = [0.0] * len(xs) if trail.y is None else _coordinates(height - up)
    x, y = xs[trail.start], ys[trail.start]
    data = {"x": xs, "y": None if trail.y is None else ys, "top": top, "bottom": bottom}
    marker = SubElement(svg, "g", {"class": "marker"})
    marker.set("data-trail", json.dumps(data, separators=(",", ":")))
    marker.set("transform", f"translate({x or 0} {y or 0})")
    marker.set("visibility", "hidden" if x is None or y is None else "visible")
    if trail.y is None:
        SubElement(marker, "path", d=f"M0 {top}V{bottom}")
    else:
        SubElement(marker, "circle", r="4.5")


def _coordinates(values: Iterable[float]) -> list[float | None]:
    return [round(float(value), 1) if np.isfinite(value) else None for value in values]
