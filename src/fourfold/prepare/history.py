"""The naive forecast: the last known truth from a strictly earlier time in the same series."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect
from fourfold.spec.notes import Note

# The columns that may name a series, in order of preference.
_SERIES = (("cluster", "id"), ("cluster",), ("id",))
# The header of a backtest's column that says how far ahead each forecast was made.
_CUTOFF = re.compile(r"cut.?off|horizon(?!tal)|forecast.?origin|origin.?(date|time)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class History:
    """Every known truth, with its series and its time.

    That includes rows which are not evaluated: training rows, and those without a prediction.
    Times are read from `instant`, the column as it was given, since on a local clock an hour
    repeats each autumn.
    """

    known: Frame
    series: Sequence[str] | None
    """The columns that name a series: none for a single one, and None to withhold the rival."""
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(
        cls, frame: Frame, truth: nw.Expr, names: Mapping[str, str], headers: Sequence[str]
    ) -> "History":
        """The history in all the rows that were read; `names` has the user's name for each key."""
        keys = [key for key in ("cluster", "id") if key in frame.collect_schema()]
        timed = frame.select(*keys, "instant", _past=truth).drop_nulls("instant")
        known = timed.filter(nw.col("_past").is_finite())
        others = (header for header in headers if header != names["truth"])
        if cutoff := next(filter(_CUTOFF.search, others), None):
            note = (
                f"The model is not set against the previous value: column {cutoff!r} suggests "
                "forecasts made some steps ahead, when that value was not yet known."
            )
            return cls(known, None, (Note("no-previous-value", note, shareable=True),))
        candidates = [series for series in _SERIES if set(series) <= set(keys)]
        for series in candidates if "cluster" in keys else [*candidates, ()]:
            if _forms_series(timed, series):
                note = f"Each {names.get('id')!r} is taken as a series, for the previous value."
                notes = (Note("series", note, shareable=True),) if "id" in series else ()
                return cls(known, series, notes)
        within = f" within one {names['cluster']!r}" if "cluster" in keys else ""
        note = (
            f"The model is not set against the previous value, as times repeat{within}. "
            "If the rows are several series, name each with --id or --cluster."
        )
        return cls(known, None, (Note("no-previous-value", note, shareable=True),))

    def with_previous(self, frame: Frame) -> Frame:
        """Add `previous` and `has_previous`; a row that has none gets its own truth.

        This is an as-of join, which not every engine has. Each row is sorted just ahead of its
        own entry in the history, so what comes before it is the entry of an earlier time.
        """
        if self.series is None:
            return frame.with_columns(previous=nw.col("truth"), has_previous=nw.lit(False))
        past = self.known.select(*self.series, "instant", "_past")
        for key in self.series:
            past = past.drop_nulls(key)
        both = nw.concat(
            [frame.with_columns(_entry=nw.lit(0)), past.with_columns(_entry=nw.lit(1))],
            how="diagonal",
        )
        before = nw.col("_past").shift(1).over(*self.series, order_by=["instant", "_entry"])
        rows = both.with_columns(previous=before).filter(nw.col("_entry") == 0)
        return rows.drop("_past", "_entry").with_columns(
            has_previous=~nw.col("previous").is_null(), previous=nw.coalesce("previous", "truth")
        )


def _forms_series(timed: Frame, keys: Sequence[str]) -> bool:
    """Whether no time repeats within these keys; an id must also recur, on most of the rows."""
    for key in keys:
        timed = timed.drop_nulls(key)
    rows = nw.col("rows")
    moments = timed.group_by(*keys, "instant").agg(nw.len().alias("rows"), nw.col("_past").count())
    # Rows that are all still without a truth may share a time, as forecasts of the future do.
    moments = moments.filter(nw.col("_past") > 0).select(*keys, "rows", most=rows)
    if "id" not in keys:
        return bool(collect(moments.select(rows.max())).item() == 1)
    series = moments.group_by(keys).agg(rows.sum().cast(nw.Int64), nw.max("most"))
    facts = series.select(nw.max("most"), rows.sum(), lone=(rows == 1).cast(nw.Int64).sum())
    most, total, lone = collect(facts).row(0)
    return bool(most == 1 and 2 * lone < total)
