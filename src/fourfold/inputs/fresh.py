"""New rows for a rule to be applied to: no truth, only the columns that the rule reads."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.errors import InputError, first_few
from fourfold.inputs.engine import collect
from fourfold.inputs.labels import Classes
from fourfold.inputs.opening import open_table
from fourfold.inputs.survey import require_finite, survey
from fourfold.inputs.table import Request, Table
from fourfold.tally.rows import Array


def is_table(data: Any) -> bool:
    """Whether this holds named columns, as against being the values of one."""
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    named = hasattr(type(data), "columns") or nw.dependencies.is_pandas_dataframe(data)
    return isinstance(data, str | os.PathLike | Mapping) or named


def read_fresh(table: Table, wanted: Mapping[str, Request]) -> dict[str, Array]:
    """Every row gets an answer, so none may lack a value."""
    read = table.read(wanted)
    found = survey(read.frame, wanted, read.names)
    for key, request in wanted.items():
        if found.contents[key].missing:
            fix = "fill them in, or leave those rows out."
            raise found.refuse(key, nw.col(key).is_null(), f"has no {request.role}", fix)
        if key.startswith("price"):
            require_finite(found, key)
    frame = collect(read.frame.select(*wanted, "row"))
    return {series.name: series.to_numpy() for series in frame.iter_columns()}


def class_columns(
    data: Any, scores: Any, classes: Classes, places: Sequence[int]
) -> tuple[Table, list[Any]]:
    """The score of each class: columns named after the classes, or where the report found it."""
    if scores is None or is_table(scores):
        table = open_table(data if scores is None else scores)
        named = [
            [name for name in table.columns if classes.named_by(name) == code]
            for code in range(len(classes.labels))
        ]
        if all(len(names) == 1 for names in named):
            return table, [names[0] for names in named]
    elif np.ndim(scores) == 2 and np.shape(scores)[1] == len(classes.labels):
        return open_table(None), list(np.transpose(scores)[list(places)])
    elif np.shape(scores) == (len(classes.labels),) and isinstance(scores[0], str):
        return open_table(data), [scores[place] for place in places]
    raise InputError(
        "The rule needs one score for each class.",
        fix="pass columns named after the classes, or score= as an array or a list of column "
        "names in the order "
        f"{first_few((classes.labels[code] for code in np.argsort(places)), 12)}.",
    )
