"""fourfold compare"""

from typing import Any

import click

from fourfold.cli.arguments import arguments_of, data_of, finish
from fourfold.cli.delivering import deliver
from fourfold.cli.options import EVALUATING, files, option, shared
from fourfold.errors import InputError

_MODELS = [
    option("score", "COLUMN", "A model's score. Repeats.", repeats=True),
    option("prediction", "COLUMN", "A model's labels or numbers. Repeats.", repeats=True),
    option("confidence", "COLUMN", "For each --prediction: its probability.", repeats=True),
    option("grade", "COLUMN", "A model's grade for each item. Repeats.", repeats=True),
    option("model", "NAME=A,B,C", "A model with a score for each class. Repeats.", repeats=True),
]


@click.command("compare", params=[files(), *shared("truth"), *_MODELS, *shared(EVALUATING)])
def command(**given: Any) -> None:
    """Compare models on the same rows: is the difference real?

    FILES are one file with every model, or a file for each. The first model named is the one to
    beat.
    """
    from fourfold.commands.compare.api import compare

    arguments: dict[str, Any] = {}
    for name, value in arguments_of(given).items():
        if given["model"] and name in ("score", "model"):
            named = (
                map(_named_columns, value) if name == "model" else zip(value, value, strict=True)
            )
            arguments.setdefault("score", {}).update(named)
        else:
            arguments[name] = value
    deliver(
        finish(compare(data_of(given["files"]), **arguments, require=given["require"]), given),
        given,
    )


def _named_columns(text: str) -> tuple[str, Any]:
    name, _, columns = text.partition("=")
    if not (name.strip() and columns.strip()):
        raise InputError(
            f"--model cannot be {text!r}.", fix="write it as NAME=column,column,column."
        )
    return name.strip(), [column.strip() for column in columns.split(",")]
