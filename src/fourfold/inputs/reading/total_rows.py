"""Rows of totals at the end of a table, found by their arithmetic whatever their label."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from fourfold.errors import InputError, plural
from fourfold.inputs.reading.numbers import CELL, decimal_marks, number_or_null, stripped
from fourfold.inputs.reading.store import Field, Store, gather

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_OUTCOMES = ("truth", "grade", "outcome")
_SUMMED = (*_OUTCOMES, "prediction", "score", "confidence", "weight")

_POSITION = "_position"

_FEWEST_ADDENDS = 5
_MANY_ADDENDS = 20
"""With this many non-zero rows in a sum, a match is no coincidence even among small counts."""
_LAST_ROWS = 16
_MOST_ROWS_SEARCHED = 50_000
"""Of a longer table, only this many last rows are held; the others are summed in a query."""
_MOST_SUBTOTALS = 500
_MOST_ROUNDING = 0.02
_MOST_CHANCE = 1e-3


@dataclass(frozen=True)
class Fetched:
    """A store's fields, in the types they are kept in, without its totals."""

    frame: nw.LazyFrame[Any]
    left_out: tuple[int, ...] = ()
    """Positions among the store's rows, from 0."""
    notes: tuple[str, ...] = ()


def fetch_without_totals(store: Store, fields: Mapping[str, Field], collect: bool) -> Fetched:
    """The fields, less the last rows in which every numeric role is the sum of the rows above."""
    frame, left_out = store.fetch(fields, collect), []
    keys = [k for k, f in fields.items() if f.role in _SUMMED or f.role.endswith(" cost")]
    # A frame is searched only for an evaluation: elsewhere the caller expects a value for each row.
    is_evaluated = store.held and any(field.role in _OUTCOMES for field in fields.values())
    if keys and (store.is_file or is_evaluated) and (store.rows or 0) > _FEWEST_ADDENDS:
        left_out = _totals_in(frame.to_native().select(keys), store)
    if store.broken_end and not left_out:
        raise store.broken_end
    name, notes = store.name or "the data", []
    if left_out:
        numbered = frame.to_native().with_row_index(_POSITION)
        frame = nw.from_native(numbered.filter(~pl.col(_POSITION).is_in(left_out)).drop(_POSITION))
    if count := len(left_out) + store.footers:
        rows = f"{plural(count, 'row')} of totals or remarks"
        notes.append(f"In {name}, {rows} {'was' if count == 1 else 'were'} left out.")
    return Fetched(frame, tuple(left_out), tuple(notes))


@dataclass(frozen=True)
class _Sums:
    """For each column, what is known of a run of rows."""

    total: Floats
    squares: Floats
    largest: Floats
    nonzero: Floats
    filled: Floats

    @classmethod
    def of(cls, values: Floats) -> "_Sums":
        known = np.nan_to_num(values)
        return cls(
            known.sum(axis=0),
            np.square(known).sum(axis=0),
            np.abs(known).max(axis=0, initial=0),
            (known != 0).sum(axis=0).astype(float),
            (~np.isnan(values)).sum(axis=0).astype(float),
        )

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.total + other.total,
            self.squares + other.squares,
            np.maximum(self.largest, other.largest),
            self.nonzero + other.nonzero,
            self.filled + other.filled,
        )


def _totals_in(cells: pl.LazyFrame, store: Store) -> list[int]:
    rows = store.rows or 0
    skipped = max(rows - _MOST_ROWS_SEARCHED, 0)
    tail = gather(cells.slice(skipped))
    numbers, has_label = _numbers(tail, store.decimal_mark)
    if not numbers:
        return []
    values = tail.select(**numbers).to_numpy()
    if not _may_end_in_totals(values):
        return []
    earlier = _earlier(cells.head(skipped).select(**numbers)) if skipped else _Sums.of(values[:0])
    fewest = _FEWEST_ADDENDS if store.is_file else _MANY_ADDENDS
    with np.errstate(all="ignore"):
        search = _Search(values, has_label, earlier, _unit(values[-200:-1]), fewest)
        subtotals = [] if skipped else search.subtotals()
        found = search.last_rows(subtotals, store, skipped)
    return [skipped + at for at in found]


def _numbers(tail: pl.DataFrame, mark: str | None) -> tuple[dict[str, pl.Expr], Flags]:
    """The numeric columns as finite floats, and the rows that hold a text column's class."""
    numbers: dict[str, pl.Expr] = {}
    has_label = np.zeros(len(tail), dtype=bool)
    for key, dtype in tail.schema.items():
        number = pl.col(key).cast(pl.Float64) if dtype.is_numeric() else None
        if dtype == pl.String:
            sample = tail[key].tail(200).drop_nulls()
            own = mark or min(decimal_marks(sample) or {"."})
            number = number_or_null(pl.col(key), own)
            if 2 * sample.to_frame().select(number).to_series().count() <= len(sample):
                number = None
        if number is not None:
            numbers[key] = pl.when(number.is_finite()).then(number)
        elif dtype in (pl.String, pl.Boolean, pl.Categorical, pl.Enum):
            labels = tail.select(cell=stripped(pl.col(key).cast(pl.String)))
            is_class = CELL.is_not_null() & (CELL != "-") & CELL.is_duplicated()
            has_label |= labels.select(is_class).to_series().to_numpy()
    return numbers, has_label


def _may_end_in_totals(values: Floats) -> bool:
    """False if the last rows are too small beside their neighbours, as they usually are."""
    before, last = np.nan_to_num(values[-4 * _LAST_ROWS : -_LAST_ROWS]), values[-_LAST_ROWS:]
    if len(values) < _MOST_ROWS_SEARCHED or (values < 0).any():
        return True
    return bool((np.isnan(last) | (last >= before.sum(axis=0) / 2)).all(axis=1).any())


def _earlier(numbers: pl.LazyFrame) -> _Sums:
    each = pl.all()
    sums = (each.sum(), (each * each).sum(), each.abs().max(), (each != 0).sum(), each.count())
    found = gather(numbers.select(one.name.prefix(f"{at}:") for at, one in enumerate(sums)))
    return _Sums(*np.nan_to_num(found.to_numpy().astype(float)).reshape(len(sums), -1))


def _unit(values: Floats) -> Floats:
    """The last decimal place that each column's values were rounded to; 0 if there is none."""
    unit, known = np.zeros(values.shape[1]), np.nan_to_num(values)
    for decimals in range(9, -1, -1):
        unit[(np.round(known, decimals) == known).all(axis=0)] = 10.0**-decimals
    return unit


@dataclass(frozen=True)
class _Search:
    """A table's last rows, a column for each numeric role, with NaN where there is no number."""

    values: Floats
    has_label: Flags
    earlier: _Sums
    unit: Floats
    fewest: int

    def _tolerance(self, total: Floats, addends: Floats, own_unit: Floats | float = 0) -> Floats:
        """How far a total of unrounded values may lie from the sum of the rounded ones."""
        rounding = self.unit * np.minimum(addends / 2, 4 * np.sqrt(addends / 12))
        rounding = rounding + np.maximum(own_unit, self.unit) / 2
        capped: Floats = np.minimum(rounding, _MOST_ROUNDING * np.abs(total))
        return capped + 1e-6 * np.abs(total)

    def _equals(self, row: Floats, total: Floats, addends: Floats) -> bool:
        near = np.abs(row - total) <= self._tolerance(total, addends, _unit(row[None]))
        return bool(near.any() and (near | np.isnan(row)).all())

    def _is_total(self, row: Floats, above: _Sums) -> bool:
        """Equal to the sums, in a way that ordinary rows such as 0 and 1, or -1 and 1, are not."""
        if not self._equals(row, above.total, above.filled):
            return False
        filled = ~np.isnan(row)
        stands_out = (np.abs(row) > above.largest)[filled]
        addends = above.nonzero[filled]
        solid = addends >= _FEWEST_ADDENDS
        if addends.max() < (self.fewest if (solid | stands_out).all() else _MANY_ADDENDS):
            return False
        width = np.maximum(self._tolerance(above.total, above.filled), self.unit)
        chance = np.minimum(width / np.sqrt(above.squares), 1)[filled][solid].prod()
        return bool((stands_out & solid).any() or chance < _MOST_CHANCE)

    def last_rows(self, subtotals: list[int], store: Store, skipped: int) -> list[int]:
        """The subtotals, and the rows from the first total on."""
        values = self.values.copy()
        values[subtotals] = np.nan
        start = max(len(values) - _LAST_ROWS, 1, *(at + 1 for at in subtotals[-1:]))
        above = self.earlier + _Sums.of(values[:start])
        for cut in range(start, len(values)):
            rest = values[cut:][~np.isnan(values[cut:]).all(axis=1)]
            is_ordinary = self.has_label[cut] or self._doubles(values[cut - 1], above)
            if len(rest) and not is_ordinary and self._are_totals(rest, above, store.footers > 0):
                # A row with no numbers just above the totals may be data that has no truth yet.
                if subtotals or not np.isnan(values[cut]).all():
                    return [*subtotals, *range(cut, len(values))]
            elif not is_ordinary:
                self._check_unexplained(values[cut], above, store, skipped + cut + 1)
            above += _Sums.of(values[cut : cut + 1])
        if subtotals and np.isnan(values[subtotals[-1] :]).all():
            return [*subtotals, *range(subtotals[-1] + 1, len(values))]
        return []

    def _doubles(self, previous: Floats, above: _Sums) -> bool:
        """In a series that doubles, every row is about the sum of those before it."""
        return bool((np.abs(2 * previous - above.total) <= 0.05 * np.abs(previous)).all())

    def _are_totals(self, rows: Floats, above: _Sums, had_footer: bool) -> bool:
        """Whether each is the total, the mean, the count, or one of subtotals that add up."""
        is_total = np.array([self._is_total(row, above) for row in rows])
        means, one = above.total / above.filled, np.ones_like(above.total)
        is_summary = is_total | [
            self._equals(row, means, one) or self._equals(row, above.filled, 0 * one)
            for row in rows
        ]
        if is_summary.all():
            return bool(is_total.any())
        parts = rows[~is_summary]
        together = np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
        # The grand total may have gone already, by its label.
        is_backed = is_total.any() or (had_footer and len(parts) > 1)
        return bool(is_backed and self._is_total(together, above))

    def _check_unexplained(self, row: Floats, above: _Sums, store: Store, number: int) -> None:
        """Refuse a sure total where it is not known which other rows are data."""
        if above.nonzero.max() < _MANY_ADDENDS or not (np.abs(row) > above.largest).any():
            return
        if self._is_total(row, above):
            raise InputError(
                f"Row {number:,} of {store.name or 'the data'} is the total of the rows above it, "
                "but other rows with numbers follow.",
                fix="remove the total, and any other rows that are not data.",
            )
        if (above.largest > 0).all() and self._is_twice_counted(row, above):
            raise InputError(
                f"Row {number:,} of {store.name or 'the data'} is half the sum of the rows above "
                "it, so it looks like a grand total with subtotals among them.",
                fix="remove the subtotals and the total.",
            )

    def _is_twice_counted(self, row: Floats, above: _Sums) -> bool:
        width = np.maximum(self._tolerance(above.total, above.filled), self.unit)
        chance = np.minimum(width / np.abs(above.total), 1)[~np.isnan(row)].prod()
        return bool(chance < _MOST_CHANCE) and self._equals(2 * row, above.total, above.filled)

    def subtotals(self) -> list[int]:
        """Rows that each sum the run since the one before, if such runs make up the table."""
        known, blank = np.nan_to_num(self.values), np.isnan(self.values)
        before = np.cumsum(known, axis=0) - known
        found: list[int] = []
        start = sure = 0
        while start < len(known) and len(found) < _MOST_SUBTOTALS:
            run = before[start:] - before[start]
            addends = np.arange(len(run), dtype=float)[:, None]
            near = np.abs(known[start:] - run) <= self._tolerance(run, addends)
            matches = (near | blank[start:]).all(axis=1) & (near & (run != 0)).any(axis=1)
            if not (matches := matches & ~self.has_label[start:]).any():
                break
            end = start + int(matches.argmax())
            sure += (end - start) * self._is_total(self.values[end], _Sums.of(known[start:end]))
            found.append(end)
            start = end + 1
        is_whole = len(found) > 1 and start >= len(known) - _LAST_ROWS
        return found if is_whole and 2 * sure > start - len(found) else []
