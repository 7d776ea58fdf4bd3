"""One column given as both the truth and a model's output, which would score perfectly."""

from typing import Any

import narwhals as nw
import numpy as np

from fourfold.errors import InputError
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.profile import Profile


def check_distinct(found: Profile, plan: ColumnPlan) -> None:
    for key, output in plan.requests.items():
        if output.role not in ("prediction", "score", "confidence"):
            continue
        alike = found.names[key] == found.names["truth"]
        if alike and _one_column(found, key, plan.requests["truth"].value, output.value):
            raise InputError(
                f"Column {found.names[key]!r} is given as both the truth and the {output.role}.",
                fix="name two different columns. If two files call theirs the same, rename one, "
                "and match their rows with --id.",
            )


def _one_column(found: Profile, key: str, truth: Any, output: Any) -> bool:
    """Of two with one name. Series of two tables may share a name, and even their values."""
    by_name = [isinstance(value, str | int) for value in (truth, output)]
    if all(by_name):
        return True
    if any(by_name):
        typed = found.contents[key].dtype == found.contents["truth"].dtype
        return typed and not found.count(nw.col(key) != nw.col("truth"))
    own, other = (getattr(series, "values", series) for series in (truth, output))
    first, second = np.asarray(own), np.asarray(other)
    return own is other or first.__array_interface__ == second.__array_interface__
