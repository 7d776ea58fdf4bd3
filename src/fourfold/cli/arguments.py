"""How a command's options become the arguments of the Python interface."""

from collections.abc import Mapping
from typing import Any

from fourfold.spec.costs import COSTS, Costs


def arguments_of(given: Mapping[str, Any], priced: bool = True) -> dict[str, Any]:
    """The options that were given, in the order typed. If `priced`, the prices become `costs`."""
    arguments = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in given.items()
        if value not in (None, ())
    }
    prices: dict[str, Any] = {}
    for field, declared in COSTS.items():
        if priced and declared.name in arguments:
            text = arguments.pop(declared.name)
            prices[field] = declared.parse(declared.name, text) if declared.parse else text
    if prices.keys() - {"currency"}:
        arguments["costs"] = Costs(**prices)
    return arguments
