"""The column plan: which columns must be read for the roles, and how each role is treated."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import narwhals as nw
import numpy as np

from fourfold.engine.rows import BLOCK, Array, blocks
from fourfold.errors import InputError, add_option, first_few, in_shell, option
from fourfold.io.table import InputTable, Kind, Request
from fourfold.prepare.second_look import SecondLook
from fourfold.spec.costs import Costs
from fourfold.spec.parameters import PARAMETERS
from fourfold.spec.roles import OUTPUTS, Outputs, Roles
from fourfold.spec.roles import ROLES as DECLARED_ROLES

MOST_SEARCHED_COLUMNS = 200


@dataclass(frozen=True)
class ColumnRole:
    """How the columns of one role are read and screened."""

    name: str
    kind: Kind
    field_of: Literal["roles", "outputs"] | None = None
    """`roles`: the field of `Roles` with this name, read under this name. `outputs`: the field of
    each model's `Outputs`. None for a role whose columns are planned in a way of their own."""
    needed: bool = True
    """A row with an empty cell is refused, or on request left out."""
    finite: bool = False
    """An infinite value is refused."""
    as_float: bool = False
    """It goes into the source as Float64, whatever the task."""
    profiled: bool = True
    """The first scan finds what it holds."""


def _declared(name: str, **screening: bool) -> ColumnRole:
    """A role that `spec.roles` declares."""
    kind = Kind(PARAMETERS[name].column)
    return ColumnRole(name, kind, "outputs" if name in OUTPUTS else "roles", **screening)


# Columns are read in this order, which decides the one that an error names first. A declared role
# that is screened in the usual way need not be listed.
_LISTED = (
    _declared("weight", finite=True, as_float=True),
    _declared("cluster"),
    _declared("time", finite=True, as_float=True),
    _declared("id", needed=False, profiled=False),
    _declared("truth", needed=False),
    _declared("split", needed=False),
    ColumnRole("price", Kind.NUMBER, finite=True, as_float=True),
    ColumnRole("by", Kind.LABEL, needed=False),
    ColumnRole("searched", Kind.LABEL, needed=False),
    ColumnRole("arm", Kind.LABEL),
    ColumnRole("outcome", Kind.LABEL),
)
ROLES = {role.name: role for role in _LISTED}
ROLES |= {name: _declared(name) for name in (*DECLARED_ROLES, *OUTPUTS) if name not in ROLES}
OUTPUT_ROLES = tuple(name for name, role in ROLES.items() if role.field_of == "outputs")

# The prices that only one class pays, and so may be empty in the other: True for the positives.
PAID_BY_POSITIVES = {"miss": True, "caught": True, "false_alarm": False, "correct_pass": False}


@dataclass(frozen=True, eq=False)
class PlannedColumn:
    """One column to read."""

    role: ColumnRole
    request: Request
    model: int | None = None
    """The number of the model whose output it is."""
    name: str | None = None
    """A score's header or class, a `by` column's name in a mapping, or the outcome of a price."""

    @classmethod
    def of(cls, role: str, value: Any, name: str | None = None) -> "PlannedColumn":
        return cls(ROLES[role], Request(value, ROLES[role].kind, role), name=name)

    def as_typed(self) -> "PlannedColumn":
        """The same column, with text that looks like numbers left as text."""
        return replace(self, request=replace(self.request, kind=Kind.KEY))


@dataclass(frozen=True)
class ModelKeys:
    """The keys of one model's columns; None for a role that was not given."""

    number: int
    scores: Mapping[str, str | None]
    """Each with its header or class, if it has one."""
    prediction: str | None
    grade: str | None
    confidence: str | None


@dataclass(frozen=True, eq=False)
class ColumnPlan:
    """The columns to read, under the keys that the checked frame will use.

    A role with one column, such as `truth`, has its own name as its key. Other keys are only
    unique: ask the plan for a column's role and model.
    """

    columns: Mapping[str, PlannedColumn]
    model_count: int
    headers: tuple[str, ...]
    """Those of the whole table."""
    second_look: SecondLook

    @property
    def requests(self) -> dict[str, Request]:
        return {key: column.request for key, column in self.columns.items()}

    def with_role(self, *roles: str, model: int | None = None) -> dict[str, PlannedColumn]:
        """The columns that have any of these roles, by key: every model's, or one's."""
        return {
            key: column
            for key, column in self.columns.items()
            if column.role.name in roles and model in (None, column.model)
        }

    @cached_property
    def models(self) -> tuple[ModelKeys, ...]:
        def keys(number: int) -> ModelKeys:
            scores = self.with_role("score", model=number)
            single = {
                role: next(iter(self.with_role(role, model=number)), None)
                for role in ("prediction", "grade", "confidence")
            }
            return ModelKeys(number, {key: one.name for key, one in scores.items()}, **single)

        return tuple(map(keys, range(self.model_count)))

    @property
    def truth_is_text(self) -> bool:
        """Whether the truth was text as given, even if it has since been read as numbers."""
        return self.second_look.is_text("truth", self.columns["truth"].request)

    def other_columns(self, used: Sequence[str]) -> list[str]:
        """The table's headers other than these, less any that are blank or repeated."""
        return _unused(self.headers, used)


def model_key(what: str, model: int, place: int | None = None) -> str:
    """The key of one of a model's columns, read or computed; `place` tells several apart."""
    return f"{what}{model}" if place is None else f"{what}{model}_{place}"


def plan_columns(table: InputTable, roles: Roles, costs: Costs | None) -> ColumnPlan:
    """The plan for these roles and for the prices that differ by row."""
    _check_complete(table, roles)
    columns = {
        name: PlannedColumn.of(name, value)
        for name, role in ROLES.items()
        if role.field_of == "roles" and (value := getattr(roles, name)) is not None
    }
    columns |= price_columns(costs)
    for number, outputs in enumerate(roles.models):
        columns |= _output_columns(outputs, number, table.columns)
    columns |= _slicing_columns(table, roles.by, columns)
    return ColumnPlan(columns, len(roles.models), table.columns, SecondLook(table))


def price_columns(costs: Costs | None) -> dict[str, PlannedColumn]:
    """The prices that differ by row, under the keys that the source gives them."""
    return {
        f"price_{name}": PlannedColumn(
            replace(ROLES["price"], needed=name not in PAID_BY_POSITIVES),
            Request(price, ROLES["price"].kind, f"{name} cost"),
            name=name,
        )
        for name, price in (costs.per_row if costs else {}).items()
    }


def _output_columns(
    outputs: Outputs, number: int, headers: Sequence[str]
) -> Iterator[tuple[str, PlannedColumn]]:
    def planned(role: str, value: Any, name: str | None = None) -> PlannedColumn:
        request = Request(value, ROLES[role].kind, role, outputs.part)
        return PlannedColumn(ROLES[role], request, number, name)

    for place, (name, value) in enumerate(_score_columns(outputs.score, headers)):
        yield model_key("score", number, place), planned("score", value, name)
    for role in OUTPUT_ROLES:
        if role != "score" and (value := getattr(outputs, role)) is not None:
            yield model_key(role, number), planned(role, value)


def _slicing_columns(
    table: InputTable, by: Any, planned: Mapping[str, PlannedColumn]
) -> dict[str, PlannedColumn]:
    """The columns named in `by`, with every column that has no role in place of `auto`."""
    columns: list[PlannedColumn] = []
    for title, value in _by_columns(table, by):
        if isinstance(value, str) and value == "auto" and "auto" not in table.columns:
            others = _without_a_role(table.columns, [*planned.values(), *columns], by)
            columns += [PlannedColumn.of("searched", name, title) for name in others]
        else:
            columns.append(PlannedColumn.of("by", value, title))
    return {f"by{place}": column for place, column in enumerate(columns)}


def are_names(value: Any) -> bool:
    """Whether this is a list of column names."""
    listed = isinstance(value, list | tuple) and len(value) > 0
    return listed and isinstance(value[0], str) and all(isinstance(item, str) for item in value)


def has_column(columns: Sequence[str], name: str) -> bool:
    """Whether a header has this name, whatever its case and the spaces around it."""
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
    """The transpose, copied a block of rows at a time: several times as fast for a wide array."""
    if matrix.flags.f_contiguous:
        return matrix.T
    columns = np.empty(matrix.shape[::-1], dtype=matrix.dtype)
    for block in blocks(len(matrix), max(BLOCK // matrix.shape[1], 64)):
        columns[:, block] = matrix[block].T
    return columns


def _by_columns(table: InputTable, by: Any) -> list[tuple[str | None, Any]]:
    """Each column to slice by, as its name if it was given one, and its header or values."""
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


def _without_a_role(headers: Sequence[str], planned: Sequence[PlannedColumn], by: Any) -> list[str]:
    """The columns for `by="auto"` to search. A price is still worth slicing by."""
    used = [column.request.value for column in planned if column.role.name != "price"]
    used += by if are_names(by) else [by]
    others = _unused(headers, [name for name in used if isinstance(name, str)])
    if len(others) > MOST_SEARCHED_COLUMNS:
        raise InputError(
            f"{option('by', 'auto')} searches at most {MOST_SEARCHED_COLUMNS} columns.",
            found=f"{len(others):,} other columns",
            fix=f"name the columns that matter with {option('by')}, "
            + ("once for each." if in_shell() else "as a list."),
        )
    return others


def _unused(headers: Sequence[str], used: Sequence[str]) -> list[str]:
    others = [name for name in headers if name.strip() and not has_column(used, name)]
    return [name for name in others if headers.count(name) == 1]


def _check_complete(table: InputTable, roles: Roles) -> None:
    """Refuse roles that contradict each other, or that leave the truth or the output unnamed."""
    for model in roles.models:
        if model.confidence is not None and (model.prediction is None or model.score is not None):
            raise InputError(
                f"{option('confidence')} is the probability of the predicted label, so it goes "
                f"with {option('prediction')}, and with no {option('score')}.",
                fix=f"name the column of predicted labels with {option('prediction')}; or pass the "
                f"positive class's probability as {option('score')} alone.",
            )
    graded = any(model.grade is not None for model in roles.models)
    predicted = [model.score is not None or model.prediction is not None for model in roles.models]
    if graded and (any(predicted) or roles.truth is not None):
        raise InputError(
            f"{option('grade')} is for items that are already graded, so it takes no truth or "
            "predictions.",
            fix=f"give either {option('grade')}, or {option('truth')} with {option('score')} or "
            f"{option('prediction')}.",
        )
    if graded or (roles.truth is not None and all(predicted)):
        return
    lacking = ["the truth"] * (roles.truth is None) + ["the model's output"] * (not all(predicted))
    problem = f"Say which column holds {' and which holds '.join(lacking)}."
    if not table.columns:
        fix = f"{add_option('truth')}, and {option('score')} or {option('prediction')}."
        raise InputError(problem, fix=fix)
    # Imported here, as a suggestion is tried out on the data before it is made.
    from fourfold.prepare.suggesting import suggest

    raise InputError(
        problem, found=f"columns {first_few(table.columns, 40)}", fix=suggest(table, roles)
    )
