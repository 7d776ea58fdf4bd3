"""Further reads of the table, for guards that need more than the first read gave."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import narwhals as nw

from fourfold.engine.dialects import Frame
from fourfold.engine.query import collect
from fourfold.errors import InputError
from fourfold.io.csv.numbers import MISSING_WORDS
from fourfold.io.table import InputTable, Kind, Request
from fourfold.prepare.profile import MOST_CLASSES, Profile, profile_columns


class SecondLook:
    """Answers questions about the table, and reads it at most once for each.

    A key names one column throughout, as it does in the column plan.
    """

    def __init__(self, table: InputTable) -> None:
        self._table = table
        self._is_text: dict[str, bool] = {}
        self._spellings: dict[str, set[str] | None] = {}
        self._profiles: dict[Hashable, Profile | None] = {}

    def is_text(self, key: str, request: Request) -> bool:
        """Whether the column was given as text, even if every cell is a number."""
        if key not in self._is_text:
            self._read_as_typed({key: request})
        return self._is_text[key]

    def spellings(self, requests: Mapping[str, Request]) -> dict[str, set[str]]:
        """The distinct cells as they were typed, for those of the columns that were text."""
        if unread := {key: one for key, one in requests.items() if key not in self._spellings}:
            frame = self._read_as_typed(unread)
            for key in unread:
                self._spellings[key] = _distinct_cells(frame, key) if self._is_text[key] else None
        return {key: cells for key in requests if (cells := self._spellings[key]) is not None}

    def profile(self, requests: Mapping[str, Request]) -> Profile | None:
        """These columns side by side, over all the rows.

        None if they cannot be read: a column that the user did not ask for must cause no error.
        """
        question = tuple((key, _identity(request)) for key, request in requests.items())
        if question not in self._profiles:
            try:
                read = self._table.read(requests)
            except InputError:
                self._profiles[question] = None
            else:
                self._profiles[question] = profile_columns(read.frame, requests, read.names)
        return self._profiles[question]

    def _read_as_typed(self, requests: Mapping[str, Request]) -> Frame:
        as_typed = {key: replace(request, kind=Kind.KEY) for key, request in requests.items()}
        frame = self._table.read(as_typed).frame
        schema = frame.collect_schema()
        self._is_text |= {key: schema[key] == nw.String for key in requests}
        return frame


def without_gap_words(key: str) -> nw.Expr:
    """A column that was read as typed, with null for `NA` and the like."""
    given = ~nw.col(key).str.to_lowercase().is_in(sorted(MISSING_WORDS))
    return nw.when(given).then(nw.col(key)).alias(key)


def _distinct_cells(frame: Frame, key: str) -> set[str]:
    cells = frame.select(without_gap_words(key)).drop_nulls().unique().head(2 * MOST_CLASSES)
    return set(collect(cells)[key].to_list())


def _identity(request: Request) -> Hashable:
    """Values cannot be hashed, but the plan keeps them alive, so their `id` stays theirs."""
    value = request.value if isinstance(request.value, str) else id(request.value)
    return replace(request, value=value)
