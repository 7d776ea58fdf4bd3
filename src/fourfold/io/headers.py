"""Which column a name means."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from fourfold.errors import InputError, first_few, nearest
from fourfold.io.store import Store

MOST_COLUMNS = 20_000

Place = tuple[int, int]
"""Which of the inputs, and which of its columns."""


def folded(name: str) -> str:
    """A header without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _as_words(name: str) -> str:
    return re.sub(r"[ _]+", " ", folded(name).removeprefix("# "))


_NORMALIZATIONS: tuple[Callable[[str], str], ...] = (str, folded, _as_words)


def check_width(width: int, name: str | None) -> None:
    """Refuse a file with more columns than any table of predictions has."""
    if width > MOST_COLUMNS:
        raise InputError(
            f"{name} has {width:,} columns; the limit is {MOST_COLUMNS:,}.",
            fix="save one row for each case, with only the columns to evaluate.",
        )


def locate(name: str, role: str, stores: Sequence[Store], among: Sequence[int]) -> list[Place]:
    """The column of this name in each of the inputs that has one: at least one."""
    places = [(part, at) for part in among if (at := _position(name, stores[part])) is not None]
    if not places:
        raise _no_such_column(name, role, [stores[part] for part in among])
    return places


def _position(name: str, store: Store) -> int | None:
    for normalize in _NORMALIZATIONS:
        wanted = normalize(name)
        matches = [at for at, header in enumerate(store.columns) if normalize(header) == wanted]
        if len(matches) > 1:
            raise InputError(
                f"{store.name or 'The data'} has {len(matches)} columns called {name!r}.",
                found=f"{first_few(store.columns[at] for at in matches)} "
                f"at positions {first_few(at + 1 for at in matches)}",
                fix="give each its own name.",
            )
        if matches:
            return matches[0]
    return None


def _no_such_column(name: str, role: str, stores: Sequence[Store]) -> InputError:
    if not stores:
        return InputError(
            f"{role} is the column name {name!r}, but there is no data to look in.",
            fix="pass a file or a dataframe as the first argument, or pass the values themselves.",
        )
    headers = list(dict.fromkeys(header for store in stores for header in store.columns))
    where = " or ".join(dict.fromkeys(store.name or "the data" for store in stores))
    hints = "".join(f" {hint}" for store in stores for hint in store.hints)
    if close := nearest(name, headers):
        fix = f"did you mean {' or '.join(map(repr, close))}?"
    elif headers and all(re.fullmatch(r"[-+\d.,eE]*", header) for header in headers):
        fix = "name one of these or, if they are values, add a first row of column names."
    else:
        fix = "name one of these columns."
    return InputError(
        f"There is no column {name!r} (for {role}) in {where}.",
        found=f"columns {first_few(headers, 20) or '(none)'}{'.' + hints if hints else ''}",
        fix=fix,
    )
