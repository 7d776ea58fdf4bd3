"""What a metric is: a formula that knows its name, its direction and when it is undefined."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fourfold.engine.counts import Values
from fourfold.stats.arithmetic import Share

Better = Literal["higher", "lower", "neither"]
Unit = Literal["share", "number", "target", "money"]

METRICS: dict[str, "MetricSpec"] = {}
"""Every metric by name. Import it from `catalog`, which loads them all."""


@dataclass(frozen=True)
class MetricSpec:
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

    def named(self, name: str, title: str, **changes: Any) -> "MetricSpec":
        """The same formula, registered for another use."""
        METRICS[name] = MetricSpec(**{**vars(self), "name": name, "title": title, **changes})
        return METRICS[name]


def metric(
    title: str, *, better: Better, undefined_when: str, unit: Unit = "share"
) -> Callable[[Callable[..., Any]], MetricSpec]:
    def register(formula: Callable[..., Any]) -> MetricSpec:
        name = formula.__name__
        METRICS[name] = MetricSpec(name, title, formula, better, undefined_when, unit)
        return METRICS[name]

    return register
