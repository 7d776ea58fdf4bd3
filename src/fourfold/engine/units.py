"""Groups that are measured apart, units that are left out in turn, and the sums by both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from fourfold.engine.dialects import UNITS
from fourfold.engine.grid import Grid, Scores, rank
from fourfold.engine.ranking import Ranking, quantiles
from fourfold.engine.rows import Array, Expr, column
from fourfold.engine.source import Source

_MOST_CELLS = 1 << 20
_FEWEST_UNITS = 128


@dataclass(frozen=True)
class Key:
    """An expression that gives each row a code from 0 to size - 1."""

    code: Expr
    size: int


@dataclass(frozen=True, eq=False)
class Query:
    """Sums and maxima, grouped by some keys."""

    keys: Sequence[Key | None] = ()
    """A key of None is one group."""
    sums: Mapping[str, Expr] = field(default_factory=dict)
    maxima: Mapping[str, Expr] = field(default_factory=dict)


@dataclass(frozen=True)
class Units(Key):
    name: str = "rows"

    def at_most(self, size: int) -> "Units":
        """Hash buckets can be merged freely, at the price of a noisier variance."""
        if size >= self.size:
            return self
        return Units(lambda rows: self.code(rows) % size, size, self.name)


ROWS = Units(column("unit"), UNITS)
CLUSTERS = Units(column("unit"), UNITS, "clusters")


def distribution(source: Source, values: Expr, centre: float = 0.0) -> Ranking:
    """The values in order, with their weights."""
    return rank(source, Scores(values, Grid(centre=centre)), None)


def even_edges(ranking: Ranking, parts: int) -> Array:
    """Edges that cut a distribution into at most this many parts of about equal weight."""
    edges = np.unique(quantiles(ranking, np.arange(1, parts) / parts))
    inner: Array = edges[edges > ranking.scores[0]]
    return inner


def codes(**keys: Key | None) -> tuple[dict[str, Expr], dict[str, int]]:
    """The expressions to group by, and the size of each axis. A key of None is one group."""
    exprs = {name: key.code for name, key in keys.items() if key}
    return exprs, {name: key.size if key else 1 for name, key in keys.items()}


def totals(
    source: Source, sums: Mapping[str, Expr] | None = None, **keys: Key | None
) -> dict[str, Array]:
    """Each sum, as an array with an axis for each key."""
    exprs, sizes = codes(**keys)
    tally = source.reduce(exprs, sums)
    return {name: tally.dense(name, **sizes) for name in tally.sums}


def fitted(units: Units, cells: int) -> Units:
    """Few enough units to keep their sums small, with this many cells for each."""
    room = max(_MOST_CELLS // cells, _FEWEST_UNITS)
    return units.at_most(1 << room.bit_length() - 1)


def by_unit_query(units: Units, sums: Mapping[str, Expr], *keys: Key | None) -> Query:
    """What `sums_by_unit` will ask, for declaring it."""
    return Query([fitted(units, prod(key.size for key in keys if key)), *keys], sums)


def sums_by_unit(
    source: Source, units: Units, sums: Mapping[str, Expr] | None = None, **keys: Key | None
) -> dict[str, Array]:
    """Each sum, with an axis for the units that hold rows, then one for each key.

    Sums of the same rows by keys of the same sizes have the same units, so they can be paired.
    """
    exprs, sizes = codes(**keys)
    units = fitted(units, prod(sizes.values()))
    tally = source.reduce({"unit": units.code, **exprs}, sums)
    used, place = np.unique(tally["unit"], return_inverse=True)
    compact = type(tally)({**tally.keys, "unit": place}, tally.sums)
    names = [name for name in tally.sums if name != "squares"]
    return {name: compact.dense(name, unit=len(used), **sizes) for name in names}
