"""What a result says, apart from any format. Every string here is plain text, never markup.

Whatever a format needs to know of a block is a field, so that no format reads the words.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Tone = Literal["plain", "good", "warning", "critical"]
Place = Literal["open", "folded", "omitted"]


class Figures(str):
    """Text that keeps its parts, so that a table cell on the page breaks only between them.

    It is a string, so the same value serves in a sentence. Make one with `span` or `noted`.
    """

    parts: tuple[str, ...]
    """One value, or the two ends of an interval."""
    note: str = ""
    """What follows in brackets, which the page sets smaller."""


def span(low: str, high: str) -> Figures:
    """An interval, such as `0.437 to 0.837`."""
    figures = Figures(f"{low} to {high}")
    figures.parts = (low, high)
    return figures


def noted(value: str, note: str) -> Figures:
    """A value with a note in brackets, if there is one, such as `0.667 (0.437 to 0.837)`."""
    figures = Figures(f"{value} ({note})" if note else value)
    figures.parts, figures.note = (value,), note
    return figures


@dataclass(frozen=True)
class Paragraph:
    """Running text. A lead is the answer, and an aside is small print."""

    text: str
    style: Literal["lead", "plain", "aside"] = "plain"
    _: KW_ONLY
    heads_table: bool = False
    """It introduces the next block, so no chart may come between them."""


@dataclass(frozen=True)
class Table:
    """Rows of formatted cells. A header whose cells are all empty is not shown."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Sequence[int] = (0,)
    """The columns that hold words, set to the left. The others hold numbers."""
    _: KW_ONLY
    in_outcomes: bool = False
    """The document's outcome table says the same, so a page that has one leaves this out."""


@dataclass(frozen=True)
class Callout:
    """A short label, such as Do or Beware, and what it says."""

    label: str
    text: str
    tone: Tone = "plain"
    _: KW_ONLY
    deferred: bool = False
    """The page moves it from the opening to below the outcome table."""


Block = Paragraph | Table | Callout


@dataclass(frozen=True)
class Section:
    """Blocks on one subject. The keyword fields place it on the page, by default open and whole."""

    key: str
    """Stable, so that a chart can name the section that it stands beside.

    Four keys mean the same in every document: `notes`, `verdict` and `advice` open the page, and
    `headline` holds the main metrics.
    """
    title: str | None
    blocks: Sequence[Block]
    detail: bool = True
    """False for the first screen, which is all that the model card holds."""
    _: KW_ONLY
    place: Place = "open"
    """Of a detail: among the evidence, folded at the end, or left to the other formats."""
    open_tables: int | None = None
    """Where a chart says it better, how many tables stay open. The rest are folded beneath it."""
    page_title: str | None = None
    """A heading for the page alone, where the section stands further from what it follows."""
    page_only: bool = False
    """It speaks of the page, so the other formats leave it out."""
    in_outcomes: bool = False
    """The document's outcome table says the same, so a page that has one leaves this out."""


@dataclass(frozen=True)
class OutcomeColumn:
    """One course of action: the count and the cost of each outcome, and their total."""

    name: str
    detail: str
    counts: Sequence[str]
    costs: Sequence[str]
    """Empty text where an outcome costs nothing, or prices differ by row."""
    total: str
    chosen: bool


@dataclass(frozen=True)
class OutcomeTable:
    """Courses of action side by side, which only the page has the width for."""

    names: Sequence[tuple[str, str]]
    """Each outcome, and what it is in the user's words."""
    columns: Sequence[OutcomeColumn]
    caveat: str
    """On how to read the totals, if they need it."""
    notes: Sequence[str]

    @property
    def priced(self) -> bool:
        return any(column.total for column in self.columns)


@dataclass(frozen=True)
class Document:
    """All that one result says, in reading order."""

    title: str
    facts: Sequence[str]
    """Short phrases that go under the title."""
    sections: Sequence[Section]
    outcomes: OutcomeTable | None = None
