"""Numbers as people read them. Findings and every output format share these."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

UNDEFINED = "undefined"

_SIGNS = {"₹": "INR", "RS": "INR", "RS.": "INR", "$": "USD", "€": "EUR", "£": "GBP"}


def count(value: float) -> str:
    """A count of rows, which may be fractional if they are weighted or tied."""
    return f"{value:,.0f}" if value == round(value) or abs(value) >= 100 else number(value)


def number(value: float, digits: int = 3) -> str:
    """A number to at least `digits` significant digits, with every digit before the point."""
    if not math.isfinite(value):
        return UNDEFINED if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def share(value: float) -> str:
    """A proportion to three decimals, or more near 0 and 1, so 0.9996 never reads as perfect."""
    if math.isnan(value) or abs(value) > 1:
        return number(value)
    distance = min(abs(value), 1 - abs(value))
    if distance < 1e-12:
        return str(round(value))
    return f"{value:.{min(max(3, 1 - math.floor(math.log10(distance))), 12)}f}"


def percent(value: float) -> str:
    """A proportion as a percentage, to one decimal, or more near 0% and 100%."""
    if math.isnan(value):
        return UNDEFINED
    distance = 100 * min(abs(value), abs(1 - value))
    decimals = 1 if distance < 1e-10 else min(max(1, 1 - math.floor(math.log10(distance))), 10)
    return f"{100 * value:,.{decimals}f}".rstrip("0").rstrip(".") + "%"


def threshold(value: float) -> str:
    """A threshold in full, so that it gives the same counts when typed back in."""
    return repr(float(value)).removesuffix(".0")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else UNDEFINED if math.isnan(value) else f"{value:.3f}"


def label(value: object) -> str:
    """The name of a class, slice or arm. None stands for any other."""
    return "(other)" if value is None else str(value)


def money(value: float, currency: str | None) -> str:
    """An amount, grouped as the currency's users write it, such as ₹68,70,000."""
    if not math.isfinite(value):
        return number(value)
    whole = abs(value) >= 100 or abs(value - round(value)) < 1e-9
    code, locale = currency_locale(currency)
    if locale is None or 0 < abs(value) < 0.01 or abs(value) >= 1e20:
        amount = f"{round(value):,}" if whole and abs(value) < 1e20 else number(value)
        return f"{amount} {currency}" if currency else amount
    from babel.numbers import format_currency, get_group_symbol

    pattern = locale.currency_formats["standard"].pattern.replace(".00", "" if whole else ".00")
    # Babel takes a pair of apostrophes for quotation marks, and removes them.
    swiss = get_group_symbol(locale) == "'"
    text = format_currency(
        round(value) if whole else value,
        code,
        pattern,
        locale,
        currency_digits=False,
        group_separator=not swiss,
    )
    return re.sub(r"(?<=\d)(?=(\d{3})+(?!\d))", "'", text) if swiss else text


@cache
def currency_locale(currency: str | None) -> tuple[str, "Locale | None"]:
    """The ISO code and the Babel locale of its users, in English where they have one.

    The locale is None for a unit that is no currency, such as "hours".
    """
    if not currency:
        return "", None
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global

    code = _SIGNS.get(currency.upper(), currency.upper())
    users = get_global("all_currencies").get(code)
    if not users:
        return code, None
    for language in ("en", "und"):
        try:
            locale = Locale.parse(
                f"{language}_{code[:2]}", resolve_likely_subtags=language == "und"
            )
        except (UnknownLocaleError, ValueError):
            continue
        if code[:2] in users and locale.text_direction == "ltr":
            return code, locale
    return code, Locale.parse("en")


def listed(items: Sequence[str]) -> str:
    """A list in prose: `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def times(ratio: float) -> str:
    """A ratio in prose: `3,000 times`, `1.5 times`."""
    return f"{ratio:,.0f} times" if ratio >= 100 else f"{ratio:.3g} times"
