"""What a metric is: a formula that knows its name, its direction and when it is undefined."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fourfold.tally.counts import Values

Better = Literal["higher", "lower", "neither"]
Unit = Literal["share", "number", "target", "money"]

METRICS: dict[str, "Metric"] = {}
"""Every metric by name. Import it from `catalog`, which loads them all."""


@dataclass(frozen=True, eq=False)
class Share:
    """A part of a whole. The two are kept apart because the interval depends on both."""

    part: Values
    whole: Values

    @property
    def value(self) -> Values:
        return ratio(self.part, self.whole)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    formula: Callable[..., Any]
    better: Better
    undefined_when: str
    unit: Unit
    """`share` lies within -1 and 1; `target` is in the units of the truth."""

    def __call__(self, *sums: Any) -> Values:
        with np.errstate(all="ignore"):
            result = self.formula(*sums)
        return result.value if isinstance(result, Share) else result

    def named(self, name: str, title: str, **changes: Any) -> "Metric":
        """The same formula, registered for another use."""
        METRICS[name] = Metric(**{**vars(self), "name": name, "title": title, **changes})
        return METRICS[name]


def metric(
    title: str, *, better: Better, undefined_when: str, unit: Unit = "share"
) -> Callable[[Callable[..., Any]], Metric]:
    def register(formula: Callable[..., Any]) -> Metric:
        name = formula.__name__
        METRICS[name] = Metric(name, title, formula, better, undefined_when, unit)
        return METRICS[name]

    return register


def ratio(numerator: Values, denominator: Values) -> Values:
    """NaN where the denominator is zero."""
    with np.errstate(all="ignore"):
        quotient, zero = np.divide(numerator, denominator), np.equal(denominator, 0)
    return np.where(zero, np.nan, quotient)[()] if zero.any() else quotient
