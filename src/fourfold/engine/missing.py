"""What counts as a missing value among Python objects."""

from typing import Any

import numpy as np


def is_missing(item: Any) -> bool:
    """Whether this is None, NaN, NaT or pandas' NA, without importing pandas."""
    if isinstance(item, float | np.floating | np.datetime64):
        return bool(item != item)
    return item is None or type(item).__name__ in ("NAType", "NaTType")
