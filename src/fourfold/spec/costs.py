"""Prices for a model's outcomes, and their declarations."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError, option
from fourfold.records import brief
from fourfold.spec.aliases import Data, Price
from fourfold.spec.grouping import ungrouped
from fourfold.spec.parameter import EVALUATING, Parameter
from fourfold.tasks.registry import TaskName

_DIGITS_AND_MARKS = re.compile(r"[-+\d.,'\s]*")


def parse_price(name: str, text: str) -> float | str:
    """A typed price. One that is no number names a column, unless it looks like one gone wrong."""
    try:
        return float(ungrouped(text))
    except ValueError:
        if not _DIGITS_AND_MARKS.fullmatch(text):
            return text
    raise InputError(
        f"{option(name)} cannot be {text!r}.",
        fix="write a number such as 15000, 15,000 or 12.5, or the name of a column.",
    )


def _prices(task: TaskName, commands: tuple[str, ...], **helps: str) -> dict[str, Parameter]:
    return {
        field: Parameter(
            "PRICE",
            help,
            commands,
            name=f"{field}_cost",
            column="number",
            parse=parse_price,
            tasks=(task,),
            only_in="shell",
        )
        for field, help in helps.items()
    }


_OF_OUTCOMES = _prices(
    "binary",
    (*EVALUATING, "audit", "advise"),
    miss="The price of a miss: a number or a column.",
    false_alarm="The price of a false alarm.",
    flag="The price of every flag, right or wrong.",
    caught="What a caught positive still costs.",
    correct_pass="The price of a correct pass; a gain is negative.",
)
_OF_UNITS = _prices(
    "regression",
    (*EVALUATING, "advise"),
    over="Regression: the price of each unit too high.",
    under="Regression: the price of each unit too low.",
)
OUTCOME_PRICES = tuple(_OF_OUTCOMES)
UNIT_PRICES = tuple(_OF_UNITS)

COSTS = {
    **_OF_OUTCOMES,
    **_OF_UNITS,
    "matrix": Parameter(
        "FILE",
        "Many classes: a CSV of prices, a row for each true class.",
        EVALUATING,
        name="cost_matrix",
        tasks=("multiclass",),
        only_in="shell",
    ),
    "currency": Parameter(
        "CODE",
        "Such as INR or USD.",
        (*EVALUATING, "audit", "advise"),
        name="currency",
        only_in="shell",
    ),
}
"""By the field of `Costs`, the option that sets it in the shell."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Costs:
    """What each outcome costs. A price is a number, a column's name, or a value for each row.

    All are costs, so a gain is negative. Any that is left out is zero.

    Parameters
    ----------
    miss, false_alarm, caught, correct_pass
        Two classes: the price of each of the four outcomes.
    flag
        Paid on every flagged row, on top of `caught` or `false_alarm`.
    over, under
        Regression: the price of each unit predicted too high, and too low.
    matrix
        Many classes: `matrix[truth][prediction]` prices each confusion. It may be a CSV's path.
    currency
        A code such as "INR", which sets the sign and the grouping, or any unit such as "hours".

    Examples
    --------
    >>> import fourfold as ff
    >>> ff.Costs(miss="amount", flag=300, currency="INR")
    Costs(miss='amount', flag=300, currency='INR')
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

    if TYPE_CHECKING:
        # What a caller may pass. A reader asks `per_row` which of those a price is.
        def __init__(
            self,
            *,
            miss: Price = 0,
            false_alarm: Price = 0,
            flag: Price = 0,
            caught: Price = 0,
            correct_pass: Price = 0,
            over: Price = 0,
            under: Price = 0,
            matrix: Data | None = None,
            currency: str | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        for name, price in self.prices.items():
            if price is None:
                object.__setattr__(self, name, 0)
            elif isinstance(price, Real) and not math.isfinite(price):
                raise InputError(f"The price of {name} is {price}.", fix="give a finite number.")

    def __repr__(self) -> str:
        shown = [*self.given, "currency"] if self.currency else self.given
        return f"Costs({', '.join(f'{name}={brief(getattr(self, name))}' for name in shown)})"

    @property
    def prices(self) -> Mapping[str, Any]:
        """Every price by name, zeros included. The matrix is not among them.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.Costs(miss="amount", flag=300).prices["flag"]
        300
        """
        return {name: getattr(self, name) for name in (*OUTCOME_PRICES, *UNIT_PRICES)}

    @property
    def per_row(self) -> Mapping[str, Any]:
        """The prices that differ by row.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.Costs(miss="amount", flag=300).per_row
        {'miss': 'amount'}
        """
        return {name: price for name, price in self.prices.items() if not isinstance(price, Real)}

    @property
    def columns(self) -> dict[str, str | None]:
        """For each price that differs by row, the name of its column if it has one.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.Costs(miss="amount", flag=300).columns
        {'miss': 'amount'}
        """
        titles = {name: getattr(price, "name", price) for name, price in self.per_row.items()}
        return {name: title if isinstance(title, str) else None for name, title in titles.items()}

    @property
    def given(self) -> list[str]:
        """The names of the prices that are not zero.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.Costs(miss="amount", flag=300).given
        ['miss', 'flag']
        """
        named = [name for name, price in self.prices.items() if name in self.per_row or price]
        return named if self.matrix is None else [*named, "matrix"]
