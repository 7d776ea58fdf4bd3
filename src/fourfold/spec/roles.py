"""The roles that a column can play. Each field here is the one declaration of its role."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from fourfold.spec.parameter import EVALUATING, MEASURING, Parameter, declared_in

_READING = (*EVALUATING, "summarize")


@dataclass(frozen=True, eq=False)
class Outputs:
    """What one model put out. Each is a column's name or the values themselves."""

    name: str | None = None
    score: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "The model's score, or one for each of many classes.",
            _READING,
            python_help="The model's score. For many classes: a list of columns, a mapping from "
            "class to column, a frame, a 2-D array or one nested column.",
            column="number",
            repeats=True,
        ),
    ] = None
    prediction: Annotated[
        Any, Parameter("COLUMN", "The predicted label or number.", _READING, column="label")
    ] = None
    grade: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "In place of truth and predictions: each item's pass or fail, or its mark.",
            _READING,
            column="label",
        ),
    ] = None
    confidence: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "Beside `prediction`: the probability of that label.",
            _READING,
            column="number",
        ),
    ] = None
    part: int | None = None
    """Of several files side by side, the one that holds this model."""


@dataclass(frozen=True, eq=False)
class Roles:
    """The models' outputs, and the columns that all the models share."""

    models: tuple[Outputs, ...]
    truth: Annotated[
        Any, Parameter("COLUMN", "What really happened.", _READING, column="label")
    ] = None
    weight: Annotated[
        Any,
        Parameter(
            "COLUMN", "A sampling weight for each row.", (*MEASURING, "summarize"), column="number"
        ),
    ] = None
    by: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "Slice by this column, or 'auto' to search them all.",
            MEASURING,
            python_help="What to slice by: a column, a list of them, a mapping from name to "
            'values, or "auto" to search every other column.',
            column="label",
            repeats=True,
        ),
    ] = None
    cluster: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "Rows that share this, such as a customer, are not independent.",
            (*MEASURING, "impact"),
            column="key",
        ),
    ] = None
    time: Annotated[
        Any, Parameter("COLUMN", "When each row happened.", MEASURING, column="time")
    ] = None
    id: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "Names the rows, and joins several files.",
            (*MEASURING, "summarize"),
            column="key",
        ),
    ] = None
    split: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "Marks rows as train or test; only test rows are reported on.",
            EVALUATING,
            column="label",
        ),
    ] = None
    fold: Annotated[
        Any,
        Parameter(
            "COLUMN",
            "The cross-validation fold in which each row was held out.",
            EVALUATING,
            column="label",
        ),
    ] = None


OUTPUTS = declared_in(Outputs)
ROLES = declared_in(Roles)


def outputs_of(given: Mapping[str, Any]) -> Outputs:
    """One model's outputs, from among an entry point's arguments."""
    return Outputs(**{name: given[name] for name in OUTPUTS if name in given})


def roles_of(given: Mapping[str, Any], *models: Outputs) -> Roles:
    """The roles, from among an entry point's arguments."""
    return Roles(models, **{name: given[name] for name in ROLES if name in given})
