"""How a command's options become the arguments of the Python interface."""

import re
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from fourfold.errors import InputError

if TYPE_CHECKING:
    from fourfold.report.report import GatedResult

Result = TypeVar("Result", bound="GatedResult[Any]")

# These shape a finished result, or say where it goes.
_AFTERWARDS = ("files", "form", "output", "require", "title", "positive_name", "no_rows")
# In thousands, or in lakhs and crores.
_GROUPED = re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?")
_DIGITS_AND_MARKS = re.compile(r"[-+\d.,'\s]*")


def data_of(files: tuple[str, ...]) -> Any:
    return files[0] if len(files) == 1 else list(files) or None


def arguments_of(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, in the order typed, with the prices gathered into `costs`."""
    found = {
        name: value
        for name, value in given.items()
        if value not in (None, ()) and name not in _AFTERWARDS
    }
    currency = found.pop("currency", None)
    prices = {
        name.removesuffix("_cost"): _price(name, found.pop(name))
        for name in list(found)
        if name.endswith("_cost")
    }
    if "cost_matrix" in found:
        prices["matrix"] = found.pop("cost_matrix")
    if prices:
        from fourfold.spec.costs import Costs

        found["costs"] = Costs(**prices, currency=currency)
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in found.items()
    }


def finish(result: Result, given: Mapping[str, Any]) -> Result:
    """Apply the options that shape a finished report or comparison."""
    typed = shlex.join(["fourfold", *click.get_current_context().obj])
    result = result.with_words(
        title=given["title"],
        positive_name=given["positive_name"],
        command=None if result.about.shared else result.about.command or typed,
    )
    if given["require"]:  # first, since the shared form lacks some of the figures
        result = result.with_requirements(given["require"])
    return result.without_rows() if given["no_rows"] else result


def _price(name: str, text: str) -> Any:
    """A price that is no number names a column, unless it looks like a number gone wrong."""
    try:
        return float(text.replace(",", "") if _GROUPED.fullmatch(text.strip()) else text)
    except ValueError:
        if not _DIGITS_AND_MARKS.fullmatch(text):
            return text
    raise InputError(
        f"--{name.replace('_', '-')} cannot be {text!r}.",
        fix="write a number such as 15000, 15,000 or 12.5, or the name of a column.",
    )
