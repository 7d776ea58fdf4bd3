"""The tally: a table of sums, grouped by keys."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fourfold.engine.rows import Array

ROW_SUMS = ("rows", "weight", "squares")


@dataclass(frozen=True, eq=False)
class Tally:
    """One entry for each combination of keys that occurs, in ascending order of the keys.

    `sums` always holds `rows`, `weight` and `squares` (of the weights). Row counts are kept
    apart from weights because an interval depends on how many rows the weight is spread over.
    """

    keys: Mapping[str, Array]
    sums: Mapping[str, Array]
    maxima: Mapping[str, Array] = field(default_factory=dict)
    ones: Collection[str] = ()
    """The sums that are known to be 1 in every entry, which allows shortcuts."""

    @classmethod
    def of_rows(
        cls, length: int, keys: Mapping[str, Array], weight: Array | None = None
    ) -> "Tally":
        """One entry for each row. The keys are in order already."""
        rows = ones(length)
        if weight is None:
            return cls(keys, row_sums(rows), ones=ROW_SUMS)
        sums = {"rows": rows, "weight": weight, "squares": weight * weight}
        return cls(keys, sums, ones=["rows"])

    def __len__(self) -> int:
        return len(self.sums["rows"])

    def __getitem__(self, name: str) -> Array:
        for part in (self.keys, self.sums):
            if name in part:
                return part[name]
        return self.maxima[name]

    def __add__(self, other: "Tally") -> "Tally":
        """The tally of both sets of rows."""

        def joined(part: Mapping[str, Array]) -> dict[str, Array]:
            return {name: np.concatenate([self[name], other[name]]) for name in part}

        return Tally(joined(self.keys), joined(self.sums), joined(self.maxima)).by(*self.keys)

    def total(self, name: str) -> float:
        return float(self.sums[name].sum())

    def take(self, entries: Array | slice) -> "Tally":
        def taken(part: Mapping[str, Array]) -> dict[str, Array]:
            return {name: values[entries] for name, values in part.items()}

        return Tally(taken(self.keys), taken(self.sums), taken(self.maxima), self.ones)

    def by(self, *names: str) -> "Tally":
        """Sorted by these keys alone, with equal entries merged."""
        kept = replace(self, keys={name: self.keys[name] for name in names})
        if names:
            kept = kept.take(np.lexsort([self.keys[name] for name in reversed(names)]))
        return kept.merge_runs()

    def merge_runs(self) -> "Tally":
        """Neighbours with equal keys become one entry."""
        starts = run_starts(len(self), *self.keys.values())
        if len(starts) == len(self):
            return self
        return Tally(
            {name: values[starts] for name, values in self.keys.items()},
            {name: np.add.reduceat(values, starts) for name, values in self.sums.items()},
            {name: np.maximum.reduceat(values, starts) for name, values in self.maxima.items()},
        )

    def split(self, name: str) -> Iterator[tuple[int, "Tally"]]:
        """Each value of the leading key, with its entries."""
        starts = run_starts(len(self), self.keys[name]).tolist()
        for start, end in zip(starts, [*starts[1:], len(self)], strict=False):
            yield int(self.keys[name][start]), self.take(slice(start, end))

    def dense(self, name: str, **sizes: int) -> Array:
        """One sum as an array with an axis for each named integer key; other keys are summed."""
        place = np.zeros(len(self), dtype=np.intp)
        for key, size in sizes.items():
            place = place * size + self.keys.get(key, 0)
        shape = tuple(sizes.values())
        cells = np.bincount(place, self.sums[name], minlength=int(np.prod(shape)))
        return cells.astype(float, copy=False).reshape(shape)


def run_starts(length: int, *keys: Array) -> Array:
    """Where each run of equal keys begins."""
    changes = np.zeros(length, dtype=bool)
    changes[:1] = True
    for values in keys:
        changes[1:] |= values[1:] != values[:-1]
    return np.flatnonzero(changes)


def ones(length: int) -> Array:
    """A count of one for each entry, in no memory."""
    return np.broadcast_to(np.int64(1), length)


def row_sums(rows: Array) -> dict[str, Array]:
    """The three sums that every tally holds, for rows without weights."""
    return dict.fromkeys(ROW_SUMS, rows)
