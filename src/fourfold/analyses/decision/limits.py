"""The limits that a rule must keep: a review capacity, a least precision, a least recall."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Expr
from fourfold.errors import InputError, in_shell, option
from fourfold.measures.context import Context
from fourfold.spec.times import DAY

# Sums of weights carry rounding, and 0.07 * 100 is a little over 7.
_SLACK = 1e-12
_HOUR = 3600
_DAYS_IN = {"week": 7.0, "month": 365.25 / 12}


@dataclass(frozen=True, eq=False)
class Limits:
    """The constraints on a rule, restated for these rows."""

    rows: int
    weight: float
    """How many rows the limits are for, and their total weight."""
    capacity: float
    """In weighted rows; infinite where there is none."""
    precision: float
    recall: float
    """Both are 0 where there is none."""
    periods: float = math.nan
    """How many the rows span, for a capacity that is given by the period."""

    @property
    def floored(self) -> bool:
        """Whether there is a least precision or recall."""
        return bool(self.precision or self.recall)

    def has_room(self, reviews: Values) -> Values:
        return reviews <= self.capacity * (1 + _SLACK)

    def floors_met(self, caught: Values, false_alarms: Values, positives: float) -> Values:
        """Whether these counts keep the least precision and recall.

        Flagging nothing raises no false alarm, so it breaks no least precision.
        """
        ample = caught * (1 + _SLACK)
        return (ample >= self.recall * positives) & (
            ample >= self.precision * (caught + false_alarms)
        )

    def first_with_room(self, ranking: Ranking) -> int:
        """The first entry of the lowest score whose flags, ties included, fit the capacity."""
        if self.has_room(self.weight):
            return 0
        excluded = ranking.from_the_top([self.capacity * (1 + _SLACK) + 1e-300], "weight")[0]
        return int(np.searchsorted(ranking.scores, excluded, side="right"))


def limits_of(context: Context) -> Limits:
    """The user's limits, with the capacity as a number of these weighted rows."""
    options, weight, rows, periods = context.options, context.weight, math.inf, math.nan
    if capacity := options.capacity:
        if not capacity.share and context.weights_are_relative:
            raise InputError(
                f"{_as_given(context)} counts weighted rows, but these weights are not counts.",
                found=f"they average {weight / context.sample.rows:.3g}, "
                "which is less than one row",
                fix="give the capacity as a share, such as 2%, or scale each weight to the "
                "number of rows that it stands for.",
            )
        periods = _periods(context, capacity.per) if capacity.per else math.nan
        scale = weight if capacity.share else periods if capacity.per else 1
        rows = (
            capacity.size * scale * (_labelled_share(context, capacity.per) if capacity.per else 1)
        )
        rows = rows if context.weights_are_relative else math.floor(rows * (1 + _SLACK))
    floors = options.min_precision or 0.0, options.min_recall or 0.0
    return Limits(context.sample.rows, weight, rows, *floors, periods)


def _as_given(context: Context) -> str:
    """The capacity, in the caller's terms."""
    written = str(context.options.capacity)
    if in_shell():  # unquoted, though it may hold a comma
        return f"{option('capacity')} {written}"
    count = written.replace(",", "")
    return option("capacity", int(count) if count.isdigit() else written)


def period_of(context: Context, period: str) -> Expr:
    """Each row's clock hour, or its calendar day, which longer periods are made of."""
    if not context.sample.dated:
        raise InputError(
            f"{_as_given(context)} needs the date of each row.",
            found=f"{option('time')} holds plain numbers" if context.sample.timed else None,
            fix=f"name a column of dates with {option('time')}, or give the capacity for all "
            "these rows, such as 500 or 2%.",
        )
    return lambda rows: rows.floor(rows["time"] / (_HOUR if period == "hour" else DAY))


def _labelled_share(context: Context, period: str) -> float:
    """The labelled rows' share of the capacity.

    Rows with no label need reviews too, unless the weights already stand for them.
    """
    blank = context.sample.unlabelled
    if blank is None or context.weight > context.sample.rows * (1 + 1e-6):
        return 1.0
    keys = {"period": period_of(context, period)}
    seen = context.source.reduce(keys)["period"]
    others = blank.where(lambda rows: rows["time"] > -math.inf).reduce(keys)
    beside = others["rows"][np.isin(others["period"], seen)].sum()
    return float(context.sample.rows / (context.sample.rows + beside))


def _periods(context: Context, period: str) -> float:
    """How many periods the rows span.

    Hours and days count where they hold rows, since nobody reviews on a day off.
    """
    seen = context.source.reduce({"period": period_of(context, period)})["period"]
    if period == "hour" and not (seen % 24).any():
        raise InputError(
            f"{_as_given(context)} needs times of day, but {option('time')} holds only dates.",
            fix="give the capacity for each day, such as 500/day.",
        )
    if period not in _DAYS_IN:
        return len(seen)
    if len(seen) == 1 and not (context.times.scores % DAY).any():
        raise InputError(
            f"{_as_given(context)} needs to know how long the rows span.",
            found="one date, which may stand for a day or for a whole period",
            fix="give the capacity for all these rows, such as 500 or 2%.",
        )
    # The last date stands for as long as the others do: a day, or a month between snapshots.
    days = seen[-1] - seen[0] + (np.median(np.diff(seen)) if len(seen) > 1 else 1)
    periods = float(days / _DAYS_IN[period])
    touched = len(np.unique(calendar(seen, period)))
    nearly_whole = abs(periods - touched) * _DAYS_IN[period] <= 2.5
    return touched if nearly_whole else min(periods, touched)


def calendar(codes: Array, period: str) -> Array:
    """From the codes of `period_of` to whole periods. Weeks start on Monday."""
    if period == "month":
        return codes.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return (codes + 3) // 7 if period == "week" else codes
