"""Columns to slice by."""

import math
import re

import narwhals as nw

from fourfold.errors import InputError
from fourfold.prepare.labels import Classes
from fourfold.prepare.profile import Profile
from fourfold.prepare.sample import Feature

MOST_SLICES = 50_000
EMPTY = "(empty)"

_MOST_UNBANDED = 12
_MOST_SEARCHED_VALUES = 100
_NAMES_A_THING = re.compile(r"((^|[\W_])(?i:id|code|key|no|number|zip|pin)|[a-z]I[dD])$")


def feature(
    found: Profile, key: str, name: str, searched: bool = False
) -> tuple[Feature, nw.Expr] | None:
    """The feature and its column; None for a searched column that cannot be sliced by."""
    held = found.contents[key]
    coded = (
        not held.numeric or key == "fold" or (not held.fractional and _NAMES_A_THING.search(name))
    )
    most = _MOST_UNBANDED if not coded else _MOST_SEARCHED_VALUES if searched else MOST_SLICES
    values = found.labels(key, most)
    if values is None and not coded:
        return Feature(name, key, None, searched), nw.col(key).cast(nw.Float64).fill_null(-math.inf)
    if searched and (values is None or len(values) + bool(held.missing) < 2):
        return None
    if values is None:
        raise InputError(
            f"Column {name!r} has more than {MOST_SLICES:,} values, too many to slice by.",
            fix="slice by a coarser column. If these are customers or the like, use --cluster.",
        )
    classes = Classes.of(values)
    codes = classes.coded(found.frame, key, values) if values else nw.col(key).cast(nw.Int32)
    labels = (*classes.labels, EMPTY) if held.missing else classes.labels
    return Feature(name, key, labels, searched), codes.fill_null(len(classes.labels))
