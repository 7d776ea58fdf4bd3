"""Which columns, in which files, make up each model of a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.errors import InputError, first_few, in_shell
from fourfold.io.files import FileOptions
from fourfold.io.opening import open_each, open_side_by_side, open_table
from fourfold.io.table import InputTable
from fourfold.prepare.columns import OUTPUT_ROLES, are_names, has_column
from fourfold.spec.roles import Outputs

MOST_MODELS = 100


def open_models(
    data: Any, outputs: Mapping[str, Any], *, sheet: str | None, encoding: str | None, on: Any
) -> tuple[InputTable, tuple[Outputs, ...]]:
    """The table of a comparison, and each model's columns in it.

    `outputs` holds what was passed as `score`, `prediction` and `grade`.
    """
    models = _listed(outputs)
    named = isinstance(data, Mapping) and len(data) > 1 and all(map(_is_table, data.values()))
    if not named and not (isinstance(data, list | tuple) and len(data) > 1 and _is_table(data[0])):
        return open_table(data, sheet=sheet, encoding=encoding, on=on), _checked(models)
    stores = open_each(list(data.values() if named else data), FileOptions(sheet, encoding))
    if len(models) > 1 and not named and len({store.columns for store in stores}) == 1:  # shards
        return open_table(stores, on=on), _checked(models)
    roles = [name for model in models for name in _column_names(model)]
    table = open_side_by_side(stores, on=on, roles=roles)
    if len(models) == 1:  # the same column in each file
        names = [str(name) for name in data] if named else table.part_names
        holders = [
            part for part, columns in enumerate(table.part_columns) if _holds(columns, models[0])
        ]
        holders = holders if len(holders) > 1 else list(range(len(names)))
        return table, _checked(
            [replace(models[0], name=names[part], part=part) for part in holders]
        )
    parts = [
        next(
            (part for part, columns in enumerate(table.part_columns) if _holds(columns, model)),
            None,
        )
        for model in models
    ]
    return table, _checked(
        [replace(model, part=part) for model, part in zip(models, parts, strict=True)]
    )


def _is_table(value: Any) -> bool:
    frame = nw.from_native(value, pass_through=True)
    return isinstance(value, str | PathLike) or isinstance(frame, nw.DataFrame | nw.LazyFrame)


def _column_names(model: Outputs) -> list[str]:
    outputs = [getattr(model, role) for role in OUTPUT_ROLES]
    values = [value for given in outputs for value in (given if are_names(given) else [given])]
    return [value for value in values if isinstance(value, str)]


def _holds(columns: Sequence[str], model: Outputs) -> bool:
    """Whether these headers include the model's output."""
    given = next(
        value for value in (model.score, model.prediction, model.grade) if value is not None
    )
    names = given if are_names(given) else [given]
    return all(isinstance(name, str) and has_column(columns, name) for name in names)


def _listed(outputs: Mapping[str, Any]) -> list[Outputs]:
    """The models that these outputs name. A name with a score and a prediction is one model."""
    models: dict[str, dict[str, Any]] = {}
    for role, given in outputs.items():
        for name, value in _named(given, len(models)):
            if role in models.setdefault(name, {}):
                raise InputError(f"The model {name!r} is given twice.", fix="name each model once.")
            models[name][role] = value
    return [Outputs(name, **roles) for name, roles in models.items()]


def _named(given: Any, before: int) -> list[tuple[str, Any]]:
    """Each model in one role's argument, with its name. `before` models are already numbered."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    several = isinstance(given, list | tuple) and (
        are_names(given) or not given or np.ndim(given[0]) > 0
    )
    values = list(given) if several else [given]
    names = [value if isinstance(value, str) else getattr(value, "name", None) for value in values]
    if not are_names(given) and (
        len(set(names)) < len(names) or not all(isinstance(name, str) and name for name in names)
    ):
        names = [f"model {before + place}" for place in range(1, len(values) + 1)]
    return list(zip(map(str, names), values, strict=True))


def _checked(models: Sequence[Outputs]) -> tuple[Outputs, ...]:
    """The models, with names made unique; too few or too many are refused."""
    if not 2 <= len(models) <= MOST_MODELS:
        raise InputError(
            f"A comparison takes 2 to {MOST_MODELS} models, but got {len(models):,}.",
            found=first_few(model.name for model in models) or None,
            fix="repeat --score, --prediction or --grade for each model, or give one file for each."
            if in_shell()
            else "pass score=, prediction= or grade= a list or a mapping with an entry for each "
            "model, or pass a list of tables, one for each.",
        )
    names = [model.name for model in models]
    return tuple(
        replace(model, name=f"{model.name} ({place})") if names.count(model.name) > 1 else model
        for place, model in enumerate(models, start=1)
    )
