"""Digit grouping in a typed number."""

import re

# In thousands, or in lakhs and crores.
GROUPED = re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?")


def ungrouped(text: str) -> str:
    """The text without its commas, if they group digits: "0,5" must not become 5."""
    return text.replace(",", "") if GROUPED.fullmatch(text.strip()) else text
