"""The back end for rows held in memory: NumPy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.ordering import pack, tally_scores
from fourfold.engine.plan import planned
from fourfold.engine.query import largest_rows
from fourfold.engine.rows import BLOCK, Array, ArrayRows, Expr, column
from fourfold.engine.source import Source
from fourfold.engine.tally import Tally, row_sums


@dataclass(frozen=True, eq=False)
class ArraySource:
    """A column may be given as a function, which is called when it is first needed.

    `id` may be a Polars series, as only `largest` reads it.
    """

    columns: dict[str, Array | Callable[[], Array]]
    length: int
    exact: bool = True

    @property
    def weighted(self) -> bool:
        return "weight" in self.columns

    def column(self, name: str) -> Array:
        values = self.columns[name]
        if callable(values):
            values = self.columns[name] = values()
        return values

    def evaluate(self, expr: Expr) -> Array:
        """An expression's value on every row."""
        blocks = self._blocks(BLOCK)
        first = next(blocks)
        head = np.asarray(expr(first))
        if self.length <= BLOCK:
            return head
        if head.base is not None:  # a view, so a plain column that needs no copy
            return np.asarray(expr(ArrayRows(self.column)))
        values = np.empty(self.length, dtype=head.dtype)
        values[first.block] = head
        for rows in blocks:
            values[rows.block] = expr(rows)
        return values

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        maxima: Mapping[str, Expr] | None = None,
    ) -> Tally:
        sums, maxima = sums or {}, maxima or {}
        with np.errstate(all="ignore"):
            values = {name: self.evaluate(key) for name, key in keys.items()}
            if self.length and all(key.dtype.kind in "biu" for key in values.values()):
                ranges = [range(int(key.min()), int(key.max()) + 1) for key in values.values()]
                if prod(map(len, ranges)) <= max(4 * self.length, BLOCK):
                    return self._count(values, ranges, sums, maxima)
            return self._sort(values, sums, maxima)

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> dict[str, list[Any]]:
        values = self.evaluate(by)
        kth = max(self.length - count, 0)
        candidates = np.flatnonzero(values >= np.partition(values, kth)[kth])
        rows = ArrayRows(self._taken(candidates).column)
        shown = {"_by": values[candidates], **{name: expr(rows) for name, expr in show.items()}}
        return largest_rows(nw.from_native(pl.LazyFrame(shown)), count)

    def where(self, condition: Expr) -> "ArraySource":
        return self._taken(np.flatnonzero(self.evaluate(condition)))

    def assign(self, columns: Mapping[str, Expr]) -> "ArraySource":
        shared = {name: self._later(name, slice(None)) for name in self.columns}
        added = {name: self.evaluate(expr) for name, expr in columns.items()}
        return ArraySource({**shared, **added}, self.length, self.exact)

    def _taken(self, places: Array) -> "ArraySource":
        columns = {name: self._later(name, places) for name in self.columns}
        return ArraySource({**columns}, len(places), self.exact)

    def _later(self, name: str, places: Array | slice) -> Callable[[], Array]:
        return lambda: self.column(name)[places]

    def _blocks(self, size: int) -> Iterator[ArrayRows]:
        for start in range(0, max(self.length, 1), size):
            yield ArrayRows(self.column, slice(start, start + size))

    def _count(
        self,
        keys: Mapping[str, Array],
        ranges: Sequence[range],
        sums: Mapping[str, Expr],
        maxima: Mapping[str, Expr],
    ) -> Tally:
        """Group by small integer keys, in a dense table."""
        size = prod(map(len, ranges))
        names = [*(["weight", "squares"] if self.weighted else []), *sums]
        totals = {name: np.zeros(size) for name in names}
        largest = {name: np.full(size, -np.inf) for name in maxima}
        counts = np.zeros(size, dtype=np.int64)
        for rows in self._blocks(max(BLOCK, 4 * size)):
            length = min(rows.block.stop, self.length) - rows.block.start
            place = _places([key[rows.block] for key in keys.values()], ranges) if keys else None
            counts += length if place is None else np.bincount(place, minlength=size)
            for name, values in self._terms(rows, sums):
                totals[name] += values.sum() if place is None else np.bincount(place, values, size)
            for name, expr in maxima.items():
                if place is None:
                    largest[name] = np.maximum(largest[name], expr(rows).max())
                else:
                    np.maximum.at(largest[name], place, expr(rows))
        used = np.flatnonzero(counts)
        indexes = np.unravel_index(used, [len(span) for span in ranges]) if keys else ()
        return Tally(
            {
                name: (index + span.start).astype(bool if key.dtype == bool else np.int64)
                for (name, key), index, span in zip(keys.items(), indexes, ranges, strict=True)
            },
            {**row_sums(counts[used]), **{name: total[used] for name, total in totals.items()}},
            {name: values[used] for name, values in largest.items()},
        )

    def _terms(self, rows: ArrayRows, sums: Mapping[str, Expr]) -> Iterator[tuple[str, Array]]:
        if not self.weighted:
            yield from ((name, expr(rows)) for name, expr in sums.items())
            return
        weight = rows["weight"]
        yield from (("weight", weight), ("squares", weight * weight))
        yield from ((name, expr(rows) * weight) for name, expr in sums.items())

    def _sort(
        self, keys: Mapping[str, Array], sums: Mapping[str, Expr], maxima: Mapping[str, Expr]
    ) -> Tally:
        """Group by a float key, or by integer keys with too many combinations for a table."""
        columns = list(keys.values())
        scored = [key.dtype.kind for key in columns[-2:]] == ["f", "b"]
        if scored and len(keys) == 2 and not (sums or maxima or self.weighted):
            tally = tally_scores(*columns)
            return replace(tally, keys=dict(zip(keys, tally.keys.values(), strict=True)))
        if scored:
            columns[-2:] = [pack(*columns[-2:]).keys]
        order = np.argsort(columns[-1]) if columns else np.arange(self.length)
        for key in reversed(columns[:-1]):
            # A stable sort of 16-bit keys is a radix sort.
            small = self.length and key.min() >= 0 and key.max() < 1 << 16 and key.dtype.kind != "f"
            order = order[
                np.argsort((key.astype(np.uint16) if small else key)[order], kind="stable")
            ]
        weight = self.column("weight")[order] if self.weighted else None
        terms = {name: self.evaluate(expr)[order] for name, expr in sums.items()}
        if weight is not None:
            terms = {name: values * weight for name, values in terms.items()}
        rows = Tally.of_rows(self.length, {name: key[order] for name, key in keys.items()}, weight)
        largest = {name: self.evaluate(expr)[order] for name, expr in maxima.items()}
        return replace(rows, sums={**rows.sums, **terms}, maxima=largest).merge_runs()


def held_rows(source: Source, rows: int, names: Sequence[str]) -> ArraySource:
    """These columns in memory, from a source whose rows are few."""
    if isinstance(rows_of := planned(source).source, ArraySource):
        return rows_of
    shown = {name: column(name) for name in names}
    columns = source.largest(lambda each: each.number(each[names[0]]), rows, shown)
    return ArraySource({name: np.array(values) for name, values in columns.items()}, rows)


def _places(keys: Sequence[Array], ranges: Sequence[range]) -> Array:
    """Each row's position in a dense table with one axis for each key."""
    place = keys[0].astype(np.intp)
    place -= ranges[0].start
    for key, span in zip(keys[1:], ranges[1:], strict=True):
        place *= len(span)
        place += key
        place -= span.start
    return place
