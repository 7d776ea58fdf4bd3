"""Numbers as people write them: 0,5 and 85% and ₹1,50,000."""

import re
from collections.abc import Iterable

import polars as pl

from fourfold.errors import InputError, first_few
from fourfold.io.store import Field, bad_cells, run_query

SPREADSHEET_ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"})
MISSING_WORDS = SPREADSHEET_ERRORS | {
    *("", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "(null)", "\\n", "none"),
    *("nil", "missing", "-", "--", "–", "—", ".", "?"),
}
_MISSING_IN_ANY_CASE = sorted(
    {case(word) for word in MISSING_WORDS for case in (str.lower, str.upper, str.capitalize)}
    | {"NaN", "-NaN", "NaT"}
)
WHOLE_NUMBER = r"^[-+]?[0-9]{1,18}$"
PLAIN_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"

_CODES = "INR|USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|SGD|HKD|AED|BRL|MXN|ZAR|SEK|NOK|DKK|PLN"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\p{{Sc}}|(?i:rs\.?|kr\.?|zł|{_CODES}))"
_SPACES = " \t\r\n\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_ZEROS = "０०٠۰"
_SIGNS = {
    **{chr(ord(zero) + digit): str(digit) for zero in _ZEROS for digit in range(10)},
    **dict(zip("−–－．，％’\u00a0\u202f\u2009", "---.,%'   ", strict=True)),
}
_OTHER_MARK = {".": ",", ",": "."}

CELL = pl.col("cell")
_DIGITS = pl.col("digits")


def stripped(text: pl.Expr) -> pl.Expr:
    """The text without the spaces around it, visible or not; null if nothing else is there."""
    bare = text.str.strip_chars(_SPACES)
    return pl.when(bare != "").then(bare)


def non_missing(text: pl.Expr) -> pl.Expr:
    """The stripped text, and null where the cell says NA or the like."""
    bare = text.str.strip_chars(_SPACES)
    return pl.when(~bare.is_in(_MISSING_IN_ANY_CASE)).then(bare)


def _pattern(mark: str) -> str:
    """A number with this decimal mark, its digits grouped in threes or the Indian way or not."""
    point, group = re.escape(mark), f"[{_OTHER_MARK[mark]} ']"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    if mark == ".":
        grouped += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    return rf"^[-+]?(?:(?:[0-9]+|{grouped})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+|%)?$"


def _digits(text: pl.Expr) -> pl.Expr:
    """The text without currency, and with an accountant's minus moved to the front."""
    bare = non_missing(text).str.replace_many(_SIGNS).str.replace(r"^'", "")
    bare = bare.str.replace(rf"^([-+(]?) *{_CURRENCY} *| *{_CURRENCY}(\)?)$|/-$", "${1}${2}")
    # What is left of "$ -", which is how accounting formats show zero.
    bare = bare.str.replace(r"^-$", "0")
    bare = bare.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    return bare.str.replace(r" +%$", "%")


def _fits(mark: str) -> pl.Expr:
    return _DIGITS.str.contains(_pattern(mark)) | _DIGITS.str.contains(r"^[-+]?(?i:inf|infinity)$")


def looks_numeric(cell: str) -> bool:
    """A loose test for one cell, enough to tell data from a header."""
    return re.fullmatch(r"\W{0,3}\d[\d.,' ]*([eE][-+]?\d+)?\W{0,3}", cell) is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: 0,5 proves a comma, and 1,234 nothing."""
    proof = re.compile(
        r"[^\w.,]{0,2}(?:(?:0|\d{4,})([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))[^\w.,]{0,2}"
    )
    return {match[1] or match[2] for cell in cells if (match := proof.fullmatch(cell))}


def parse_numbers(
    cells: pl.LazyFrame, field: Field, mark: str | None, text: pl.Expr
) -> tuple[pl.Expr, tuple[str, ...]]:
    """The expression that reads `text` as numbers, judged by every one of its `cells`."""
    plain = non_missing(CELL)
    profile = cells.select(plain.alias("cell")).select(
        whole=(CELL.cast(pl.Int64, strict=False).is_null() == CELL.is_null()).all(),
        plain=(CELL.cast(pl.Float64, strict=False).is_null() == CELL.is_null()).all(),
    )
    is_whole, is_plain = run_query(profile).row(0)
    if is_whole or (is_plain and mark == "."):
        return non_missing(text).cast(pl.Int64 if is_whole else pl.Float64), ()
    cells = cells.with_columns(digits=_digits(CELL))
    mark, notes = _decimal_mark(cells, field, mark)
    _check_units(cells, field, mark)
    return _value(_digits(text), mark), notes


def number_or_null(text: pl.Expr, mark: str) -> pl.Expr:
    """The number in each cell that holds one, with no check of the column as a whole."""
    return _value(_digits(text), mark, strict=False)


def _value(digits: pl.Expr, mark: str, strict: bool = True) -> pl.Expr:
    # An exponent in place of a division, so that 57% is exactly the number typed as 0.57.
    plain = {_OTHER_MARK[mark]: "", " ": "", "'": "", mark: ".", "%": "e-2"}
    return digits.str.replace_many(plain).cast(pl.Float64, strict=strict)


def could_be_numbers(cells: pl.LazyFrame) -> bool:
    """Whether every cell is a number in some spelling, or missing."""
    others = cells.select(digits=_digits(CELL)).filter(~_fits(".") & ~_fits(","))
    return run_query(others.head(1)).is_empty()


def _decimal_mark(
    cells: pl.LazyFrame, field: Field, suggested: str | None
) -> tuple[str, tuple[str, ...]]:
    marked = _DIGITS.str.contains("[.,]")
    profile = cells.select(
        point=(~_fits(".")).sum(),
        comma=(~_fits(",")).sum(),
        neither=(~_fits(".") & ~_fits(",")).sum(),
        commas=_DIGITS.str.contains(",").any(),
        marked=marked.any(),
        unmarked=(~marked).any(),
    )
    not_point, not_comma, neither, has_commas, has_marks, has_bare = run_query(profile).row(0)
    if neither:
        fix = "correct those cells, or empty them if the value is unknown."
        raise bad_cells(cells, ~_fits(".") & ~_fits(","), field, "text that is not a number", fix)
    if not_point and not_comma:
        rarer = "." if not_point <= not_comma else ","
        problem = "a different decimal mark from its other cells"
        raise bad_cells(cells, ~_fits(rarer), field, problem, "use one decimal mark throughout.")
    if not_point or not_comma or not has_marks:
        return ("," if not_point else "."), ()
    # 1.234 beside 851 may well be thousands; beside 5.000 it is most often three decimals.
    if suggested is None and (has_commas or has_bare or field.dot_may_be_thousands):
        problem = "a mark that may stand for either decimals or thousands"
        fix = "leave out thousands separators, or write decimals with more or fewer than 3 digits."
        raise bad_cells(cells, marked, field, problem, fix)
    mark = suggested or "."
    if suggested == "." and not has_commas:
        return mark, ()
    written = "," if has_commas else "."
    meaning = "the decimal mark" if written == mark else "separating thousands"
    return mark, (f"In column {field.title}, {written!r} was read as {meaning}.",)


def _check_units(cells: pl.LazyFrame, field: Field, mark: str) -> None:
    """Refuse amounts in two currencies, or 85 among percentages, which share no scale."""
    unit = CELL.str.extract(f"({_CURRENCY})").str.to_uppercase().str.strip_chars(".")
    signs = {"RS": "₹", "INR": "₹", "USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
    units = run_query(cells.select(unit.replace(signs).drop_nulls().unique())).to_series().sort()
    if len(units) > 1:
        raise InputError(
            f"Column {field.title} has amounts in more than one currency.",
            found=first_few(units),
            fix="convert them to one currency.",
        )
    percent = _DIGITS.str.ends_with("%")
    bare = ~percent & (_value(_DIGITS, mark).abs() > 1)
    if all(run_query(cells.select(percent.any(), bare.any().alias("bare"))).row(0)):
        problem = "a number without % among percentages"
        raise bad_cells(cells, bare, field, problem, "write % in every cell or in none.")
