"""The uncertainty of a difference between two models on the same rows."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.analysis.study import Study
from fourfold.analysis.tasks import task_of
from fourfold.analysis.units import Key, totals
from fourfold.formulas.ranking import roc_auc
from fourfold.inputs.engine import MOST_EXACT_IN_ENGINE
from fourfold.inputs.memory import held_rows
from fourfold.tally.rows import Column, Expr, Rows, column
from fourfold.uncertainty.jackknife import Spread
from fourfold.uncertainty.quantiles import upper_tail, z_for
from fourfold.uncertainty.ranking import auc_placements

# With fewer in a class, DeLong's normal approximation calls too many differences real.
_FEWEST_FOR_NORMAL = 30


@dataclass(frozen=True)
class Paired:
    value: float
    low: float
    high: float
    p_value: float
    method: str

    @classmethod
    def of(cls, value: float, spread: Spread, level: float, method: str) -> "Paired":
        error, margin = (
            math.sqrt(np.ravel(spread.variance)[0]),
            float(np.ravel(spread.margin(level))[0]),
        )
        statistic = abs(value) / error if error else math.inf if abs(value) > 1e-12 else 0.0
        p_value = float(2 * upper_tail(statistic, np.ravel(spread.freedom)[0]))
        return cls(value, value - margin, value + margin, p_value, method)


def exact_tests(study: Study, against: Study) -> dict[str, Paired]:
    """The classical tests, by metric, where the rows are independent and unweighted."""
    if study.dependence or study.source.weighted:
        return {}
    own, other = _rightness(study), _rightness(against)
    found = {
        name: _mcnemar(study, right, other[name][0], among)
        for name, (right, among) in own.items()
        if name in other
    }
    # Past an engine's limit, rows in memory are paired by the same buckets as there.
    in_reach = study.source.exact and study.sample.rows <= MOST_EXACT_IN_ENGINE
    if study.sample.task == "binary" and study.model.scores and against.model.scores and in_reach:
        found["roc_auc"] = _delong(study, against)
    return {name: test for name, test in found.items() if test}


def _rightness(study: Study) -> dict[str, tuple[Expr, Expr | None]]:
    """For each metric that is a share of fixed rows: whether a row is right, and which count."""
    if study.sample.task == "multiclass" or study.model.pass_fail:
        [(name, (loss, _))] = task_of(study).weaknesses(study).items()
        return {name: (lambda rows: loss(rows) == 0, None)}
    flagged = study.flagged if study.sample.task == "binary" else None
    if flagged is None:
        return {}

    def right(rows: Rows) -> Column:
        return flagged(rows) == rows["truth"]

    among = {
        "accuracy": None,
        "recall": column("truth"),
        "specificity": lambda rows: ~rows["truth"],
    }
    return {name: (right, rows) for name, rows in among.items()}


def _mcnemar(study: Study, own: Expr, other: Expr, among: Expr | None) -> Paired | None:
    """The exact test. The interval is Bonett and Price's, joined with the one that the test
    inverts, so that it holds zero whenever the test does not reject."""
    from scipy.special import bdtr, betaincinv

    table = totals(
        study.source, among=among and Key(among, 2), own=Key(own, 2), other=Key(other, 2)
    )["rows"][-1]
    wins, losses, rows = table[1, 0], table[0, 1], table.sum()
    if not rows:
        return None
    tail = (1 - study.level) / 2
    least = betaincinv(wins, losses + 1, tail) if wins else 0.0
    most = betaincinv(wins + 1, losses, 1 - tail) if losses else 1.0
    up, down = (wins + 1) / (rows + 2), (losses + 1) / (rows + 2)
    margin = z_for(study.level) * math.sqrt((up + down - (up - down) ** 2) / (rows + 2))
    low = max(min(up - down - margin, (2 * least - 1) * (wins + losses) / rows), -1)
    high = min(max(up - down + margin, (2 * most - 1) * (wins + losses) / rows), 1)
    p_value = min(2 * bdtr(min(wins, losses), int(wins + losses), 0.5), 1)
    return Paired(
        float((wins - losses) / rows), float(low), float(high), float(p_value), "McNemar, exact"
    )


def _delong(study: Study, against: Study) -> Paired | None:
    own, other = _placement(study), _placement(against)
    names = ["truth", study.model.scores[0], against.model.scores[0]]
    sums = totals(
        held_rows(study.source, study.sample.rows, names),
        {"squared": lambda rows: (own(rows) - other(rows)) ** 2},
        truth=Key(column("truth"), 2),
    )
    rows = sums["rows"]
    if rows.min() < 2:
        return None
    variance = (sums["squared"] / (rows * (rows - 1))).sum()
    freedom = np.inf if rows.min() >= _FEWEST_FOR_NORMAL else rows.min() - 1
    value = float(roc_auc(study.ranking.steps) - roc_auc(against.ranking.steps))
    return Paired.of(value, Spread(variance, 0.0, freedom), study.level, "paired DeLong")


def _placement(study: Study) -> Expr:
    cells = study.ranking.every_score()
    table = auc_placements(cells.sums["weight"]).T.ravel()
    return lambda rows: rows.lookup(
        rows.bin(study.scores.values(rows), cells.low[1:]) * 2 + rows["truth"], table
    )
