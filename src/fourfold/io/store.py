"""The `Store` interface: one input's raw columns, before their cells are parsed by kind."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.engine.query import ROW, damaged, row_numbers_hold
from fourfold.errors import InputError, first_few, option, plural
from fourfold.io.table import Kind

Read = tuple[nw.LazyFrame[Any], tuple[str, ...]]
"""Columns, and notes on what was inferred in reading them."""


@dataclass(frozen=True)
class Field:
    """A requested column, located in its store."""

    position: int
    kind: Kind
    role: str
    title: str
    """How messages name it: `'score'`, or `'score' of b.csv` among several inputs."""
    has_na_strings: bool = False
    """As for its store."""
    dot_may_be_thousands: bool = False
    """As for its store."""


class Store(ABC):
    """A file, a frame or a relation whose headers are known."""

    name: str | None = None
    paths: tuple[Path, ...] = ()
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    """The guesses that may be why a column is not there, worded for an error."""
    decimal_mark: str | None = "."
    """The mark that the data as a whole suggests for cells such as 1,234; None if no sign."""
    has_na_strings: bool = False
    """True for CSV and sheets, which have no null, so that their writers put NA or the like."""
    dot_may_be_thousands: bool = False
    """True with semicolons between cells, the custom where 8.730 means 8730."""
    is_file: bool = False
    footers: Sequence[Sequence[str]] = ()
    """The last rows that were left out by their wording, before any column was asked for."""
    ragged_end_error: InputError | None = None
    """The error for ragged last rows, raised unless they prove to follow the totals."""
    index: Any = None
    """The pandas index, where there is one."""
    in_memory: bool = False
    """True where the rows are in memory already, however many."""

    @property
    @abstractmethod
    def rows(self) -> int | None:
        """How many rows there are; None in an engine, where counting is a job of its own."""

    @abstractmethod
    def fetch(self, fields: Mapping[str, Field], collect: bool) -> nw.LazyFrame[Any]:
        """The fields under their keys, in the types they are kept in."""

    def note_guess(self, guess: str, keyword: str, alternatives: str | None = None) -> None:
        """Record something that was guessed in opening this, and the option that overrides it."""
        ending = f"picks another ({alternatives})." if alternatives else "picks another."
        self.notes += (f"{guess}; --{keyword} {ending}",)
        self.hints += (f"{guess}; {option(keyword)} {ending}",)


def run_query(frame: pl.LazyFrame) -> pl.DataFrame:
    """Run a query without holding more of its input than a batch."""
    return frame.collect(engine="streaming")


@contextmanager
def readable(name: str | None) -> Iterator[None]:
    """Turn a reader's failure on damaged data into an InputError."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(name, error) from error


def bad_cells(
    cells: pl.LazyFrame, bad: pl.Expr, field: Field, problem: str, fix: str
) -> InputError:
    """The error that shows the first cells of column `cell` for which `bad` holds.

    Their row numbers are left out if the cells come from a query with no steady order.
    """
    numbered = cells.with_row_index(ROW, offset=1)
    count = run_query(numbered.filter(bad).select(pl.len())).item()
    first = run_query(numbered.filter(bad).select(ROW, "cell").head(6)).to_dict(as_series=False)
    examples = first_few(first["cell"])
    if row_numbers_hold(nw.from_native(numbered), first):
        examples += f" at row{'s' * (count > 1)} {first_few(first[ROW])}"
    return InputError(
        f"Column {field.title} has {problem} in {plural(count, 'row')}.",
        found=examples,
        fix=fix,
    )


def wrong_type(field: Field, dtype: object) -> InputError:
    """The error for a column whose type can never be of the kind asked for."""
    needed = {
        Kind.NUMBER: "a number",
        Kind.LABEL: "a label or a number",
        Kind.KEY: "an id",
        Kind.TIME: "a date or a number",
    }[field.kind]
    return InputError(
        f"Column {field.title} cannot be used as {field.role}.",
        found=f"values of type {str(dtype)[:60]}",
        fix=f"give a column with {needed} in each row.",
    )
