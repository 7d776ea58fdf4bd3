"""The back end for a summary: a source that answers from saved tables of sums.

A query goes to the first table that knows all that it reads. Expressions are recognised by what
they compute, in whole or in part, so `abs(prediction - truth) > 3` is answered by a table of
absolute errors, though no table has a prediction.

- A sum that was saved is given as it was saved. Any other is taken at each entry's mean, which is
  exact if the term is linear within a cell, and otherwise off by at most its change across one.
- A key is taken at a cell's lowest value, and a maximum at both its ends.
- A query by `unit` gets each entry's rows split multinomially among the units, as a hash splits
  independent rows, and each part takes its share of the entry's sums. Leaving one row of each cell
  out would do for a jackknife, but cross-fitting needs folds that hold whole sets of rows.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fourfold.engine.dialects import UNITS
from fourfold.engine.memory import ArraySource
from fourfold.engine.partial import PartialSource
from fourfold.engine.rows import Array, Column, Expr, column
from fourfold.engine.tally import ROW_SUMS, Tally
from fourfold.engine.terms import Term, signature_of, term_of
from fourfold.errors import InputError
from fourfold.tasks.summaries import CellValue, SavedTable

# A table is split into at most about this many parts, by using fewer units.
_MOST_PARTS = 1 << 20
_FEWEST_UNITS = 64

_UNIT, _WEIGHT = signature_of(column("unit")), signature_of(column("weight"))

Point = Literal["low", "mean", "high"]


@dataclass(frozen=True, eq=False)
class SummarySource(PartialSource):
    """Every table holds the same rows, each by other keys."""

    tables: Sequence["_Entries"]
    weighted: bool
    assigned: Sequence[Mapping[str, Expr]] = ()
    exact: bool = False

    @classmethod
    def of(cls, tables: Iterable[SavedTable], weighted: bool, seed: int) -> "SummarySource":
        return cls([_Entries.of(table, seed) for table in tables], weighted)

    def holds(self, values: Iterable[Expr]) -> bool:
        return any(self._answering(list(map(self._parsed, values))))

    def has_sum(self, term: Expr) -> bool:
        parsed = self._parsed(term)
        return any(table.saved(parsed) is not None for table in self.tables)

    def reduce(
        self,
        keys: Mapping[str, Expr],
        sums: Mapping[str, Expr] | None = None,
        maxima: Mapping[str, Expr] | None = None,
    ) -> Tally:
        by, terms, largest = (
            {name: self._parsed(expr) for name, expr in (part or {}).items()}
            for part in (keys, sums, maxima)
        )
        with np.errstate(all="ignore"):
            return self._grouped(by, terms, largest) if by else self._overall(terms, largest)

    def largest(self, by: Expr, count: int, show: Mapping[str, Expr]) -> Mapping[str, Any]:
        raise _unknown()

    def where(self, condition: Expr) -> "SummarySource":
        """Only the tables that know the condition are of use for those rows."""
        term = self._parsed(condition)
        tables = [one.take(one.at(term, "low")) for one in self.tables if one.knows(term)]
        if not tables:
            raise _unknown()
        return replace(self, tables=tables)

    def assign(self, columns: Mapping[str, Expr]) -> "SummarySource":
        """A new `weight` must be the old one times a factor that is the same within an entry."""
        others = {name: expr for name, expr in columns.items() if name != "weight"}
        source = replace(self, assigned=(*self.assigned, others))
        if "weight" not in columns:
            return source
        weight = self._parsed(columns["weight"])
        tables = [one.reweighted(weight) for one in self.tables if one.knows(weight, _WEIGHT)]
        if not tables:
            raise _unknown()
        return replace(source, tables=tables, weighted=True)

    def _parsed(self, expr: Expr) -> Term:
        terms: dict[str, Term] = {}
        for columns in self.assigned:
            terms = terms | {name: term_of(one, terms) for name, one in columns.items()}
        return term_of(expr, terms)

    def _answering(self, values: Sequence[Term], sums: Sequence[Term] = ()) -> Iterator["_Entries"]:
        """The tables that know these values and sums, the finest first."""
        # A table for each of many classes is passed over at a glance.
        read = [one.parts for one in values if not _of_unit_alone(one)]
        for table in self.tables:
            if read and read[0].isdisjoint(table.known):
                continue
            unit = (_UNIT,) if table.table.splits else ()
            if all(table.knows(one, *unit) for one in values) and all(
                table.knows(one) or table.saved(one) is not None for one in sums
            ):
                yield table

    def _first(self, values: Sequence[Term], sums: Sequence[Term] = ()) -> "_Entries":
        if (table := next(self._answering(values, sums), None)) is None:
            raise _unknown()
        return table if all(map(table.knows, values)) else table.by_unit

    def _total(self, term: Term) -> float:
        """From the table that saved it, or else from the finest that knows the term."""
        saved = (one for one in self.tables if one.saved(term) is not None)
        return float((next(saved, None) or self._first((), [term])).sums(term).sum())

    def _overall(self, sums: Mapping[str, Term], maxima: Mapping[str, Term]) -> Tally:
        """With no key to hold them together, each figure comes from the table that is best."""
        tally = self.tables[0].tally({}, {}, {})
        totals = {name: np.full(len(tally), self._total(term)) for name, term in sums.items()}
        largest = {
            name: np.full(len(tally), self._first([term]).maxima(term).max(initial=-np.inf))
            for name, term in maxima.items()
        }
        return Tally({}, {**tally.sums, **totals}, largest)

    def _grouped(
        self,
        keys: Mapping[str, Term],
        sums: Mapping[str, Term],
        maxima: Mapping[str, Term],
    ) -> Tally:
        table = self._first([*keys.values(), *maxima.values()], list(sums.values()))
        tally = table.tally(keys, sums, maxima)
        if not all(map(_of_unit_alone, keys.values())):
            return tally
        # Units are random parts of the rows, so they share out the total that is known best.
        shares = tally["weight"] / tally.total("weight")
        rest = {name: self._total(term) - tally.total(name) for name, term in sums.items()}
        shared = {name: tally[name] + shares * one for name, one in rest.items()}
        return replace(tally, sums={**tally.sums, **shared})


def _of_unit_alone(term: Term) -> bool:
    return term.follows_from(lambda signature: signature == _UNIT)


def _unknown() -> InputError:
    return InputError("That cannot be known from a summary.", fix="report on the rows themselves.")


@dataclass(frozen=True, eq=False)
class _Entries:
    """The entries of a saved table, or some of them, or their parts in each unit."""

    table: SavedTable
    known: Mapping[Hashable, CellValue]
    saved_sums: Mapping[Hashable, Array]
    """Both by signature."""
    seed: int
    places: Array
    """Which of the table's entries each of these is, or is a part of."""
    row_sums: Mapping[str, Array]
    unit: Array | None = None

    @classmethod
    def of(cls, table: SavedTable, seed: int) -> "_Entries":
        return cls(
            table,
            {signature_of(value.expr): value for value in table.values},
            {signature_of(term): sums for term, sums in table.sums},
            seed,
            np.arange(len(table.tally)),
            {name: table.tally[name] for name in ROW_SUMS},
        )

    def knows(self, term: Term, *given: Hashable) -> bool:
        """Whether the term follows from the table's values and from those with these signatures."""
        return term.follows_from(lambda signature: signature in self.known or signature in given)

    def saved(self, term: Term) -> Array | None:
        """The term's exact sums, for each of the table's entries."""
        sums = self.saved_sums.get(term.signature)
        return self.table.derive(term) if sums is None else sums

    def at(self, term: Term, point: Point, weight: float | None = None) -> Array:
        """The term at one point of each cell."""

        def value(signature: Hashable) -> Column:
            if (known := self.known.get(signature)) is None:
                return weight if signature == _WEIGHT else None
            return known.ends[point == "high"] if known.ends and point != "mean" else known.mean

        def of_part(signature: Hashable) -> Column:
            values = value(signature)
            return self.unit if signature == _UNIT else None if values is None else values[places]

        places = self.places
        if self.knows(term, _WEIGHT):  # once for each entry, however many parts it has
            return np.broadcast_to(term.evaluate(value), len(self.table.tally))[places]
        return np.asarray(term.evaluate(of_part))

    def sums(self, term: Term) -> Array:
        if (saved := self.saved(term)) is None:
            return self.at(term, "mean") * self.row_sums["weight"]
        return saved[self.places] * self._shares

    @cached_property
    def _shares(self) -> Array:
        """Of the weight that each one's entry was saved with."""
        return self.row_sums["weight"] / self.table.tally["weight"][self.places]

    def maxima(self, term: Term) -> Array:
        return np.maximum(self.at(term, "low"), self.at(term, "high"))

    def tally(
        self,
        keys: Mapping[str, Term],
        sums: Mapping[str, Term],
        maxima: Mapping[str, Term],
    ) -> Tally:
        parts = (
            {name: self.at(term, "low") for name, term in keys.items()},
            {**self.row_sums, **{name: self.sums(term) for name, term in sums.items()}},
            {name: self.maxima(term) for name, term in maxima.items()},
        )
        columns = {f"{at}.{name}": part[name] for at, part in enumerate(parts) for name in part}
        query = ({name: column(f"{at}.{name}") for name in part} for at, part in enumerate(parts))
        tally = ArraySource({**columns}, len(self.places)).reduce(*query)
        return replace(tally, sums={**tally.sums, "rows": tally["rows"].astype(np.int64)})

    def take(self, chosen: Array) -> "_Entries":
        row_sums = {name: sums[chosen] for name, sums in self.row_sums.items()}
        return replace(self, places=self.places[chosen], row_sums=row_sums)

    def reweighted(self, weight: Term) -> "_Entries":
        factor = self.at(weight, "mean", weight=1.0)
        weights, squares = self.row_sums["weight"] * factor, self.row_sums["squares"] * factor**2
        return replace(self, row_sums={**self.row_sums, "weight": weights, "squares": squares})

    @cached_property
    def by_unit(self) -> "_Entries":
        """Each entry's rows, split multinomially among the units."""
        generator = np.random.default_rng(self.seed)
        rows, weight, squares = (self.row_sums[name] for name in ROW_SUMS)
        entry, unit, count = _multinomial(generator, rows)
        part_weight = (weight / rows)[entry] * count
        # Where weights differ within an entry, its weight is shared out by a Dirichlet draw that
        # has their coefficient of variation.
        variation = (squares / weight * rows / weight - 1)[entry]
        if (variation > 1e-9).any():
            shares = generator.gamma(count / np.maximum(variation, 1e-12)) + 1e-300
            shares /= np.bincount(entry, shares)[entry]
            part_weight = np.maximum(weight[entry] * shares, 1e-150)
        parts = {"rows": count, "weight": part_weight, "squares": (squares / rows)[entry] * count}
        return replace(self, places=self.places[entry], row_sums=parts, unit=unit)


def _multinomial(generator: np.random.Generator, rows: Array) -> tuple[Array, Array, Array]:
    """For each part of a split of these counts: its entry, its unit and its rows."""
    if rows.sum() <= _MOST_PARTS:
        entry = np.repeat(np.arange(len(rows)), rows)
        return entry, generator.integers(UNITS, size=len(entry)), np.ones(len(entry))
    units = 1 << min(max(_MOST_PARTS // len(rows), _FEWEST_UNITS), UNITS).bit_length() - 1
    counts = generator.multinomial(rows, np.full(units, 1 / units))
    entry, unit = np.nonzero(counts)
    return entry, unit, counts[entry, unit].astype(float)
