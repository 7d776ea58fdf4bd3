"""The command line.

Exit 0: done. 1: a requirement was not met. 2: bad input or usage. 130: stopped with Ctrl-C.
"""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from fourfold import __version__
from fourfold.cli import commands
from fourfold.cli.watching import watched
from fourfold.errors import InputError

_FIRST = ("report", "compare", "audit", "advise", "impact")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"fourfold {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """The truth about a model's predictions: counts, baselines, intervals and money."""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = [module.name for module in iter_modules(commands.__path__)]
    for name in sorted(names, key=lambda name: (*_FIRST, name).index(name)):
        app.command(name)(import_module(f"{commands.__name__}.{name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a legacy code page has no rupee sign
            stream.reconfigure(errors="backslashreplace")
    try:
        with watched():
            build()(arguments, prog_name="fourfold", obj=arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except InputError as error:
        from fourfold.render.document import visible

        print("Error:", "\n".join(map(visible, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)
