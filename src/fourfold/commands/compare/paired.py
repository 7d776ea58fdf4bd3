"""The uncertainty of a difference between two models on the same rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fourfold.engine.memory import held_rows
from fourfold.engine.query import MOST_EXACT_IN_ENGINE
from fourfold.engine.rows import Expr, column
from fourfold.engine.units import Key, totals
from fourfold.measures.catalog.ranking import roc_auc
from fourfold.measures.context import Context
from fourfold.stats.distributions import upper_tail, z_for
from fourfold.stats.jackknife import Spread
from fourfold.stats.ranking import auc_placements

# With fewer in a class, DeLong's normal approximation calls too many differences real.
_FEWEST_FOR_NORMAL = 30


@dataclass(frozen=True)
class PairedTest:
    value: float
    low: float
    high: float
    p_value: float
    method: str

    def scaled(self, factor: float) -> "PairedTest":
        """Of the same difference in other units."""
        return replace(
            self, value=self.value * factor, low=self.low * factor, high=self.high * factor
        )

    @classmethod
    def of(
        cls, value: float, spread: Spread, level: float, method: str, bias: float = 0.0
    ) -> "PairedTest":
        """A t test. The value may be off by anything from nothing to `bias`."""
        least, most = sorted((value, value - bias))
        sure = max(least, -most, 0.0)
        error, margin = (
            math.sqrt(np.ravel(spread.variance)[0]),
            float(np.ravel(spread.margin(level))[0]),
        )
        statistic = sure / error if error else math.inf if sure > 1e-12 else 0.0
        p_value = float(2 * upper_tail(statistic, np.ravel(spread.dof)[0]))
        return cls(value, least - margin, most + margin, p_value, method)


def exact_tests(context: Context, against: Context) -> dict[str, PairedTest]:
    """The classical tests, by metric, where the rows are independent and unweighted."""
    if context.dependence or context.source.weighted:
        return {}
    own, other = (one.evaluator.correctness(one) for one in (context, against))
    tests = {
        name: _mcnemar(context, right, other[name][0], among)
        for name, (right, among) in own.items()
        if name in other
    }
    # Past an engine's limit, rows in memory are paired by the same buckets as there.
    in_reach = context.source.exact and context.sample.rows <= MOST_EXACT_IN_ENGINE
    if context.sample.boolean_truth and context.model.scores and against.model.scores and in_reach:
        tests["roc_auc"] = _delong(context, against)
    return {name: test for name, test in tests.items() if test}


def _mcnemar(context: Context, own: Expr, other: Expr, among: Expr | None) -> PairedTest | None:
    """The exact test. The interval is Bonett and Price's, joined with the one that the test
    inverts, so that it holds zero whenever the test does not reject."""
    from scipy.special import bdtr, betaincinv

    table = totals(
        context.source, among=among and Key(among, 2), own=Key(own, 2), other=Key(other, 2)
    )["rows"][-1]
    wins, losses, rows = table[1, 0], table[0, 1], table.sum()
    if not rows:
        return None
    tail = (1 - context.level) / 2
    least = betaincinv(wins, losses + 1, tail) if wins else 0.0
    most = betaincinv(wins + 1, losses, 1 - tail) if losses else 1.0
    up, down = (wins + 1) / (rows + 2), (losses + 1) / (rows + 2)
    margin = z_for(context.level) * math.sqrt((up + down - (up - down) ** 2) / (rows + 2))
    low = max(min(up - down - margin, (2 * least - 1) * (wins + losses) / rows), -1)
    high = min(max(up - down + margin, (2 * most - 1) * (wins + losses) / rows), 1)
    p_value = min(2 * bdtr(min(wins, losses), int(wins + losses), 0.5), 1)
    return PairedTest(
        float((wins - losses) / rows), float(low), float(high), float(p_value), "McNemar, exact"
    )


def _delong(context: Context, against: Context) -> PairedTest | None:
    own, other = _placement(context), _placement(against)
    names = ["truth", context.model.scores[0], against.model.scores[0]]
    sums = totals(
        held_rows(context.source, context.sample.rows, names),
        {"squared": lambda rows: (own(rows) - other(rows)) ** 2},
        truth=Key(column("truth"), 2),
    )
    rows = sums["rows"]
    if rows.min() < 2:
        return None
    variance = (sums["squared"] / (rows * (rows - 1))).sum()
    dof = np.inf if rows.min() >= _FEWEST_FOR_NORMAL else rows.min() - 1
    value = float(roc_auc(context.ranking.steps) - roc_auc(against.ranking.steps))
    return PairedTest.of(value, Spread(variance, 0.0, dof), context.level, "paired DeLong")


def _placement(context: Context) -> Expr:
    cells = context.ranking.every_score()
    table = auc_placements(cells.sums["weight"]).T.ravel()
    return lambda rows: rows.lookup(
        rows.bin(context.scores.values(rows), cells.low[1:]) * 2 + rows["truth"], table
    )
