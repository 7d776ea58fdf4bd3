"""One page that works offline, reads without its script, prints, and fits a phone."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fourfold.render.charts.svg import to_svg
from fourfold.render.document import visible
from fourfold.render.html.layout import lay_out
from fourfold.render.provenance import made_with

_NOTEBOOK_HEIGHT = 760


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
    """For a notebook: in a frame of its own, so that no style or script crosses either way."""
    style = f"width:100%;height:{_NOTEBOOK_HEIGHT}px;border:0;resize:vertical;background:#fff"
    return (
        f'<iframe title="fourfold" sandbox="allow-scripts" style="{style}" '
        f'srcdoc="{escape(page)}"></iframe>'
    )


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals["svg"] = lambda name, chart: Markup(to_svg(name, chart))
    return environment
