"""What a summary asks of a task: its tables of sums, how they merge, and what they can answer.

Each task's `summary.py` holds one `Summarizer`. Table and column names are those of saved files.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Grid, Scores
from fourfold.engine.rows import Array, Expr
from fourfold.engine.source import Source
from fourfold.engine.tally import ROW_SUMS, Tally, run_starts
from fourfold.errors import InputError, first_few, option
from fourfold.measures.context import Context
from fourfold.measures.result import Label
from fourfold.prepare.labels import spelling
from fourfold.prepare.sample import Model
from fourfold.spec.options import Options
from fourfold.tasks.registry import TASKS

Tables = Mapping[str, Tally]

UNLABELLED = "unlabelled"
"""The one table that is not of the summary's own rows, and whose grid never changes."""

ENDS = ("high", "minus_low")
"""The maxima of a table on a grid: each entry's highest value, and its lowest, negated."""

# The columns of a metric that format 1 did not have. A summary may lack them, or hold those of
# metrics that this version does not know.
_SUM, _BAND = "sum:", "band:"
_BANDS = Grid().coarser(5)


@dataclass(frozen=True)
class Layout:
    """The columns that one table must have, beside the row sums."""

    keys: tuple[str, ...]
    sums: tuple[str, ...] = ()
    maxima: tuple[str, ...] = ()

    def fits(self, table: Tally) -> bool:
        held = (table.keys, table.sums, table.maxima)
        required = (self.keys, (*ROW_SUMS, *self.sums), self.maxima)
        return all(
            {name for name in own if not name.startswith((_SUM, _BAND))} == set(names)
            for own, names in zip(held, required, strict=True)
        )


@dataclass(frozen=True, eq=False)
class CellValue:
    """What a table knows of one expression of a row, for each of its entries."""

    expr: Expr
    mean: Array
    ends: tuple[Array, Array] | None = None
    """The lowest and highest value in the entry's cell, where they were saved."""


@dataclass(frozen=True, eq=False)
class SavedTable:
    """A table of a summary, with the expressions that its columns stand for."""

    tally: Tally
    values: Sequence[CellValue]
    sums: Sequence[tuple[Expr, Array]] = ()
    """Each term whose weighted sum was saved, with that sum for each entry."""
    derive: Callable[[Expr], Array | None] = lambda term: None
    """The sums of any other term, where they follow exactly from those that were saved."""
    splits: bool = False
    """Its rows may be split among units. Two tables are split independently, so sums that an
    analysis pairs by unit must lie in the one table that splits."""


class Summarizer(ABC):
    """How one task's rows are saved as tables of sums, and read back."""

    cannot_answer: ClassVar[tuple[str, ...]] = ()
    """The parts of this task's report that need the rows."""
    notes: ClassVar[tuple[str, ...]] = ()
    """What a report on a summary must say of figures that are only approximate."""

    @abstractmethod
    def build(self, context: Context, header: SummaryHeader) -> Tables:
        """Scan the rows. A key named `cell` is on `grid`, or a fixed number of levels coarser."""

    @abstractmethod
    def layout(self, header: SummaryHeader) -> Mapping[str, Layout]:
        """The tables of a summary with this header."""

    @abstractmethod
    def saved_tables(self, header: SummaryHeader, tables: Tables) -> Sequence[SavedTable]:
        """In terms of the columns of `model`. Where two can answer, the finer comes first."""

    def unlabelled(self, header: SummaryHeader, tables: Tables) -> SavedTable | None:
        """The same for the rows without a truth, if any were kept."""
        return None

    def grid(self, header: SummaryHeader) -> Grid:
        """It depends on the range alone, and a wider range only ever merges whole cells."""
        return Grid.spanning(*header.output_range, header.probabilities)

    def model(self, header: SummaryHeader) -> Model:
        """The model, with the names that the summary's source gives to its outputs."""
        plain = header.scored and not header.probabilities
        return Model(
            header.model,
            "prediction" if header.labelled else None,
            ("score0",) if header.scored else (),
            "the scores are not probabilities" if plain else None,
            header.single,
            *header.output_range,
            pass_fail=header.pass_fail,
            column=header.derivation.columns[1] if header.derivation else None,
            derivation=header.derivation,
            non_answers=header.non_answers,
            unanswered=header.unanswered,
        )

    def damage(self, header: SummaryHeader, tables: Tables) -> str | None:
        """What is wrong with a file whose tables fit the layout, if anything."""
        return None

    def refusal(self, header: SummaryHeader, tables: Tables, options: Options) -> InputError | None:
        """The error for options that these tables cannot answer exactly, if there are any."""
        return None

    def comparable(
        self, header: SummaryHeader, tables: Tables, other: SummaryHeader, others: Tables
    ) -> tuple[SummaryHeader, Tables]:
        """Before a merge: this shard, read afresh in the light of another of the same task."""
        return header, tables

    def merged_classes(
        self, first: SummaryHeader, second: SummaryHeader
    ) -> tuple[Label | None, ...]:
        return first.classes

    def restated(self, header: SummaryHeader, tables: Tables, merged: SummaryHeader) -> Tables:
        """The tables that change with the merged header, other than by its grid."""
        return {}


def summarizer_of(header: SummaryHeader) -> Summarizer:
    return TASKS[header.task].part("summary", Summarizer)  # type: ignore[type-abstract]


def cell_key(grid: Grid, values: Expr) -> Expr:
    return lambda rows: grid.cell(rows, values(rows))


def tally_on_grid(
    source: Source,
    scores: Scores,
    keys: Mapping[str, Expr] | None = None,
    sums: Mapping[str, Expr] | None = None,
) -> Tally:
    """By `cell` first, with the `total` and the ends of the values in each entry."""
    return source.reduce(
        {"cell": cell_key(scores.grid, scores.values), **(keys or {})},
        {"total": scores.values, **(sums or {})},
        scores.ends,
    )


def cell_means(table: Tally) -> Array:
    """Each entry's mean, held within its ends so that a cell of one value gives just that value."""
    low, high = -table["minus_low"], table["high"]
    mean: Array = np.clip(np.nan_to_num(table["total"] / table["weight"]), low, high)
    return mean


def cell_ends(table: Tally) -> tuple[Array, Array]:
    """The lowest and highest value in each entry's cell, whatever the class of the row."""
    place = [table[name] for name in ("cell", "side", "size_cell") if name in table.keys]
    starts = run_starts(len(table), *place)
    minus_low, high = (
        np.repeat(np.maximum.reduceat(table[name], starts), np.diff(starts, append=len(table)))
        for name in ("minus_low", "high")
    )
    return -minus_low + 0.0, high


def value_on_grid(expr: Expr, table: Tally) -> CellValue:
    """The value that a table's grid is of."""
    return CellValue(expr, cell_means(table), cell_ends(table))


def added_name(name: str) -> str:
    """The column of a sum that a table's layout does not name."""
    return _SUM + name


def added_sums(terms: Mapping[str, Expr]) -> dict[str, Expr]:
    """The sums to save for metrics that a table's layout does not provide for."""
    return {added_name(name): term for name, term in terms.items()}


def added_bands(terms: Mapping[str, Expr]) -> dict[str, Expr]:
    """Keys that keep each of those terms within 3% in an entry.

    An interval sees only how entries differ, and the table's other keys may not follow a new term.
    """
    return {_BAND + name: cell_key(_BANDS, term) for name, term in terms.items()}


def saved_sums(table: Tally, terms: Mapping[str, Expr]) -> list[tuple[Expr, Array]]:
    """Those of the terms whose sums the table holds, each with them."""
    columns = ((term, table.sums.get(added_name(name))) for name, term in terms.items())
    return [(term, sums) for term, sums in columns if sums is not None]


def unlike(what: str, found: str, fix: str) -> InputError:
    """The error for summaries that cannot be merged."""
    return InputError(
        f"The summaries cannot be merged: they differ in {what}.",
        found=found,
        fix=f"summarize each shard again, and {fix}.",
    )


def paired_classes(
    first: SummaryHeader,
    second: SummaryHeader,
    settled_by: str,
    synonyms: Callable[[Label, Label], bool] = lambda own, other: False,
) -> tuple[Label | None, ...]:
    """The classes of two shards that must give each the same code. None is one that never occurred.

    `settled_by` is the option that would make them agree.
    """
    pairs = list(zip(first.classes, second.classes, strict=False))
    if len(first.classes) != len(second.classes) or not all(
        own is None or other is None or spelling(own) == spelling(other) or synonyms(own, other)
        for own, other in pairs
    ):
        found = " against ".join(first_few(one.classes, 8) for one in (first, second))
        raise unlike("the classes", found, f"give the same {option(settled_by)}")
    return tuple(other if own is None else own for own, other in pairs)
