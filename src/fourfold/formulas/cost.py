"""What outcomes cost."""

from dataclasses import dataclass

from fourfold.formulas.metric import ratio
from fourfold.tally.counts import Counts, Values


@dataclass(frozen=True, eq=False)
class Prices:
    """Each is a number, or a column with a price for each row."""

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


def bill(counts: Counts, prices: Prices) -> Values:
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
