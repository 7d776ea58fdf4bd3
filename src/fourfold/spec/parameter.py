"""The declaration of one role or option, from which its checks, its flag and its docs follow."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

from fourfold.tasks.registry import TaskName

ColumnKind = Literal["number", "label", "key", "time"]
"""How a role's cells are read: the values of `io.table.Kind`."""

EVALUATING = ("report", "compare")
"""The commands that evaluate a table of predictions."""
MEASURING = (*EVALUATING, "cross_validate")
"""Those that measure rows, whoever made the predictions."""
REPORTING = (*MEASURING, "Summary.report")
"""Those that give a report or a comparison."""


@dataclass(frozen=True)
class Parameter:
    """A keyword of the Python interface, and the command-line option of the same name."""

    metavar: str
    """What stands for the value in `--help`. Empty for a switch, which takes none."""
    help: str
    """A name in backticks is another parameter, and is shown in the caller's terms."""
    commands: tuple[str, ...] = ()
    """The commands that take it. One that a command declares for itself needs none."""
    _: KW_ONLY
    name: str = ""
    """Filled in by `named` or `declared_in`."""
    python_help: str | None = None
    """In place of `help`, where Python takes more than the shell can."""
    column: ColumnKind | None = None
    """Set for a role, and for a price that may be a column."""
    parse: Callable[[str, Any], Any] | None = None
    """From the name and what was passed, to the checked value. None leaves it as passed."""
    tasks: tuple[TaskName, ...] = ()
    """The tasks that it applies to, the usual one first. Empty for all."""
    needs_scores: bool = False
    repeats: bool = False
    """Its flag may be given several times, which makes a list."""
    only_in: Literal["python", "shell"] | None = None
    flags: tuple[str, ...] = ()
    """Every spelling in the shell, where the name with dashes is not the only one."""
    choices: tuple[str, ...] = ()
    """What the shell accepts, where it is the one to check."""
    required: bool = False


def named(**parameters: Parameter) -> dict[str, Parameter]:
    """A table of parameters, each knowing its name."""
    return {name: replace(one, name=name) for name, one in parameters.items()}


def declared_in(holder: type) -> dict[str, Parameter]:
    """The table of a dataclass whose fields are `Annotated` with their declarations."""
    hints = holder.__annotations__.items()
    return named(**{name: one for name, hint in hints for one in getattr(hint, "__metadata__", ())})
