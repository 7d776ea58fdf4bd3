"""Labels in text, where NA may be a missing value or North America and None may be a class."""

import re
from collections.abc import Iterable, Set

import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.io.csv.numbers import (
    CELL,
    MISSING_WORDS,
    SPREADSHEET_ERRORS,
    could_be_numbers,
    parse_numbers,
    stripped,
)
from fourfold.io.store import Field, run_query
from fourfold.io.table import SLICING

BOOLEANS = frozenset({"true", "false"})
MOST_DISTINCT_LABELS = 100_000
MOST_VERSIONS = 100

_ANSWERS = BOOLEANS | {"yes", "no", "y", "n", "t", "f"}
_NEVER_LABELS = SPREADSHEET_ERRORS | {"nan", "<na>", "\\n", "(null)"}
_USUALLY_MISSING = frozenset({"na", "n/a", "n.a.", "null"})


def missing_labels(labels: Set[str], field: Field) -> tuple[set[str], tuple[str, ...]]:
    """Those of a text column's labels that stand for a missing value, and notes that say so."""
    doubtful = {label for label in labels if label.lower() in MISSING_WORDS}
    others = labels - doubtful
    missing = {label for label in doubtful if _is_missing(label, others, field)}
    kept = {label for label in doubtful - missing if label.lower() in _USUALLY_MISSING}
    return missing, tuple(
        f"In column {field.title}, {first_few(sorted(words))} was read as {meaning}."
        for words, meaning in ((missing, "a missing value"), (kept, "a label, not as missing"))
        if words
    )


def _is_missing(word: str, others: Set[str], field: Field) -> bool:
    if word.lower() in _NEVER_LABELS:
        return True
    if others and {label.lower() for label in others} <= _ANSWERS:
        return True
    # A slice called NA loses nothing whichever it means; a class called NA changes every figure.
    if field.role in SLICING or not field.has_na_strings or len(others) < 2:
        return False
    among_codes = word == "NA" and all(re.fullmatch("[A-Z]{2,5}", label) for label in others)
    return word.lower() in _USUALLY_MISSING and not among_codes


def parse_labels(
    cells: pl.LazyFrame, field: Field, mark: str | None, text: pl.Expr
) -> tuple[pl.Expr, tuple[str, ...]]:
    """The expression that reads `text` as numbers, as booleans or else as words."""
    if could_be_numbers(cells.head(200)) and not (field.role in SLICING and _are_codes(cells)):
        try:
            return parse_numbers(cells, field, mark, text)
        except InputError:
            if field.role not in SLICING and could_be_numbers(cells):
                raise
    spellings = run_query(cells.unique().head(MOST_DISTINCT_LABELS))
    tidy = spellings.select(stripped(CELL)).to_series()
    labels = set(tidy.drop_nulls())
    missing, notes = missing_labels(labels, field)
    if len(tidy) == MOST_DISTINCT_LABELS or not tidy.equals(spellings.to_series()):
        text = stripped(text)
    # macOS keeps an accent apart from its letter, which would make two classes of one word.
    if not tidy.str.normalize("NFC").equals(tidy):
        text = text.str.normalize("NFC")
    if missing:
        text = pl.when(~text.is_in(sorted(missing))).then(text)
    if {label.lower() for label in labels - missing} <= BOOLEANS:
        return text.str.to_lowercase() == "true", notes
    return text, notes


def _are_codes(cells: pl.LazyFrame) -> bool:
    texts = run_query(cells.unique().head(MOST_DISTINCT_LABELS).select(stripped(CELL))).to_series()
    return are_codes(texts.drop_nulls())


def are_codes(texts: pl.Series) -> bool:
    """Whether slicing by these as numbers would lose something: 02100, or 1.1 beside 1.10."""
    if texts.str.contains(r"^(0\d+|\d{19,})$").any():
        return True
    return len(texts) <= MOST_VERSIONS and spell_one_number_twice(texts)


def spell_one_number_twice(texts: Iterable[str]) -> bool:
    """Whether two of these differ as codes but not as numbers. 1 and 1.0 differ in neither way."""
    codes = {re.sub(r"\.0+$", "", text) for text in texts if re.fullmatch(r"\d+(\.\d+)?", text)}
    return len(set(map(float, codes))) < len(codes)
