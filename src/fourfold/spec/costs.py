"""Prices for a model's outcomes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from fourfold.errors import InputError

OUTCOME_PRICES = ("miss", "false_alarm", "flag", "caught", "correct_pass")
UNIT_PRICES = ("over", "under")


@dataclass(frozen=True, kw_only=True, eq=False)
class Costs:
    """What each outcome costs. A price is a number, a column's name, or a value for each row.

    All are costs, so a gain is negative. `flag` is paid on every flagged row, on top of `caught`
    or `false_alarm`. For regression, `over` and `under` price each unit predicted too high or too
    low. For many classes, `matrix[truth][prediction]` prices each confusion.
    """

    miss: Any = 0
    false_alarm: Any = 0
    flag: Any = 0
    caught: Any = 0
    correct_pass: Any = 0
    over: Any = 0
    under: Any = 0
    matrix: Any = None
    currency: str | None = None

    def __post_init__(self) -> None:
        for name, price in self.prices.items():
            if price is None:
                object.__setattr__(self, name, 0)
            elif isinstance(price, Real) and not math.isfinite(price):
                raise InputError(f"The price of {name} is {price}.", fix="give a finite number.")

    @property
    def prices(self) -> Mapping[str, Any]:
        return {name: getattr(self, name) for name in (*OUTCOME_PRICES, *UNIT_PRICES)}

    @property
    def per_row(self) -> Mapping[str, Any]:
        """The prices that differ by row."""
        return {name: price for name, price in self.prices.items() if not isinstance(price, Real)}

    @property
    def columns(self) -> dict[str, str | None]:
        """For each price that differs by row, the name of its column if it has one."""
        names = {name: getattr(price, "name", price) for name, price in self.per_row.items()}
        return {name: found if isinstance(found, str) else None for name, found in names.items()}

    @property
    def given(self) -> list[str]:
        """The prices that are not zero."""
        named = [name for name, price in self.prices.items() if name in self.per_row or price]
        return named if self.matrix is None else [*named, "matrix"]
