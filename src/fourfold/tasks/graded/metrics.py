"""The mean of items that are already graded."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.units import Key, Units, sums_by_unit
from fourfold.measures.catalog.means import mean_grade
from fourfold.measures.context import Context
from fourfold.measures.estimates import (
    GroupMetrics,
    by_group,
    estimates,
    mean_estimates,
    share_estimates,
)
from fourfold.measures.result import Estimate
from fourfold.stats.arithmetic import ratio
from fourfold.stats.jackknife import UNBOUNDED, Jackknife

# With this many rows, the true mean can be taken to lie within the range of their grades.
_FEWEST_FOR_RANGE = 20


def describe(context: Context) -> dict[str, Any]:
    return {"headline": "mean_grade", "metrics": measure(context)[0].metrics}


def measure(context: Context, groups: Key | None = None) -> list[GroupMetrics]:
    per_unit = [_by_unit(context, units, groups) for units in context.units]
    sums = {name: each.sum(0) for name, each in per_unit[0].items()}
    moves = [Jackknife.of(mean_grade, each, each["rows"]) for each in per_unit]
    if context.model.pass_fail:
        found = share_estimates(context, mean_grade, mean_grade(sums), moves, sums["rows"])
    elif context.model.low == context.model.high:
        found = _constant(context, sums, moves)
    else:
        found = _numeric(context, sums, moves)
    return by_group(sums["rows"], {"mean_grade": found})


def jackknives(context: Context, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    sums = _by_unit(context, units, groups)
    return {"mean_grade": Jackknife.of(mean_grade, sums, sums["rows"])}


def weaknesses(context: Context) -> dict[str, tuple[Expr, Expr | None]]:
    """The loss is the distance from the best grade."""
    return {
        "mean_grade": (
            lambda rows: rows[str(context.model.prediction)] * -1 + context.model.high,
            None,
        )
    }


def _constant(context: Context, sums: dict[str, Array], moves: list[Jackknife]) -> list[Estimate]:
    """Every grade is the same: Wilson's bound on the share that could differ, each by as much as
    the grade's own size, since nothing shows the scale."""
    value = mean_grade(sums)
    if context.sample.rows < _FEWEST_FOR_RANGE:
        return estimates(mean_grade, value)
    same = share_estimates(context, mean_grade, value * 0 + 1, moves, sums["rows"])
    reach = (1 - np.array([one.low for one in same])) * max(abs(context.model.high), 1)
    method = context.method("Wilson, on the share of grades that could differ")
    return estimates(mean_grade, value, (value - reach, value + reach), method)


def _numeric(context: Context, sums: dict[str, Array], moves: list[Jackknife]) -> list[Estimate]:
    """Grades often crowd at one end, so allow for a few more on the way to either extreme."""
    value, lowest, highest = mean_grade(sums), context.model.low, context.model.high
    down, up = (ratio(0.75 * abs(end - value), sums["rows"]) for end in (lowest, highest))
    found = mean_estimates(context, mean_grade, value, moves, limits=UNBOUNDED, unseen=(down, up))
    if context.sample.rows < _FEWEST_FOR_RANGE:
        return found
    return [
        replace(
            one,
            low=min(max(one.low, lowest), one.value),
            high=max(min(one.high, highest), one.value),
        )
        for one in found
    ]


def _by_unit(context: Context, units: Units, groups: Key | None) -> dict[str, Array]:
    return sums_by_unit(
        context.source, units, {"grade": column(str(context.model.prediction))}, group=groups
    )


EVALUATOR = import_module(__name__)
