"""Warnings, which say why a value is NaN and point at the caller's line."""

import sys
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from fourfold.engine.counts import Values
from fourfold.engine.rows import Array
from fourfold.errors import first_few
from fourfold.measures.spec import MetricSpec


class UndefinedMetricWarning(UserWarning):
    """A metric has no value on these rows, so it is NaN.

    Examples
    --------
    >>> import warnings
    >>> from fourfold.metrics import UndefinedMetricWarning, precision_score
    >>> with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
    ...     precision_score([0, 1], [0, 0])
    nan
    """


@cache
def _also(theirs: type[Warning]) -> type[Warning]:
    return type("UndefinedMetricWarning", (UndefinedMetricWarning, theirs), {})


def warn(message: str, category: type[Warning] = UndefinedMetricWarning) -> None:
    sklearn = sys.modules.get("sklearn.exceptions")
    if sklearn and category is UndefinedMetricWarning:  # a script's filters keep working
        category = _also(sklearn.UndefinedMetricWarning)
    level = 1
    while sys._getframe(level).f_globals.get("__package__") == __package__:
        level += 1
    warnings.warn(message, category, stacklevel=level + 1)


def explained(metric: MetricSpec, value: Values) -> float:
    """As a plain number, with a warning if it is NaN."""
    number = float(value)
    if number != number:
        warn(f"{metric.title} is undefined (NaN): {metric.undefined_when}.")
    return number


def explain_classes(
    metric: MetricSpec, values: Array, labels: Sequence[Any], averaged: bool, advice: str = ""
) -> None:
    """Warn of the classes whose value is NaN, if any."""
    if undefined := np.isnan(values).nonzero()[0].tolist():
        left_out = " Such classes are left out of the average." if averaged else ""
        warn(
            f"{metric.title} is undefined (NaN) for {first_few(labels[at] for at in undefined)}: "
            f"{metric.undefined_when}.{left_out}{advice}"
        )
