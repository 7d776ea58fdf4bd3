"""The page as HTML: its template filled in, with users' text escaped and kept in order."""

import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fourfold.render.blocks import Figures
from fourfold.render.charts.svg import to_svg
from fourfold.render.safety import direction_runs, visible, with_direction_marks
from fourfold.report.page.layout import lay_out
from fourfold.report.page.provenance import made_with

_NOTEBOOK_HEIGHT = 760
_NEGATIVE = re.compile(r"(?<![^\s(])(-\D{1,4}?\d\S{0,24})")


def to_html(result: Any) -> str:
    page = lay_out(result)
    script = _asset("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    template = _environment().get_template("page.html")
    return template.render(
        page=page,
        footer=made_with(result.about),
        style=_asset("page.css"),
        script=script,
        digest=digest,
    )


def framed(page: str) -> str:
    """The page in an iframe, for a notebook, so that no style or script crosses either way."""
    style = f"width:100%;height:{_NOTEBOOK_HEIGHT}px;border:0;resize:vertical;background:#fff"
    return (
        f'<iframe title="fourfold" sandbox="allow-scripts" style="{style}" '
        f'srcdoc="{escape(page)}"></iframe>'
    )


def _asset(name: str) -> Markup:
    return Markup(files("fourfold.report.page").joinpath(name).read_text(encoding="utf-8"))


def _text(text: str, rest: Callable[[str], str] = str) -> Markup:
    """Escaped text, with each right-to-left run isolated. `rest` marks up what lies between."""
    runs = enumerate(direction_runs(visible(text)))
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(run) if place % 2 else rest(run) for place, run in runs
    )


def _title(text: str) -> Markup:
    """The title for a browser's tab, which takes direction marks but no markup."""
    return Markup.escape(with_direction_marks(visible(text)))


def _unbroken(text: str) -> Markup:
    return Markup('<span class="n">{}</span>').format(_text(text))


def _signs_kept(text: str) -> Markup:
    """Text in which no negative amount is split between lines.

    A browser would break a line between a minus and a currency sign, turning loss to gain.
    """
    parts = _NEGATIVE.split(text)
    return Markup().join(_unbroken(part) if place % 2 else part for place, part in enumerate(parts))


def _numbers(cell: str) -> Markup:
    """A cell of numbers, which breaks only between two of them. Its note is set smaller."""
    parts, note = (cell.parts, cell.note) if isinstance(cell, Figures) else ((cell,), "")
    ends = Markup(" to ").join(map(_unbroken, parts))
    return ends + Markup(" <small>({})</small>").format(_text(note)) if note else ends


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fourfold.report.page", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: _text(value) if type(value) in (str, Figures) else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "prose": partial(_text, rest=_signs_kept),
        "numbers": _numbers,
        "tab_title": _title,
    }
    environment.globals["svg"] = lambda name, chart: Markup(to_svg(name, chart))
    return environment
