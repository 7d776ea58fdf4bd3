"""The columns that must be read for the roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.engine.rows import BLOCK, Array, blocks
from fourfold.errors import InputError, first_few
from fourfold.io.table import InputTable, Kind, Request
from fourfold.spec.costs import Costs
from fourfold.spec.roles import Roles

MOST_SEARCHED_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class ColumnPlan:
    """The columns to read, under the keys that the checked frame will use."""

    requests: Mapping[str, Request]
    scores: tuple[Mapping[str, str | None], ...]
    """For each model, its score columns' keys, each with its name if it has one."""
    features: Mapping[str, str | None]
    """The keys of the `by` columns, each with the name it was given in a mapping."""
    searched: tuple[str, ...]
    """Those of them that `by="auto"` added."""
    table: InputTable
    """For the checks that need a second look at the data."""

    @cached_property
    def truth_is_text(self) -> bool:
        """Whether the truth was text as given, even if it has since been read as numbers."""
        as_typed = {"truth": replace(self.requests["truth"], kind=Kind.KEY)}
        dtype = self.table.read(as_typed).frame.collect_schema()["truth"]
        return dtype == nw.String

    def other_columns(self, used: Sequence[str]) -> list[str]:
        return _unused(self.table, used)


def plan_columns(table: InputTable, roles: Roles, costs: Costs | None) -> ColumnPlan:
    _check_complete(table, roles)
    kinds = {"weight": Kind.NUMBER, "cluster": Kind.KEY, "time": Kind.TIME, "id": Kind.KEY}
    kinds |= dict.fromkeys(["truth", "split", "fold"], Kind.LABEL)
    requests = {
        role: Request(getattr(roles, role), kind, role)
        for role, kind in kinds.items()
        if getattr(roles, role) is not None
    }
    for name, price in (costs.per_row if costs else {}).items():
        requests[f"price_{name}"] = Request(price, Kind.NUMBER, f"{name} cost")
    scores = []
    for number, model in enumerate(roles.models):
        columns = _score_columns(model.score, table.columns)
        scores.append({f"score{number}_{i}": name for i, (name, _) in enumerate(columns)})
        for key, (_, value) in zip(scores[-1], columns, strict=True):
            requests[key] = Request(value, Kind.NUMBER, "score", model.part)
        for role in ("prediction", "grade"):
            if (value := getattr(model, role)) is not None:
                requests[f"{role}{number}"] = Request(value, Kind.LABEL, role, model.part)
        if model.confidence is not None:
            request = Request(model.confidence, Kind.NUMBER, "confidence", model.part)
            requests[f"confidence{number}"] = request
    features: dict[str, str | None] = {}
    searched = []
    for title, value in _by_columns(table, roles.by):
        auto = isinstance(value, str) and value == "auto" and "auto" not in table.columns
        for column in _other_columns(table, requests, roles) if auto else [value]:
            key = f"by{len(features)}"
            requests[key], features[key] = (
                Request(column, Kind.LABEL, "searched" if auto else "by"),
                title,
            )
            searched += [key] if auto else []
    return ColumnPlan(requests, tuple(scores), features, tuple(searched), table)


def are_names(value: Any) -> bool:
    """Whether this is a list of column names."""
    listed = isinstance(value, list | tuple) and len(value) > 0
    return listed and isinstance(value[0], str) and all(isinstance(item, str) for item in value)


def has_column(columns: Sequence[str], name: str) -> bool:
    return name.strip().casefold() in {column.strip().casefold() for column in columns}


def _score_columns(score: Any, headers: Sequence[str]) -> list[tuple[str | None, Any]]:
    """One (name, column) for a plain score, and one for each class otherwise."""
    if score is None:
        return []
    if isinstance(score, str):
        return [(score, score)]
    if isinstance(score, Mapping):
        return [(str(label), value) for label, value in score.items()]
    if are_names(score):
        numbers = all(item.replace(".", "", 1).isdigit() for item in score[:1000])
        if not numbers or (len(set(score)) == len(score) and not set(headers).isdisjoint(score)):
            return [(name, name) for name in score]
    frame = nw.from_native(score, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return [(str(column.name), column.to_native()) for column in frame.iter_columns()]
    nested = isinstance(score, list | tuple) and len(score) > 0 and np.ndim(score[0]) == 1
    nested = nested and not any(isinstance(item, Mapping) for item in score[0])
    if nested and len(set(map(len, score))) > 1:
        raise InputError(
            "The rows of score differ in length.", fix="give one value for each class."
        )
    if nested or getattr(score, "ndim", 1) == 2:
        matrix = score.T if np.ma.isMaskedArray(score) else _transposed(np.asarray(score))
        return [(None, values) for values in matrix]
    name = getattr(score, "name", None)
    return [(name if isinstance(name, str) else None, score)]


def _transposed(matrix: Array) -> Array:
    """A block of rows at a time, which is several times as fast for a wide array."""
    if matrix.flags.f_contiguous:
        return matrix.T
    columns = np.empty(matrix.shape[::-1], dtype=matrix.dtype)
    for block in blocks(len(matrix), max(BLOCK // matrix.shape[1], 64)):
        columns[:, block] = matrix[block].T
    return columns


def _by_columns(table: InputTable, by: Any) -> list[tuple[str | None, Any]]:
    if by is None or (isinstance(by, list | tuple) and not by):
        return []
    if isinstance(by, Mapping):
        return [(str(name), value) for name, value in by.items()]
    frame = nw.from_native(by, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return [(str(column.name), column.to_native()) for column in frame.iter_columns()]
    if isinstance(by, list | tuple):
        named = are_names(by) and len(set(by)) == len(by) <= len(table.columns) + 1
        if (named and table.columns) or np.ndim(by[0]) == 1:
            return [(None, value) for value in by]
    return [(None, by)]


def _other_columns(table: InputTable, requests: Mapping[str, Request], roles: Roles) -> list[str]:
    """The columns with no role. A price or a date is still worth slicing by."""
    used = [
        request.value
        for key, request in requests.items()
        if isinstance(request.value, str) and not key.startswith("price_")
    ]
    used += [name for name in _listed(roles.by) if isinstance(name, str)]
    others = _unused(table, used)
    if len(others) > MOST_SEARCHED_COLUMNS:
        raise InputError(
            f"--by auto searches at most {MOST_SEARCHED_COLUMNS} columns.",
            found=f"{len(others):,} other columns",
            fix="name the columns that matter with --by, once for each.",
        )
    return others


def _unused(table: InputTable, used: Sequence[str]) -> list[str]:
    others = [name for name in table.columns if name.strip() and not has_column(used, name)]
    return [name for name in others if table.columns.count(name) == 1]


def _listed(value: Any) -> list[Any]:
    return list(value) if are_names(value) else [value]


def _check_complete(table: InputTable, roles: Roles) -> None:
    for model in roles.models:
        if model.confidence is not None and (model.prediction is None or model.score is not None):
            raise InputError(
                "--confidence is the probability of the predicted label, so it goes with "
                "--prediction, and with no --score.",
                fix="name the column of predicted labels with --prediction; or pass the "
                "positive class's probability as --score alone.",
            )
    graded = any(model.grade is not None for model in roles.models)
    predicted = [model.score is not None or model.prediction is not None for model in roles.models]
    if graded and (any(predicted) or roles.truth is not None):
        raise InputError(
            "--grade is for items that are already graded, so it takes no truth or predictions.",
            fix="give either --grade, or --truth with --score or --prediction.",
        )
    if graded or (roles.truth is not None and all(predicted)):
        return
    lacking = ["the truth"] * (roles.truth is None) + ["the model's output"] * (not all(predicted))
    problem = f"Say which column holds {' and which holds '.join(lacking)}."
    if not table.columns:
        raise InputError(problem, fix="pass truth=, and score= or prediction=.")
    # Imported here, as a suggestion is tried out on the data before it is made.
    from fourfold.prepare.suggesting import suggest

    raise InputError(
        problem, found=f"columns {first_few(table.columns, 40)}", fix=suggest(table, roles)
    )
