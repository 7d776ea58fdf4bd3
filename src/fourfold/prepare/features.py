"""Columns to slice by."""

import math
import re

import narwhals as nw

from fourfold.errors import InputError, option
from fourfold.io.table import SLICING
from fourfold.prepare.columns import ColumnPlan
from fourfold.prepare.labels import Classes
from fourfold.prepare.profile import Profile
from fourfold.prepare.sample import Feature

MOST_SLICES = 50_000
EMPTY = "(empty)"

_MOST_UNBANDED = 12
_MOST_SEARCHED_VALUES = 100
_NAMES_A_THING = re.compile(r"((^|[\W_])(?i:id|code|key|no|number|zip|pin)|[a-z]I[dD])$")


def grouping_columns(
    profile: Profile, plan: ColumnPlan
) -> tuple[dict[str, Feature], dict[str, nw.Expr]]:
    """The columns that group rows, the folds among them, and the expression for each."""
    features, codes = {}, {}
    for key, column in (plan.with_role(*SLICING) | plan.with_role("fold")).items():
        if made := _feature(profile, key, column.name or profile.names[key], column.role.name):
            features[key], codes[key] = made
    return features, codes


def _feature(profile: Profile, key: str, name: str, role: str) -> tuple[Feature, nw.Expr] | None:
    """The feature and its column; None for a searched column that cannot be sliced by."""
    column, searched = profile.contents[key], role == "searched"
    coded = (
        not column.numeric
        or role == "fold"
        or (not column.fractional and _NAMES_A_THING.search(name))
    )
    most = _MOST_UNBANDED if not coded else _MOST_SEARCHED_VALUES if searched else MOST_SLICES
    values = profile.labels(key, most)
    if values is None and not coded:
        return Feature(name, key, None, searched), nw.col(key).cast(nw.Float64).fill_null(-math.inf)
    if searched and (values is None or len(values) + bool(column.missing) < 2):
        return None
    if values is None:
        raise InputError(
            f"Column {name!r} has more than {MOST_SLICES:,} values, too many to slice by.",
            fix="slice by a coarser column. If these are customers or the like, use "
            f"{option('cluster')}.",
        )
    classes = Classes.of(values)
    codes = classes.coded(profile.frame, key, values) if values else nw.col(key).cast(nw.Int32)
    labels = (*classes.labels, EMPTY) if column.missing else classes.labels
    return Feature(name, key, labels, searched), codes.fill_null(len(classes.labels))
