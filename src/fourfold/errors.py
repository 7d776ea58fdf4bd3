"""The one error that bad input raises, and the phrases its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """Input that cannot be used: the problem, what was found, and the fix."""

    def __init__(self, problem: str, found: str | None = None, fix: str | None = None) -> None:
        super().__init__(problem, found, fix)
        self.problem = problem
        self.found = found
        self.fix = fix

    def __str__(self) -> str:
        lines = [self.problem]
        if self.found:
            lines.append(f"Found: {self.found}")
        if self.fix:
            lines.append(f"Fix: {self.fix}")
        return "\n".join(lines)


def first_few(items: Iterable[object], most: int = 5) -> str:
    """A short list for a message. Text is quoted, so that spaces and control codes show."""
    head = list(islice(items, most + 1))
    shown = [repr(item[:60]) if isinstance(item, str) else str(item) for item in head[:most]]
    return ", ".join(shown) + (", ..." if len(head) > most else "")


def nearest(name: str, choices: Iterable[str]) -> list[str]:
    """The choices that a mistyped name most likely meant."""
    folded = {choice.casefold(): choice for choice in choices}
    return [folded[match] for match in get_close_matches(name.casefold(), folded, cutoff=0.5)]


def plural(count: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def missing_extra(package: str, extra: str) -> InputError:
    """The error for a feature whose optional dependency is not installed."""
    return InputError(
        f"This needs {package}, which is not installed.",
        fix=f'run pip install ".[{extra}]" in your copy of fourfold, or pip install {package}.',
    )
