"""Charts can be read when the browser, or the user's Matplotlib style, forces dark colours."""

from io import BytesIO

import matplotlib.style
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imread

from fourfold.report.page.html import framed as frame

BOXES = """(svg) => [...svg.querySelectorAll("text")].map((text) => {
    const edge = svg.getBoundingClientRect(), box = text.getBoundingClientRect();
    return [box.left - edge.left, box.top - edge.top, box.right - edge.left, box.bottom - edge.top];
})"""


def contrast(image, box):
    """WCAG's ratio, between the lightest and the darkest pixel in the box."""
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    light = image[top:bottom, left:right, :3] ** 2.2 @ [0.2126, 0.7152, 0.0722]
    return (light.max() + 0.05) / (light.min() + 0.05)


@pytest.mark.parametrize("framed", [False, True], ids=["page", "notebook"])
@pytest.mark.parametrize(
    ("scheme", "forced", "automatic"),
    [("dark", "active", False), ("light", "none", True), ("dark", "none", True)],
)
def test_every_label_stands_out(visit, html, framed, scheme, forced, automatic):
    text = html("comparison")
    if framed:
        text = f"<!doctype html><meta charset=utf-8><html style='color-scheme:dark'>{frame(text)}"
    page = visit(text, color_scheme=scheme, forced_colors=forced, device_scale_factor=2)
    session = page.context.new_cdp_session(page.frames[-1])
    session.send("Emulation.setAutoDarkModeOverride", {"enabled": automatic})
    svg = (page.frame_locator("iframe") if framed else page).locator("[data-chart=pr] svg")
    image = imread(BytesIO(svg.screenshot()))
    assert min(contrast(image, np.multiply(box, 2)) for box in svg.evaluate(BOXES)) > 4.5


def test_a_plot_can_be_read_under_a_dark_style(made):
    with matplotlib.style.context("dark_background"):
        figure = Figure(dpi=200, layout="constrained")
        ax = made("priced").plot("pr", ax=figure.subplots())
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    image = np.asarray(canvas.buffer_rgba())[::-1] / 255
    texts = [ax.xaxis.label, *ax.get_yticklabels(), *ax.get_legend().get_texts()]
    assert min(contrast(image, text.get_window_extent().extents) for text in texts) > 4.5
