"""Click commands, built from the declarations in `spec`.

Values stay text: the Python interface checks them.
"""

import re
import shlex
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import click

from fourfold.cli.delivering import deliver
from fourfold.errors import InputError, first_few, flag
from fourfold.spec.commands import Command
from fourfold.spec.costs import COSTS, Costs
from fourfold.spec.parameter import Parameter
from fourfold.spec.parameters import DELIVERY


class ShellCommand(click.Command):
    """A registered command. Its options are built when first needed, since some load NumPy."""

    def __init__(self, declared: Command) -> None:
        super().__init__(declared.name, help=declared.help)
        self.declared = declared
        del self.params

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        files, parameters = self.declared.files, self.declared.parameters.values()
        options = [_option(one) for one in parameters if one.only_in != "python"]
        if not files:
            return [*options]
        return [click.Argument(["files"], nargs=-1, required=files == "required"), *options]

    def invoke(self, ctx: click.Context) -> None:
        declared, given = self.declared, dict(ctx.params)
        files = given.pop("files", ())
        delivery = {
            name: given.pop(name)
            for name, shared in DELIVERY.items()
            if declared.parameters.get(name) is shared
        }
        arguments = arguments_of(given, priced="costs" in declared.parameters)
        result = (declared.run or declared.call)(files, arguments)
        if isinstance(result, str):
            print(result)
            return
        # Only a result that was made from files is worth making again.
        typed = shlex.join(["fourfold", *ctx.obj]) if files else None
        deliver(result, given | delivery, typed)


def _option(declared: Parameter) -> click.Option:
    names = [*(declared.flags or [flag(declared.name)]), declared.name]
    help = re.sub(r"`(\w+)`", lambda name: flag(name[1]), declared.help)
    if not declared.metavar:
        return click.Option(names, help=help, is_flag=True, default=None)
    if declared.repeats:
        return click.Option(names, metavar=declared.metavar, help=f"{help} Repeats.", multiple=True)
    return click.Option(
        names,
        metavar=declared.metavar,
        help=help,
        type=click.Choice(declared.choices, case_sensitive=False) if declared.choices else None,
        required=declared.required,
        multiple=True,
        callback=_only_value,
    )


def _only_value(context: click.Context, given: click.Parameter, values: tuple[str, ...]) -> Any:
    """Given an option twice, Click would drop the first value without a word."""
    if len(values) > 1:
        raise InputError(
            f"{given.opts[-1]} takes one value, but was given more than once.",
            found=first_few(values),
            fix="keep one.",
        )
    return values[0] if values else None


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
