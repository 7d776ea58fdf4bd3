"""The column profile: a first scan for the range, the gaps and the type of each column."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect, count_rows, first_rows, row_numbers_hold
from fourfold.errors import InputError, add_option, first_few, plural
from fourfold.io.table import Kind, Request

# Enough rows to see at once that a column is continuous, without scanning all of it.
_GLANCE = 50_000

MOST_CLASSES = 5_000

# Larger numbers overflow when their errors are raised to the powers that intervals need.
_LARGEST = 1e60


@dataclass(frozen=True)
class ColumnProfile:
    """What one column holds."""

    dtype: nw.dtypes.DType
    missing: int
    low: float = math.nan
    high: float = math.nan
    fractional: bool = False
    """Some value is not whole. Not looked for in a column that could only be numbers."""

    @property
    def numeric(self) -> bool:
        return self.dtype.is_numeric()

    @property
    def probabilities(self) -> bool:
        return self.low >= 0 and self.high <= 1

    @property
    def finite(self) -> bool:
        return not (math.isinf(self.low) or math.isinf(self.high))


@dataclass(frozen=True, eq=False)
class Profile:
    """A frame, with what its columns hold and what the user calls them."""

    frame: Frame
    rows: int
    contents: Mapping[str, ColumnProfile]
    names: Mapping[str, str]
    requests: Mapping[str, Request]
    """What each column was read as."""
    _values: dict[tuple[str, int], dict[Any, int] | None] = field(
        default_factory=dict, init=False, repr=False
    )

    def filter(self, keep: nw.Expr) -> "Profile":
        return self.of_frame(self.frame.filter(keep))

    def of_frame(self, frame: Frame) -> "Profile":
        """The profile of the same columns in another frame."""
        return profile_columns(frame, self.requests, self.names)

    def count(self, condition: nw.Expr) -> int:
        """How many rows meet the condition."""
        return count_rows(self.frame.filter(condition))

    def refuse(
        self, key: str, bad: nw.Expr, problem: str, fix: str, quote: bool = False
    ) -> InputError:
        """The error for some rows of a column; `problem` ends where their count goes."""
        rows, count = self.frame.filter(bad).select("row", key), self.count(bad)
        first = collect(first_rows(rows, 6, {"row": False}))
        shown = [first_few(dict.fromkeys(first[key]))] if quote else []
        if row_numbers_hold(self.frame, first.to_dict(as_series=False)):
            where = "first at rows" if count > 1 else "at row"
            shown.append(f"{where} {first_few(first['row'])} of the data")
        return InputError(
            f"Column {self.names[key]!r} {problem} in {plural(count, 'row')}.",
            found=", ".join(shown) or None,
            fix=fix,
        )

    def examples(self, key: str, most: int) -> list[Any]:
        """The column's first few values that are not empty."""
        return list(collect(self.frame.select(key).drop_nulls().head(most))[key].to_list())

    def values(self, key: str, most: int = MOST_CLASSES) -> dict[Any, int] | None:
        """The column's distinct values with their rows, or None if there are more than `most`."""
        if (key, most) not in self._values:
            self._values[key, most] = self._distinct(key, most)
        return self._values[key, most]

    def _distinct(self, key: str, most: int) -> dict[Any, int] | None:
        present = self.frame.select(key).drop_nulls()
        for frame in [present.head(_GLANCE), present] if self.rows > _GLANCE else [present]:
            counts = collect(frame.group_by(key).agg(nw.len().alias("_rows")).head(most + 1))
            if len(counts) > most:
                return None
        return dict(counts.sort(key).rows())

    def labels(self, key: str, most: int = MOST_CLASSES) -> list[Any] | None:
        """The distinct values, commonest first. Plain 0 and 1 need no scan."""
        column = self.contents[key]
        if column.dtype == nw.Boolean or (column.high - column.low <= 1 and not column.fractional):
            kind = bool if column.dtype == nw.Boolean else int
            return sorted({kind(end) for end in (column.low, column.high) if not math.isnan(end)})
        counts = self.values(key, most)
        return None if counts is None else sorted(counts, key=lambda value: -counts[value])


def profile_columns(
    frame: Frame, requests: Mapping[str, Request], names: Mapping[str, str]
) -> Profile:
    """Profile the requested columns, in one scan."""
    schema = frame.collect_schema()
    facts = {"rows": nw.len()}
    for key, request in requests.items():
        own = _facts(key, schema[key], request.kind)
        facts |= {f"{key}:{fact}": expr for fact, expr in own.items()}
    summary = collect(frame.select(**facts)).rows(named=True)[0]

    def end(fact: str) -> float:
        value: float | None = summary.get(fact)
        return math.nan if value is None else value

    contents = {
        key: ColumnProfile(
            schema[key],
            int(summary[f"{key}:missing"] or 0),
            end(f"{key}:<"),
            end(f"{key}:>"),
            bool(summary.get(f"{key}:fractional")),
        )
        for key in requests
    }
    return Profile(frame, summary["rows"], contents, names, requests)


def _facts(key: str, dtype: nw.dtypes.DType, kind: Kind) -> dict[str, nw.Expr]:
    values = nw.col(key)
    facts = {"missing": values.null_count()}
    if dtype == nw.Boolean:
        values = values.cast(nw.Int8)
    if dtype.is_numeric() or dtype == nw.Boolean:
        facts |= {"<": values.min(), ">": values.max()}
    if dtype.is_float() and kind is not Kind.NUMBER:
        facts["fractional"] = (values != values.round(0)).cast(nw.Int8).max()
    return facts


def require_finite(profile: Profile, key: str) -> None:
    """Refuse a column with an infinite value."""
    if not profile.contents[key].finite:
        fix = f"correct those rows, or empty the cells and {add_option('missing', 'drop')}."
        raise profile.refuse(key, ~nw.col(key).is_finite(), "is infinite", fix)


def quantity(profile: Profile, key: str) -> nw.Expr:
    """The column as Float64, once it is known to hold finite numbers of a workable size."""
    column = profile.contents[key]
    if not column.numeric and column.dtype != nw.Boolean:
        number = nw.col(key).cast(nw.String).str.contains(r"^[-+]?[0-9.,]+([eE][-+]?[0-9]+)?$")
        raise profile.refuse(
            key, ~number, "holds text where a number belongs", "correct or empty those cells.", True
        )
    require_finite(profile, key)
    if max(-column.low, column.high) > _LARGEST:
        fix = "correct them if they stand for missing values, or rescale the column."
        raise profile.refuse(key, nw.col(key).abs() > _LARGEST, f"is beyond ±{_LARGEST:g}", fix)
    return nw.col(key).cast(nw.Float64)
