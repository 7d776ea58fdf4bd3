"""A chart on the user's own axes, for notebooks and slides."""

from functools import cache
from textwrap import fill

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.typing import ColorType

from fourfold.render.charts.style import AS_TYPED, INK, PALE, Chart
from fourfold.render.safety import visible, with_direction_marks


def plot(chart: Chart, ax: Axes | None) -> Axes:
    """Draw the chart with its title, on these axes or else on a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot  # so that a notebook shows the figure

        ax = pyplot.subplots(figsize=(6, 1.4 + chart.height / 65), layout="constrained")[1]
    chart.draw(ax)
    if trail := chart.trail:
        if trail.y is None:
            ax.axvline(trail.x[trail.start], color=INK, linewidth=1)
        else:
            ax.plot(trail.x[trail.start], trail.y[trail.start], "o", color=INK)
    key = ax.get_legend()
    above = key.get_window_extent().height * 72 / ax.figure.dpi if key else 0
    lines = fill(visible(chart.title), 44, max_lines=5, placeholder="…").split("\n")
    title = "\n".join(map(with_direction_marks, lines))
    heading = ax.set_title(title, loc="left", pad=above + 10, color=INK, **AS_TYPED)
    # Under a dark style, the plot keeps the ground that its colours were chosen for.
    if _is_dark(ax.get_facecolor()):
        ax.set_facecolor("white")
    if _is_dark(ax.figure.get_facecolor()):
        ax.tick_params(labelcolor=PALE)
        for text in (heading, ax.xaxis.label, ax.yaxis.label, *(key.get_texts() if key else ())):
            text.set_color(PALE)
    for text in ax.findobj(Text):
        _add_fallback_fonts(text)
    return ax


def _is_dark(colour: ColorType) -> bool:
    *channels, opacity = to_rgba(colour)
    return opacity > 0.5 and sum(channels) < 1.5


def _add_fallback_fonts(text: Text) -> None:
    """Add installed fonts as fallbacks for the text's letters: Matplotlib's lacks most scripts."""
    families = [*text.get_fontfamily()]
    for letter in dict.fromkeys(text.get_text()):
        if not letter.isascii() and (family := _family_with(letter)) and family not in families:
            families.append(family)
    text.set_fontfamily(families)


@cache
def _family_with(letter: str) -> str | None:
    upright = [
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    ]
    upright.sort(key=lambda font: (font.name != "DejaVu Sans", "Sans" not in font.name, font.name))
    return next(
        (one.name for one in upright if FT2Font(one.fname).get_char_index(ord(letter))), None
    )
