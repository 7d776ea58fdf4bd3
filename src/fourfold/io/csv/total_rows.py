"""Rows of totals and subtotals, found by their arithmetic whatever their label."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from fourfold.errors import InputError, first_few, in_shell, plural
from fourfold.io.csv.dialect import SUMMARY
from fourfold.io.csv.numbers import CELL, decimal_marks, number_or_null, stripped
from fourfold.io.store import Field, Store, run_query
from fourfold.io.table import Kind

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

_OUTCOMES = ("truth", "grade", "outcome")
_SUMMED = (*_OUTCOMES, "prediction", "score", "confidence", "weight")

_POSITION = "_position"

_FEWEST_ADDENDS = 5
_MANY_ADDENDS = 20
"""With this many non-zero rows in a sum, a match is no coincidence even among small counts."""
_LAST_ROWS = 16
_MOST_ROWS_SEARCHED = 50_000
"""Of a longer table, only this many rows at its ends are held; the others are summed in a query."""
_MOST_ROUNDING = 0.02
_ALPHA = 1e-3
"""A match counts only if ordinary rows would give it with a probability below this."""
_ALPHA_OF_GROUPS = 1e-4
_ALPHA_OF_SOME_GROUPS = 1e-12
"""Groups that make up only part of a table need more evidence."""
_MOST_UNINFORMATIVE_GROUPS = 50
"""The search for subtotals stops after this many with no evidence, as in rows that come twice."""
_MARGIN = "All"
"""What pandas calls the last row of a pivot table."""


@dataclass(frozen=True)
class Fetched:
    """A store's fields, in the types they are kept in, without its totals."""

    frame: nw.LazyFrame[Any]
    left_out: tuple[int, ...] = ()
    """Positions among the store's rows, from 0."""
    notes: tuple[str, ...] = ()


def fetch_without_totals(store: Store, fields: Mapping[str, Field], collect: bool) -> Fetched:
    """The fields, less the rows in which every numeric role is the sum of other rows."""
    frame, left_out = store.fetch(fields, collect), []
    keys = [k for k, f in fields.items() if f.role in _SUMMED or f.role.endswith(" cost")]
    # A frame is searched only for an evaluation: elsewhere the caller expects a value for each row.
    is_evaluated = store.in_memory and any(field.role in _OUTCOMES for field in fields.values())
    if keys and (store.is_file or is_evaluated) and (store.rows or 0) > _FEWEST_ADDENDS:
        with np.errstate(all="ignore"):
            left_out = _totals_in(frame.to_native(), {key: fields[key] for key in keys}, store)
    if store.ragged_end_error and (store.rows or 0) - 1 not in left_out:
        raise store.ragged_end_error
    name, notes = store.name or "the data", []
    if left_out:
        numbered = frame.to_native().with_row_index(_POSITION)
        frame = nw.from_native(numbered.filter(~pl.col(_POSITION).is_in(left_out)).drop(_POSITION))
    if count := len(left_out) + len(store.footers):
        rows = f"{plural(count, 'row')} of totals or remarks"
        notes.append(f"In {name}, {rows} {'was' if count == 1 else 'were'} left out.")
    return Fetched(frame, tuple(left_out), tuple(notes))


@dataclass(frozen=True)
class _Sums:
    """Summary statistics of a run of rows, one value for each column."""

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


def _totals_in(frame: pl.LazyFrame, fields: Mapping[str, Field], store: Store) -> list[int]:
    cells, rows = frame.select(*fields), store.rows or 0
    skipped = max(rows - _MOST_ROWS_SEARCHED, 0)
    head = _MOST_ROWS_SEARCHED // 25 if skipped else 0
    held = run_query(cells.slice(head + skipped))
    if head:
        held = pl.concat([run_query(cells.head(head)), held])
    numbers, has_label = _numbers(held, store.decimal_mark)
    if not numbers:
        return []
    values = held.select(**numbers).to_numpy()
    positions = np.r_[:head, head + skipped : rows]
    search = _TotalsSearch(
        store, values, positions, has_label, _Sums.of(values[:0]), _resolution(values[-200:-1])
    )
    groups = search.groups(head or rows)
    if skipped and not groups.are_certain:
        if not _may_have_totals(values):
            return []
        search = replace(search, middle=_summed(cells.slice(head, skipped).select(**numbers)))
    totals = search.totals(groups) or search.margins()
    if store.footers:
        search.check_footers(_footer_numbers(store, [fields[key] for key in numbers]), totals)
    return [int(positions[at]) for at in totals]


def _footer_numbers(store: Store, fields: list[Field]) -> Floats:
    cells = [dict(enumerate(row)).get(field.position) for row in store.footers for field in fields]
    texts = pl.DataFrame({"cell": cells}, schema={"cell": pl.String})
    numbers = texts.select(number_or_null(CELL, store.decimal_mark or "."))
    return numbers.to_numpy().reshape(-1, len(fields))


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


def _may_have_totals(values: Floats) -> bool:
    """Whether the first or last rows are large enough beside their neighbours to be totals."""
    before, last = np.nan_to_num(values[-4 * _LAST_ROWS : -_LAST_ROWS]), values[-_LAST_ROWS:]
    first, after = values[0], np.nan_to_num(values[1 : 3 * _LAST_ROWS])
    if (values < 0).any() or (np.isnan(first) | (first > after.sum(axis=0))).all():
        return True
    return bool((np.isnan(last) | (last >= before.sum(axis=0) / 2)).all(axis=1).any())


def _summed(numbers: pl.LazyFrame) -> _Sums:
    each = pl.all()
    sums = (each.sum(), (each * each).sum(), each.abs().max(), (each != 0).sum(), each.count())
    summed = run_query(numbers.select(one.name.prefix(f"{at}:") for at, one in enumerate(sums)))
    return _Sums(*np.nan_to_num(summed.to_numpy().astype(float)).reshape(len(sums), -1))


def _resolution(values: Floats) -> Floats:
    """The last decimal place that each column's values were rounded to; 0 if there is none."""
    scales = 10.0 ** np.arange(10)[:, None, None]
    fits = ((np.rint(values * scales) / scales == values) | np.isnan(values)).all(axis=1)
    return np.where(fits.any(axis=0), 10.0 ** -fits.argmax(axis=0), 0)


def _is_labelled(store: Store, at: int, has_numbers_of_a_total: bool) -> bool:
    """Whether the row alone has the name of a total, in an index or where one is written."""
    labels: list[list[object]] = []
    if store.index is not None:
        labels += [list(store.index.get_level_values(n)) for n in range(store.index.nlevels)]
    for position in {0, min(1, len(store.columns) - 1), len(store.columns) - 1}:
        with suppress(InputError):  # cells that cannot be read are no labels
            column = store.fetch({"cell": Field(position, Kind.KEY, "id", "")}, True)
            labels.append(run_query(column.to_native()).to_series().to_list())
    named = [each for each in labels if isinstance(each[at], str) and each.count(each[at]) == 1]
    if has_numbers_of_a_total:
        return any(each[at] == _MARGIN or SUMMARY.fullmatch(str(each[at])) for each in named)
    # The other levels of an index are blank in its margin.
    has_levels = any(each[at] in (None, "") and each.count(each[at]) == 1 for each in labels)
    return any(
        each[at] == _MARGIN and (has_levels or len(set(map(str, each))) == len(each))
        for each in named
    )


@dataclass(frozen=True)
class _Groups:
    """Runs of rows, each with its subtotal on one side."""

    subtotals: list[int]
    members: list[int]
    p_value: float
    """Roughly, the probability that ordinary rows would add up as well."""

    @property
    def are_certain(self) -> bool:
        return self.p_value < _ALPHA_OF_SOME_GROUPS


@dataclass(frozen=True)
class _TotalsSearch:
    """The search for totals among the rows of a table that are held in memory.

    `values` has a column for each numeric role, with NaN where there is no number.
    """

    store: Store
    values: Floats
    positions: Positions
    has_label: Flags
    middle: _Sums
    """The rows that are not held."""
    resolution: Floats

    @property
    def _is_whole(self) -> bool:
        return len(self.values) == self.store.rows

    def _named(self, rows: list[int]) -> str:
        numbers = first_few([int(self.positions[at]) + 1 for at in rows])
        return f"Row{'s' * (len(rows) > 1)} {numbers} of {self.store.name or 'the data'}"

    def _sums_without(self, rows: list[int]) -> _Sums:
        return self.middle + _Sums.of(np.delete(self.values, rows, axis=0))

    def _tolerance(
        self, total: Floats, addends: Floats | int, own_resolution: Floats | float = 0
    ) -> Floats:
        """How far a total of unrounded values may lie from the sum of the rounded ones."""
        rounding = self.resolution * np.minimum(addends / 2, 4 * np.sqrt(addends / 12))
        rounding = rounding + np.maximum(own_resolution, self.resolution) / 2
        capped: Floats = np.minimum(rounding, _MOST_ROUNDING * np.abs(total))
        return capped + 1e-6 * np.abs(total)

    def _equals(self, row: Floats, total: Floats, addends: Floats | int) -> bool:
        near = np.abs(row - total) <= self._tolerance(total, addends, _resolution(row[None]))
        return bool(near.any() and (near | np.isnan(row)).all())

    def _is_total(self, row: Floats, above: _Sums) -> bool:
        """Whether the row equals the sums, and not as rows of 0 and 1, or -1 and 1, often do."""
        if not self._equals(row, above.total, above.filled):
            return False
        filled = ~np.isnan(row)
        stands_out = (np.abs(row) > above.largest)[filled]
        addends = above.nonzero[filled]
        has_enough = addends >= _FEWEST_ADDENDS
        fewest = _FEWEST_ADDENDS if self.store.is_file else _MANY_ADDENDS
        if addends.max() < (fewest if (has_enough | stands_out).all() else _MANY_ADDENDS):
            return False
        width = np.maximum(self._tolerance(above.total, above.filled), self.resolution)
        p_value = np.minimum(width / np.sqrt(above.squares), 1)[filled][has_enough].prod()
        return bool((stands_out & has_enough).any() or p_value < _ALPHA)

    def totals(self, groups: _Groups) -> list[int]:
        """The subtotals, if their groups make up the table, and the totals at either end."""
        if groups.p_value >= _ALPHA_OF_GROUPS:
            return self._at_ends([])
        used = np.flatnonzero(~np.isnan(self.values).all(axis=1))
        loose = set(used.tolist()) - {*groups.subtotals, *groups.members}
        if self._is_whole and len(loose) <= _LAST_ROWS:
            ends = self._at_ends(groups.subtotals)
            if used[-1] in groups.subtotals:
                ends += range(used[-1] + 1, len(self.values))
            if loose <= set(ends):
                return sorted({*groups.subtotals, *ends})
        if groups.are_certain:
            raise InputError(
                f"{self._named(sorted(groups.subtotals))} are each the sum of the rows next to "
                "them, so they look like subtotals, and there may be others.",
                fix="remove every subtotal and total.",
            )
        return self._at_ends([])

    def _at_ends(self, subtotals: list[int]) -> list[int]:
        last = self._last_rows(subtotals)
        below = self._sums_without([0, *subtotals, *last])
        is_ordinary = self.has_label[0] or self._doubles(self.values[1], below)
        return [0, *last] if not is_ordinary and self._is_total(self.values[0], below) else last

    def _last_rows(self, subtotals: list[int]) -> list[int]:
        """The rows from the first total on."""
        values = self.values.copy()
        values[subtotals] = np.nan
        start = max(len(values) - _LAST_ROWS, max(subtotals, default=0) + 1)
        above = self.middle + _Sums.of(values[:start])
        for cut in range(start, len(values)):
            rest = values[cut:][~np.isnan(values[cut:]).all(axis=1)]
            is_ordinary = self.has_label[cut] or self._doubles(values[cut - 1], above)
            if len(rest) and not is_ordinary and self._are_totals(rest, above, bool(subtotals)):
                # A row with no numbers just above the totals may be data that has no truth yet.
                if subtotals or not np.isnan(values[cut]).all():
                    return [*range(cut, len(values))]
            elif not is_ordinary:
                self._check_unexplained(cut, above)
            above += _Sums.of(values[cut : cut + 1])
        return []

    def margins(self) -> list[int]:
        """A first or last row with the name of a total, and the sums or means of the others."""
        last = len(self.values) - 1
        for at in (last, 0) if self._is_whole else ():
            row, rest = self.values[at], self._sums_without([at])
            means = rest.total / rest.filled
            variance = rest.squares / rest.filled - means**2
            if self.has_label[at] or not (variance > 0).any():
                continue
            if self._equals(row, rest.total, rest.filled) or self._equals(row, means, 1):
                if _is_labelled(self.store, at, has_numbers_of_a_total=True):
                    return [at]
            # A pivot table's margin weighs each row by a count that the table does not show.
            elif (
                at == last
                and ((row - means) ** 2 <= 9 * variance / rest.filled).all()
                and _is_labelled(self.store, at, has_numbers_of_a_total=False)
            ):
                how = "turn off margins in pandas" if in_shell() else "margins=False in pandas"
                raise InputError(
                    f"{self._named([at])} is called {_MARGIN!r} and is near the mean of the "
                    "others, so it looks like the margin of a pivot table.",
                    fix=f"remove it ({how}) or, if it is data, rename it.",
                )
        return []

    def _doubles(self, previous: Floats, above: _Sums) -> bool:
        """Whether the series doubles, so that every row is about the sum of those before it."""
        return bool((np.abs(2 * previous - above.total) <= 0.05 * np.abs(previous)).all())

    def _are_totals(self, rows: Floats, above: _Sums, has_subtotals: bool) -> bool:
        """Whether each is the total, the mean, the count, or one of subtotals that add up."""
        is_total = np.array([self._is_total(row, above) for row in rows])
        is_summary = is_total | [
            self._equals(row, above.total / above.filled, 1) or self._equals(row, above.filled, 0)
            for row in rows
        ]
        if is_summary.all():
            return bool(is_total.any()) or has_subtotals
        parts = rows[~is_summary]
        together = np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
        # The grand total may have gone already, by its label.
        is_backed = is_total.any() or (self.store.footers and len(parts) > 1)
        return bool(is_backed and self._is_total(together, above))

    def _check_unexplained(self, at: int, above: _Sums) -> None:
        """Refuse a sure total where it is not known which other rows are data."""
        row = self.values[at]
        if above.nonzero.max() < _MANY_ADDENDS or not (np.abs(row) > above.largest).any():
            return
        if self._is_total(row, above):
            raise InputError(
                f"{self._named([at])} is the total of the rows above it, "
                "but other rows with numbers follow.",
                fix="remove the total, and any other rows that are not data.",
            )
        width = np.maximum(self._tolerance(above.total, above.filled), self.resolution)
        p_value = np.minimum(width / np.abs(above.total), 1)[~np.isnan(row)].prod()
        if (above.largest > 0).all() and p_value < _ALPHA:
            self._check_counted_once(row, above, self._named([at]))

    def check_footers(self, footers: Floats, totals: list[int]) -> None:
        """Refuse a labelled total that shows subtotals to be among the rows that are kept."""
        name = f"The total at the end of {self.store.name or 'the data'}"
        kept = self._sums_without(totals)
        # The largest, as the others may be subtotals of like groups, or means.
        row = footers[np.nansum(np.abs(footers), axis=1).argmax()]
        if (np.abs(row) >= kept.largest).any() and not self._equals(
            np.nansum(footers, axis=0), kept.total, kept.filled
        ):
            self._check_counted_once(row, kept, name)

    def _check_counted_once(self, row: Floats, above: _Sums, name: str) -> None:
        for times, share in ((2, "half"), (3, "a third of")):
            if self._equals(times * row, above.total, above.filled):
                raise InputError(
                    f"{name} is {share} the sum of the rows above it, so it looks like a grand "
                    "total with subtotals among them.",
                    fix="remove the subtotals and the total.",
                )

    def groups(self, most_rows: int) -> _Groups:
        """The likeliest subtotals: under their groups or over them, past a grand total or not."""
        used = np.flatnonzero(~np.isnan(self.values).all(axis=1))
        orders = (used, used[1:], used[::-1], used[-2::-1])
        candidates = (self._groups_along(order[:most_rows]) for order in orders)
        return min(candidates, key=lambda groups: groups.p_value)

    def _groups_along(self, order: Positions) -> _Groups:
        """Rows that each sum the run since the subtotal before, or several such runs."""
        values, has_label = self.values[order], self.has_label[order]
        is_subtotal = np.zeros(len(order), dtype=bool)
        p_values: dict[bytes, float] = {}  # a pattern that repeats is evidence only once
        # The sum and the count of the rows since each of the latest groups began.
        since = np.zeros((0, values.shape[1] + 1))
        start = runs = 0
        while runs < _MOST_UNINFORMATIVE_GROUPS * (len(p_values) + 1) and start < len(order):
            nested = self._matches(values[start], since[:, :-1], since[:, -1:])
            if nested.any() and not has_label[start]:
                end, since = start, since[: nested.argmax() + 1]
            elif length := self._run_length(values[start:], has_label[start:]):
                end, run = start + length, np.nan_to_num(values[start : start + length])
                since = np.pad(since, ((0, 1), (0, 0))) + np.append(run.sum(axis=0), length)
                if (p_value := self._p_value(values[end], run)) < 1:
                    p_values[values[end].tobytes()] = p_value
            else:
                break
            is_subtotal[end], start, runs = True, end + 1, runs + 1
        subtotals, members = order[is_subtotal], order[:start][~is_subtotal[:start]]
        p_value = float(np.prod([*p_values.values()])) if len(p_values) > 1 else 1
        return _Groups(subtotals.tolist(), members.tolist(), p_value)

    def _matches(self, rows: Floats, totals: Floats, addends: Floats) -> Flags:
        near = np.abs(rows - totals) <= self._tolerance(totals, addends)
        matches: Flags = (near | np.isnan(rows)).all(axis=1) & (near & (totals != 0)).any(axis=1)
        return matches

    def _run_length(self, values: Floats, has_label: Flags) -> int:
        """How many rows come before the first that is their sum; 0 if none is."""
        for size in (64, 2048, len(values)):
            known = np.nan_to_num(values[:size])
            addends = np.arange(len(known), dtype=float)[:, None]
            matches = self._matches(values[:size], known.cumsum(axis=0) - known, addends)
            if (matches := matches & ~has_label[:size]).any() or size >= len(values):
                break
        return int(matches.argmax())

    def _p_value(self, row: Floats, run: Floats) -> float:
        """Roughly, the probability that an ordinary row is as near to the sum of the run."""
        if len(run) == 1 or (len(run) > 2 and self._doubles(run[-1], _Sums.of(run))):
            return 1
        width = np.maximum(self._tolerance(row, len(run)), self.resolution)
        # A sum that is all one addend proves nothing, and one of mixed signs has many tries.
        scale = np.abs(run).sum(axis=0) - np.abs(run).max(axis=0)
        tries = np.where((run < 0).any(axis=0) & (run > 0).any(axis=0), len(run) ** 1.5, 1)
        # Among few distinct values, such as grades in thirds, a match is as common as its value.
        shares = ((self.values == row).sum(axis=0) - 1) / len(self.values)
        return float(np.fmin(np.maximum(tries * width / scale, shares), 1).prod())
