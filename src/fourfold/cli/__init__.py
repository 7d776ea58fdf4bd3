"""The command line.

Exit 0: done. 1: a requirement was not met. 2: bad input or usage, or output that cannot be written.
3: out of memory, or an internal error. 130: stopped with Ctrl-C.
"""

import gc
import os
import sys
from io import StringIO
from typing import TextIO

import click

from fourfold.cli.building import ShellCommand
from fourfold.cli.delivering import UnmetRequirementError
from fourfold.cli.watching import try_to_write, watched
from fourfold.errors import InputError, speaking_to_a_shell
from fourfold.spec.commands import commands
from fourfold.version import __version__


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=[ShellCommand(declared) for declared in commands() if declared.help],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="fourfold %(version)s")
def group() -> None:
    """The truth about a model's predictions: counts, baselines, intervals and money."""


def main(arguments: list[str] | None = None) -> None:
    """Run one command line and raise SystemExit. It leaves the process as it found it."""
    arguments = sys.argv[1:] if arguments is None else arguments
    code, complaint = _outcome(arguments)
    if sys.stderr is not None:  # a complaint that cannot be made does not change the code
        try_to_write(sys.stderr, complaint)
    sys.exit(code)


def _outcome(arguments: list[str]) -> tuple[int, str]:
    """The exit code and the text for standard error. Nothing escapes, as Python would exit 1."""
    try:
        with watched(), speaking_to_a_shell():
            group(arguments, prog_name="fourfold", obj=arguments, standalone_mode=False)
    except UnmetRequirementError:
        return 1, ""
    except (KeyboardInterrupt, click.Abort):
        return 130, ""
    except click.ClickException as error:
        error.show(usage := StringIO())
        return 2, usage.getvalue()
    except (InputError, OSError) as error:
        from fourfold.render.safety import visible

        return 2, "Error: " + "".join(f"{visible(line)}\n" for line in str(error).split("\n"))
    except MemoryError:
        return 3, "Error: There is not enough memory.\n"
    except SystemExit as stop:  # Click exits 1 when a pipe breaks
        return (2 if stop.code == 1 else int(stop.code or 0)), ""
    except BaseException:  # a panic in Polars is no Exception
        from traceback import format_exc

        return 3, f"{format_exc()}Error: This is a fault in fourfold, not in your input.\n"
    return 0, ""


def run() -> None:
    """`main`, as a process of its own. Most of a short run is imports, which leave no garbage."""
    gc.set_threshold(200_000)
    # Our matrices are small, and idle BLAS threads spin on the cores that Polars needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        main()
    finally:
        gc.freeze()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            _flush_or_abandon(stream)


def _flush_or_abandon(stream: TextIO) -> None:
    """A stream that fails is pointed at the null device, or Python would try it again at exit."""
    try:
        stream.flush()
    except OSError:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
