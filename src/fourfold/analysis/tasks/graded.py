"""The mean of items that are already graded."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.measured import (
    Measured,
    by_group,
    estimates,
    mean_estimates,
    share_estimates,
)
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, Units, ledger
from fourfold.formulas.means import mean_grade
from fourfold.formulas.metric import ratio
from fourfold.results.estimate import Estimate
from fourfold.tally.rows import Array, Expr, column
from fourfold.uncertainty.jackknife import UNBOUNDED, Jackknife

# With this many rows, the true mean can be taken to lie within the range of their grades.
_FEWEST_FOR_RANGE = 20


def describe(study: Study) -> dict[str, Any]:
    return {"headline": "mean_grade", "metrics": measure(study)[0].metrics}


def measure(study: Study, groups: Key | None = None) -> list[Measured]:
    ledgers = [_ledger(study, units, groups) for units in study.units]
    sums = {name: each.sum(0) for name, each in ledgers[0].items()}
    moves = [Jackknife.of(mean_grade, each, each["rows"]) for each in ledgers]
    if study.model.pass_fail:
        found = share_estimates(study, mean_grade, mean_grade(sums), moves, sums["rows"])
    elif study.model.low == study.model.high:
        found = _constant(study, sums, moves)
    else:
        found = _numeric(study, sums, moves)
    return by_group(sums["rows"], {"mean_grade": found})


def jackknives(study: Study, units: Units, groups: Key | None = None) -> dict[str, Jackknife]:
    sums = _ledger(study, units, groups)
    return {"mean_grade": Jackknife.of(mean_grade, sums, sums["rows"])}


def weaknesses(study: Study) -> dict[str, tuple[Expr, Expr | None]]:
    """The loss is the distance from the best grade."""
    return {
        "mean_grade": (lambda rows: rows[str(study.model.prediction)] * -1 + study.model.high, None)
    }


def _constant(study: Study, sums: dict[str, Array], moves: list[Jackknife]) -> list[Estimate]:
    """Every grade is the same: Wilson's bound on the share that could differ, each by as much as
    the grade's own size, since nothing shows the scale."""
    value = mean_grade(sums)
    if study.sample.rows < _FEWEST_FOR_RANGE:
        return estimates(mean_grade, value)
    same = share_estimates(study, mean_grade, value * 0 + 1, moves, sums["rows"])
    reach = (1 - np.array([one.low for one in same])) * max(abs(study.model.high), 1)
    method = study.method("Wilson, on the share of grades that could differ")
    return estimates(mean_grade, value, (value - reach, value + reach), method)


def _numeric(study: Study, sums: dict[str, Array], moves: list[Jackknife]) -> list[Estimate]:
    """Grades often crowd at one end, so allow for a few more on the way to either extreme."""
    value, lowest, highest = mean_grade(sums), study.model.low, study.model.high
    down, up = (ratio(0.75 * abs(end - value), sums["rows"]) for end in (lowest, highest))
    found = mean_estimates(study, mean_grade, value, moves, limits=UNBOUNDED, unseen=(down, up))
    if study.sample.rows < _FEWEST_FOR_RANGE:
        return found
    return [
        replace(
            one,
            low=min(max(one.low, lowest), one.value),
            high=max(min(one.high, highest), one.value),
        )
        for one in found
    ]


def _ledger(study: Study, units: Units, groups: Key | None) -> dict[str, Array]:
    return ledger(study.source, units, {"grade": column(str(study.model.prediction))}, group=groups)
