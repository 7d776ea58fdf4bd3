"""What a result says, apart from any format. Every string here is plain text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "good", "warning", "critical"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["lead", "plain", "aside"] = "plain"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Sequence[int] = (0,)
    """The columns that hold words, set to the left. The others hold numbers."""


@dataclass(frozen=True)
class Callout:
    """A short label, such as Do or Beware, and what it says."""

    label: str
    text: str
    tone: Tone = "plain"


Block = Paragraph | Table | Callout


@dataclass(frozen=True)
class Section:
    key: str
    """Stable, so that a format can place the section or set charts beside it."""
    title: str | None
    blocks: Sequence[Block]
    detail: bool = True
    """False for the first screen, which is all that the model card holds."""


@dataclass(frozen=True)
class Document:
    title: str
    facts: Sequence[str]
    """Short phrases that go under the title."""
    sections: Sequence[Section]
