"""The one error that bad input raises, and the phrases that its messages share."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from itertools import islice

_IN_SHELL = ContextVar("in_shell", default=False)


class InputError(ValueError):
    """Input that cannot be used: the problem, what was found, and the fix.

    Parameters
    ----------
    problem
        One sentence on what is wrong.
    found
        The values or rows that show it, where there are some.
    fix
        What to do, in the caller's terms: keywords in Python, flags in the shell.

    Examples
    --------
    >>> import fourfold as ff
    >>> try:
    ...     ff.evaluate(truth=[0, 1], score=[0.2, 0.7], level=95)
    ... except ff.InputError as error:
    ...     print(error.problem)
    level= must lie between 0 and 1, but is 95.
    """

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


class CallError(InputError, TypeError):
    """A call that does not fit the signature. It is also the TypeError that Python would raise."""


def first_few(items: Iterable[object], most: int = 5) -> str:
    """A short list for a message. Text is quoted, so that spaces and control codes show."""
    head = list(islice(items, most + 1))
    shown = [repr(item[:60]) if isinstance(item, str) else str(item) for item in head[:most]]
    return ", ".join(shown) + (", ..." if len(head) > most else "")


def nearest(name: str, choices: Iterable[str], likeness: float = 0.5) -> list[str]:
    """The choices that a mistyped name most likely meant."""
    folded = {choice.casefold(): choice for choice in choices}
    return [folded[match] for match in get_close_matches(name.casefold(), folded, cutoff=likeness)]


def plural(count: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def missing_extra(package: str, extra: str) -> InputError:
    """The error for a feature whose optional dependency is not installed."""
    return InputError(
        f"This needs {package}, which is not installed.",
        fix=f'run pip install ".[{extra}]" in your copy of fourfold, or pip install {package}.',
    )


@contextmanager
def speaking_to_a_shell() -> Iterator[None]:
    """Within this, `option` gives command-line flags."""
    token = _IN_SHELL.set(True)
    try:
        yield
    finally:
        _IN_SHELL.reset(token)


def in_shell() -> bool:
    """Whether the caller is at the command line, so that a message should name flags."""
    return _IN_SHELL.get()


def flag(name: str) -> str:
    """The command-line option for a Python keyword."""
    return "--" + name.replace("_", "-")


def option(name: str, value: object = None) -> str:
    """A role or an option in the caller's terms: `task='regression'`, or `--task regression`.

    `name` is the Python keyword. A list is one value in Python, and a repeated flag in the shell.
    """
    if in_shell():
        values = value if isinstance(value, list) else [] if value is None else [value]
        return " ".join(f"{flag(name)} {shlex.quote(str(one))}" for one in values) or flag(name)
    return f"{name}=" if value is None else f"{name}={value!r}"


def add(options: str) -> str:
    """The instruction to give these options: one adds a flag, but passes a keyword."""
    return f"{'add' if in_shell() else 'pass'} {options}"


def add_option(name: str, value: object = None) -> str:
    """`add --task regression`, or `pass task='regression'`."""
    return add(option(name, value))


def quoted_options(**values: object) -> str:
    """`--score 'p' --positive 2`, or `score='p', positive=2`. Text is always quoted."""
    if in_shell():
        return " ".join(f"{option(name)} {value!r}" for name, value in values.items())
    return ", ".join(option(name, value) for name, value in values.items())


def score_for_each() -> str:
    """How to give a score for each class, up to the word `each`."""
    return f"give one {option('score')} for each" if in_shell() else "give score= a column for each"
