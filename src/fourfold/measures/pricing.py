"""What outcomes cost: the user's prices, as row expressions and as totals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from fourfold.engine.counts import Counts, Values
from fourfold.engine.rows import Array, Column, Expr, Rows
from fourfold.spec.costs import OUTCOME_PRICES, Costs
from fourfold.stats.arithmetic import ratio


@dataclass(frozen=True, eq=False)
class Prices:
    """The prices of a binary task. Each is a number, or a column with a price for each row."""

    miss: Values = 0.0
    false_alarm: Values = 0.0
    flag: Values = 0.0
    caught: Values = 0.0
    correct_pass: Values = 0.0

    @property
    def per_outcome(self) -> Counts:
        """The whole price of one row in each of the four outcomes."""
        flagged = self.caught + self.flag, self.false_alarm + self.flag
        return Counts(*flagged, self.miss, self.correct_pass)


def total_cost(counts: Counts, prices: Prices) -> Values:
    """The cost of these counts at flat prices."""
    return counts.map(lambda count, price: count * price, prices.per_outcome).total


def worth_of_flag(prices: Prices) -> tuple[Values, Values]:
    """What flagging a row saves over passing it: a negative row, then a positive one."""
    each = prices.per_outcome
    return each.correct_passes - each.false_alarms, each.missed - each.caught


def break_even(prices: Prices) -> Values:
    """The probability above which flagging a row costs less than passing it."""
    if_negative, if_positive = worth_of_flag(prices)
    return ratio(0 - if_negative, if_positive - if_negative)


def price(costs: Costs, name: str, rows: Rows) -> Column:
    """One price: a column if it differs by row, else a number."""
    given = getattr(costs, name)
    return float(given) if isinstance(given, Real) else rows[f"price_{name}"]


def prices(costs: Costs, rows: Rows) -> Prices:
    """The prices of these rows, within a row expression."""
    return Prices(*(price(costs, name, rows) for name in OUTCOME_PRICES))


def flat_prices(costs: Costs) -> Prices:
    """The prices, where none differs by row."""
    return Prices(*(float(costs.prices[name]) for name in OUTCOME_PRICES))


def flat_by_name(costs: Costs, names: Sequence[str]) -> dict[str, float]:
    """Those of these prices that are the same for every row, zeros included."""
    return {name: float(costs.prices[name]) for name in names if name not in costs.per_row}


def flat_worth(costs: Costs) -> tuple[float, float]:
    """What flagging a negative row saves, and a positive one."""
    return worth_of_flag(flat_prices(costs))


def class_prices(costs: Costs) -> Array:
    """The flat price of a negative row and of a positive one: if flagged, then if passed."""
    each = flat_prices(costs).per_outcome
    return np.array([[each.false_alarms, each.caught], [each.correct_passes, each.missed]])


def if_flagged(costs: Costs) -> Expr:
    """What each row costs if it is flagged."""

    def cost(rows: Rows) -> Column:
        each = prices(costs, rows).per_outcome
        return rows.where(rows["truth"], each.caught, each.false_alarms)

    return cost


def if_passed(costs: Costs) -> Expr:
    """What each row costs if it is passed."""

    def cost(rows: Rows) -> Column:
        each = prices(costs, rows).per_outcome
        return rows.where(rows["truth"], each.missed, each.correct_passes)

    return cost


def row_prices(costs: Costs | None) -> Mapping[str, Expr]:
    """The sums that price any threshold, where prices differ by row."""
    if costs is None or not costs.per_row:
        return {}
    return {"if_flagged": if_flagged(costs), "if_passed": if_passed(costs)}


def outcome_cost(costs: Costs, flagged: Expr) -> Expr:
    """What each row costs under a rule."""
    return lambda rows: rows.where(flagged(rows), if_flagged(costs)(rows), if_passed(costs)(rows))


def swept_cost(costs: Costs, counts: Callable[[str], Counts]) -> Values:
    """The cost at some thresholds, given each sum of the ranking in the four outcomes there."""
    if costs.per_row:
        return counts("if_flagged").flagged + counts("if_passed").passed
    return total_cost(counts("weight"), flat_prices(costs))


def miss_cost(costs: Costs, prediction: Expr) -> Expr:
    """What each row of a regression costs, by the units predicted over or under."""

    def cost(rows: Rows) -> Column:
        error = prediction(rows) - rows["truth"]
        return rows.where(
            error > 0, error * price(costs, "over", rows), error * price(costs, "under", rows) * -1
        )

    return cost
