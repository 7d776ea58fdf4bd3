"""Notes: what was inferred, assumed or left out, for the first screen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Code decides by `code`, and only ever shows `text`."""

    code: str
    """What kind of note it is, such as `left-out`. It is saved with the report."""
    text: str
