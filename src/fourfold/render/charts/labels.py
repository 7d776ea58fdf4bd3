"""Users' names as chart labels: short enough to fit, and never two alike."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from itertools import zip_longest
from pathlib import Path
from unicodedata import category, east_asian_width

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

from fourfold.render.safety import visible
from fourfold.render.wording import label

TEXT_SIZE = 10.5


def distinct_labels(names: Iterable[object], most: int = 26) -> dict[str, str]:
    """In order, each name's label and the name in full.

    Names that would be cut to the same label keep the part where they differ. Where that is not
    enough, they are numbered.
    """
    texts = [_as_typed(name) for name in names]
    alike = defaultdict(set)
    for text in texts:
        alike[_cut(text, most)].add(text)
    labels: dict[str, str] = {}
    for text in texts:
        unique = short = _cut_apart(text, alike[_cut(text, most)], most)
        number = 1
        while unique in labels:
            number += 1
            unique = f"{_cut(short, most - 4)} ({number})"
        labels[unique] = text
    return labels


def shortened(value: object, most: int = 26) -> str:
    """The label of a name that stands alone."""
    return _cut(_as_typed(value), most)


def width(text: str) -> float:
    """The text's width in points: the sum of its glyphs' advances in DejaVu Sans.

    That is the font of `plot`. On the page the browser picks one, and the usual ones are narrower.
    """
    return TEXT_SIZE * sum(map(_advance, text))


@cache
def _advance(letter: str) -> float:
    """In ems. A letter that the font lacks is taken for a square if East Asian, else for an n."""
    font = _font()
    if index := font.get_char_index(ord(letter)):
        return font.load_glyph(index, LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
    if category(letter) == "Mn":  # set above or below another
        return 0.0
    return 1.0 if east_asian_width(letter) in ("W", "F") else _advance("n")


@cache
def _font() -> FT2Font:
    """Not the copy that Matplotlib shares between figures, as loading a glyph changes it."""
    return FT2Font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))


def _as_typed(value: object) -> str:
    return visible(label(value)).translate({0xFFFE: "\ufffd", 0xFFFF: "\ufffd"})


def _fits(text: str, most: int) -> bool:
    return len(text) <= most and width(text) <= width("n") * most


def _cut(text: str, most: int) -> str:
    """The text, less enough of its middle to fit, as names often differ at the end."""
    kept = min(len(text), most)
    short = text
    while not _fits(short, most):
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return short


def _cut_apart(text: str, alike: Collection[str], most: int) -> str:
    """As much as fits of the start, and of each word where another name first parts from it."""
    forks = {_first_difference(text, other) for other in alike if other != text}
    for size in range(most if forks else 0, 0, -1):
        starts = [
            len(re.sub(rf"[^\W_]{{0,{size // 2}}}\Z", "", text[:fork])) for fork in (0, *forks)
        ]
        kept = {place for start in starts for place in range(start, start + size)}
        letters = "".join(one if place in kept else "…" for place, one in enumerate(text))
        if _fits(short := re.sub(" ?…+", "…", letters), most):
            return short
    return _cut(text, most)


def _first_difference(text: str, other: str) -> int:
    return next(place for place, (a, b) in enumerate(zip_longest(text, other)) if a != b)
