"""The declaration of `fourfold compare` and `compare`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fourfold.errors import InputError, option
from fourfold.spec.commands import Command, ResultKind
from fourfold.spec.parameter import Parameter, named
from fourfold.spec.roles import OUTPUTS, ROLES


def _own() -> dict[str, Parameter]:
    helps = {
        "score": "A model's score.",
        "prediction": "A model's labels or numbers.",
        "grade": "A model's grade for each item.",
        "confidence": "For each `prediction`: its probability.",
    }
    return named(
        truth=ROLES["truth"],
        **{name: replace(OUTPUTS[name], help=help, repeats=True) for name, help in helps.items()},
        model=Parameter(
            "NAME=A,B,C", "A model with a score for each class.", repeats=True, only_in="shell"
        ),
    )


def _run(files: Sequence[str], typed: dict[str, Any]) -> Any:
    """With `--model`, it and `--score` become one mapping from name to columns, as typed."""
    arguments: dict[str, Any] = {}
    for name, value in typed.items():
        if "model" in typed and name in ("score", "model"):
            models = map(_model, value) if name == "model" else zip(value, value, strict=True)
            arguments.setdefault("score", {}).update(models)
        else:
            arguments[name] = value
    return COMMAND.call(files, arguments)


def _model(text: str) -> tuple[str, Any]:
    name, _, columns = text.partition("=")
    if not (name.strip() and columns.strip()):
        raise InputError(
            f"{option('model')} cannot be {text!r}.", fix="write it as NAME=column,column,column."
        )
    return name.strip(), [column.strip() for column in columns.split(",")]


COMMAND: Command = Command(
    "compare",
    """Compare models on the same rows: is the difference real?

    FILES are one file with every model, or a file for each. The first model named is the one to
    beat.
    """,
    function="compare",
    kind=ResultKind(
        "comparison",
        "fourfold.commands.compare.api:Comparison",
        document="fourfold.commands.compare.section:document",
        charts="fourfold.commands.compare.charts:charts",
    ),
    files="required",
    own=_own,
    run=_run,
)
