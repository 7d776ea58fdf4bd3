"""The commands by name. Each is a folder of `fourfold.commands`, declared in its `command.py`.

A declaration names its parts and imports none, so that `fourfold --help` loads no NumPy, and the
layers beneath `commands` can show and open any result.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Literal

from fourfold.spec.parameter import Parameter
from fourfold.spec.parameters import taken_by

FOLDERS = (
    "report",
    "compare",
    "audit",
    "advise",
    "impact",
    "summary",
    "crossval",
    "demo",
)
"""A name here registers the folder of that name."""


@dataclass(frozen=True)
class ResultKind:
    """What a command gives. Each part is named as `module:attribute`, and loaded when needed."""

    name: str
    """The `kind` in its JSON, which can never change."""
    result: str
    """The class that a user meets. Its `from_document` opens a saved one."""
    document: str | None = None
    """The function from a result to its blocks of text."""
    charts: str | None = None
    """The function from a result to its charts by name."""


@dataclass(frozen=True)
class Command:
    """A function of the Python interface, a command of the shell, or both."""

    name: str
    help: str | None
    """For `--help`. None where only Python has it."""
    function: str | None = None
    """Its name in `fourfold`. None where only the shell has it."""
    kind: ResultKind | None = None
    """None where it gives another command's."""
    files: Literal["required", "optional"] | None = None
    own: Callable[[], Mapping[str, Parameter]] = dict
    """The parameters that it alone takes, and the shared ones that it words its own way."""
    run: Callable[[Sequence[str], dict[str, Any]], Any] | None = None
    """From the shell's files and options to a result or a line of text, where that takes more
    than a `call`."""

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """All that it takes: its own, then the shared ones in the order of the table."""
        own = self.own()
        return {
            **own,
            **{name: one for name, one in taken_by(self.name).items() if name not in own},
        }

    def call(self, files: Sequence[str], arguments: Mapping[str, Any]) -> Any:
        """Call its function, with any files as the data."""
        data = [files[0] if len(files) == 1 else list(files)] if files else []
        return resolve_name(f"fourfold:{self.function}")(*data, **arguments)


def commands() -> Iterator[Command]:
    """Every command, in the order of `--help`."""
    return (resolve_name(f"fourfold.commands.{folder}.command:COMMAND") for folder in FOLDERS)


def result_kinds() -> dict[str, ResultKind]:
    """Every kind of result, by the `kind` in its JSON."""
    return {command.kind.name: command.kind for command in commands() if command.kind}
