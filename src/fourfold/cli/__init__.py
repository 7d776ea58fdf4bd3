"""The command line.

Exit 0: done. 1: a requirement was not met. 2: bad input or usage. 130: stopped with Ctrl-C.
"""

import gc
import os
import sys

import click

from fourfold.cli.commands import advise, audit, compare, demo, impact, report, summarize
from fourfold.cli.watching import watched
from fourfold.errors import InputError
from fourfold.version import __version__


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=[one.command for one in (report, compare, audit, advise, impact, summarize, demo)],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="fourfold %(version)s")
def group() -> None:
    """The truth about a model's predictions: counts, baselines, intervals and money."""


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a legacy code page has no rupee sign
            stream.reconfigure(errors="backslashreplace")
    try:
        with watched():
            group(arguments, prog_name="fourfold", obj=arguments, standalone_mode=False)
    except (KeyboardInterrupt, click.Abort):
        sys.exit(130)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except InputError as error:
        from fourfold.render.document import visible

        print("Error:", "\n".join(map(visible, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)
    sys.exit(0)


def run() -> None:
    """`main`, as a process of its own. Most of a short run is imports, which leave no garbage."""
    gc.set_threshold(200_000)
    # Our matrices are small, and idle BLAS threads spin on the cores that Polars needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        main()
    finally:
        gc.freeze()
