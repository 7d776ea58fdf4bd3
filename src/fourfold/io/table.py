"""What the rest of the program asks of any data: named columns, each read as one kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Protocol

import narwhals as nw

# Past this many rows, files and lazy frames are streamed and their scores go on a grid.
MOST_ROWS_IN_MEMORY = 20_000_000

# The roles of columns to slice by: named by the user, or added by `by="auto"`.
SLICING = ("by", "searched")


class Kind(Enum):
    """How a column's cells are read. An empty cell, or NaN, becomes null in every kind."""

    NUMBER = "number"
    """Float32, Float64 or an integer type. Text that is no number is an error."""
    LABEL = "label"
    """Boolean, numbers if every cell is one, else String without stray spaces."""
    KEY = "key"
    """As typed (`007` stays `007`): String, or the type that a frame's column already has."""
    TIME = "time"
    """Date or Datetime, or numbers such as a week's index."""


@dataclass(frozen=True)
class Request:
    """One column to read: its name in the data, or the values themselves."""

    value: Any
    kind: Kind
    role: str
    """The option that asked for it, such as `truth`, for messages."""
    part: int | None = None
    """Of several joined inputs, the one to read from; None for whichever has the column."""


@dataclass(frozen=True)
class Columns:
    """The columns read, under the keys they were requested by."""

    frame: nw.LazyFrame[Any]
    """Also holds `row`, counting from 1, and `index` where pandas brought one."""
    names: Mapping[str, str]
    """What the user calls each: its header, a series' name, or else its role."""
    in_memory: bool
    """True for a Polars frame over rows held in memory; False for rows left in an engine."""
    notes: tuple[str, ...] = ()
    """What was inferred or left out while reading, in sentences for the first screen."""


class InputTable(Protocol):
    """Opened data whose columns have not been read yet."""

    @property
    def name(self) -> str | None:
        """A file's name, for headings; None for data held in memory."""

    @property
    def paths(self) -> tuple[Path, ...]:
        """Every file behind it, so that no output is written over one."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The headers, in order."""

    def read(self, wanted: Mapping[str, Request]) -> Columns:
        """Read just these columns. May be called again."""
