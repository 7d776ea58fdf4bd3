"""Truth and predictions that are numbers: regression, and items that are already graded."""

from collections.abc import Sequence

import narwhals as nw

from fourfold.errors import InputError, first_few
from fourfold.inputs.labels import among, side, spelling
from fourfold.inputs.options import Options
from fourfold.inputs.repeats import check_one_row_for_each_item
from fourfold.inputs.roles import Plan
from fourfold.inputs.sample import Model, TaskColumns
from fourfold.inputs.survey import Survey, require_finite

# Larger numbers overflow when their errors are raised to the powers that intervals need.
_LARGEST = 1e60

_GRADES = dict.fromkeys(["pass", "passed", "correct", "right", "ok", "success"], True) | (
    dict.fromkeys(["fail", "failed", "incorrect", "wrong", "failure"], False)
)


def regression_columns(
    found: Survey, plan: Plan, options: Options, names: Sequence[str]
) -> TaskColumns:
    columns, models = {"truth": quantity(found, "truth")}, []
    for number, name in enumerate(names):
        given = [
            key for key in [f"prediction{number}", *plan.scores[number]] if key in found.contents
        ]
        if len(given) != 1 or f"confidence{number}" in found.contents:
            raise InputError(
                "Regression takes one column of predictions.", fix="give only --prediction."
            )
        columns[given[0]] = quantity(found, given[0])
        held = found.contents[given[0]]
        models.append(
            Model(name, given[0], low=held.low, high=held.high, column=found.names[given[0]])
        )
    return TaskColumns(columns, tuple(models))


def graded_columns(
    found: Survey, plan: Plan, options: Options, names: Sequence[str]
) -> TaskColumns:
    check_one_row_for_each_item(found, plan)
    columns, models = {}, []
    for number, name in enumerate(names):
        held = found.contents[key := f"grade{number}"]
        if held.dtype == nw.String or options.positive is not None:
            columns[key] = among(found, key, _passes(found, key, options)).cast(nw.Float64)
            models.append(Model(name, key, pass_fail=True))
        else:
            columns[key] = quantity(found, key)
            if held.probabilities and not held.fractional:
                models.append(Model(name, key, pass_fail=True))
            else:
                models.append(Model(name, key, low=held.low, high=held.high))
    return TaskColumns(columns, tuple(models))


def _passes(found: Survey, key: str, options: Options) -> list[object]:
    labels = found.labels(key, 100) or []
    if options.positive is not None:
        passes = [label for label in labels if spelling(label) == spelling(options.positive)]
        if passes or len(labels) == 1:
            return passes
    else:
        sides = [_GRADES.get(spelling(label), side(label)) for label in labels]
        if sides and None not in sides:
            return [label for label, passed in zip(labels, sides, strict=True) if passed]
    raise InputError(
        f"Column {found.names[key]!r} holds grades that are neither numbers nor pass and fail.",
        found=first_few(labels) or "more than 100 different texts",
        fix="name the grade that counts as a pass with --positive.",
    )


def quantity(found: Survey, key: str) -> nw.Expr:
    held = found.contents[key]
    if not held.numeric and held.dtype != nw.Boolean:
        number = nw.col(key).cast(nw.String).str.contains(r"^[-+]?[0-9.,]+([eE][-+]?[0-9]+)?$")
        raise found.refuse(
            key, ~number, "holds text where a number belongs", "correct or empty those cells.", True
        )
    require_finite(found, key)
    if max(-held.low, held.high) > _LARGEST:
        fix = "correct them if they stand for missing values, or rescale the column."
        raise found.refuse(key, nw.col(key).abs() > _LARGEST, f"is beyond ±{_LARGEST:g}", fix)
    return nw.col(key).cast(nw.Float64)
