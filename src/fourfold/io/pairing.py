"""What the id columns of several inputs say about pairing their rows by position."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from fourfold.errors import InputError, first_few, in_shell, option
from fourfold.io.csv.numbers import stripped
from fourfold.io.headers import folded
from fourfold.io.names import words
from fourfold.io.store import Field, Store, readable, run_query
from fourfold.io.table import Kind

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "idx", "qid", "item", "sku"}
_NOT_OF_THE_ITEM = {
    *("run", "request", "response", "completion", "trace", "span", "job", "batch", "worker"),
    *("model", "label", "class", "pred", "prediction", "predicted", "rank", "order", "position"),
}
_ROW_NUMBER = re.compile(r"|unnamed: 0|index|idx|row|row[ _]?(id|num|number)|__index_level_0__")
_FIRST_ROWS = 1000
_MOST_CANDIDATES = 8
_MOST_ROWS_PER_ID = 20
_FEWEST_REPEATED_IDS = 20
_FEWEST_UNNAMED_IDS = 5


class _Strength(IntEnum):
    """The strength of a column's evidence. Where columns disagree, the strongest is believed."""

    ROW_NUMBERS_AGREE = 1
    NO_ID_IN_COMMON = 2
    ROW_NUMBERS_MOVED = 3
    IDS_AGREE = 4
    IDS_MOVED = 5
    DISTINCT_IDS_AGREE = 6


@dataclass(frozen=True)
class _Evidence:
    strength: _Strength
    column: str
    ids: Mapping[str, pl.Series]

    @property
    def agrees(self) -> bool:
        first, *others = self.ids.values()
        return all(first.equals(other) for other in others)

    @property
    def is_one_to_one(self) -> bool:
        first, *others = (ids.drop_nulls().sort() for ids in self.ids.values())
        return first.is_unique().all() and all(first.equals(other) for other in others)


def pairing_column(stores: Mapping[str, Store], roles: Collection[str]) -> str | None:
    """The column to pair rows by if their order differs; None if position is not contradicted.

    `roles` are the columns that hold truth or the models' outputs, and so are no ids.
    """
    evidence = [_evidence(column, ids) for column, ids in _candidates(stores, roles).items()]
    best = max(
        filter(None, evidence), key=lambda one: (one.strength, _is_id(one.column)), default=None
    )
    if best is None or best.agrees:
        return None
    if best.is_one_to_one and len(best.ids) == len(stores):
        return best.column
    seen = "; ".join(f"{name} has {first_few(ids.head(4), 3)}" for name, ids in best.ids.items())
    if best.strength is _Strength.NO_ID_IN_COMMON:
        raise InputError(
            f"The inputs have no {best.column!r} in common, so they hold different items.",
            found=seen,
            fix="compare models on the same items; if this column is no id, name the one that "
            f"is with {option('id')}, or remove it.",
        )
    raise InputError(
        f"Column {best.column!r} differs between the inputs, so their rows cannot be paired by "
        "position.",
        found=seen,
        fix=f"match them with {option('id', best.column)}, with one row for each id, and "
        f"{'add' if in_shell() else 'pass'} {option('missing', 'drop')} to compare on the items "
        "that they share.",
    )


def _is_id(column: str) -> bool:
    return bool(_ID_WORDS.intersection(words(column))) and not _ROW_NUMBER.fullmatch(folded(column))


def _candidates(
    stores: Mapping[str, Store], roles: Collection[str]
) -> dict[str, dict[str, pl.Series]]:
    """The cells of each column that several inputs have, if it is named as an id or looks one."""
    places: dict[str, dict[str, int]] = {}
    for name, store in stores.items():
        for at, header in enumerate(store.columns):
            places.setdefault(folded(header), {})[name] = at
    for role in roles:
        places.pop(folded(role), None)
    headers = {
        stores[next(iter(positions))].columns[next(iter(positions.values()))]: positions
        for positions in places.values()
        if len(positions) > 1
    }
    candidates: dict[str, dict[str, pl.Series]] = {}
    for column in sorted(headers, key=lambda each: not _is_id(each)):
        terms = {word for word in words(column) if word.isascii() and word.isalpha()}
        if len(candidates) == _MOST_CANDIDATES or (
            terms & _NOT_OF_THE_ITEM and terms != {"order", "id"}
        ):
            continue
        with suppress(InputError):  # cells that cannot be read are no ids
            scans = {name: _ids(stores[name], at) for name, at in headers[column].items()}
            with readable(None):
                first = run_query(next(iter(scans.values())).head(_FIRST_ROWS)).to_series()
                if _is_id(column) or (first.count() and first.drop_nulls().is_unique().all()):
                    candidates[column] = {
                        name: run_query(scan).to_series() for name, scan in scans.items()
                    }
    return candidates


def _ids(store: Store, position: int) -> pl.LazyFrame:
    """A column of ids as text, with 7, 7.0 and 007 alike. Nested values are left empty."""
    frame: pl.LazyFrame = store.fetch(
        {"id": Field(position, Kind.KEY, "id", "")}, False
    ).to_native()
    if frame.collect_schema()["id"].is_nested():
        return frame.select(pl.lit(None, pl.String).alias("id"))
    text = stripped(pl.col("id").cast(pl.String))
    return frame.select(text.str.replace(r"^0*(\d+?)(?:\.0)?$", "${1}"))


def _is_shifted(first: pl.Series, others: list[pl.Series], shared: float) -> bool:
    """Whether most values are in both inputs, but on other rows.

    Two models' like answers are in both too, but on the same rows.
    """
    # Numbers such as token counts overlap by chance.
    is_number = first.cast(pl.Float64, strict=False).count() == len(first)
    in_place = min((first.head(len(other)) == other.head(len(first))).sum() for other in others)
    return shared >= (0.9 if is_number else 0.5) and 2 * in_place < shared * len(first)


def _evidence(column: str, ids: Mapping[str, pl.Series]) -> _Evidence | None:
    first, *others = present = [each.drop_nulls() for each in ids.values()]
    distinct = first.n_unique()
    if distinct < 2 or distinct * _MOST_ROWS_PER_ID < len(first):
        return None
    is_unique, is_named = all(each.is_unique().all() for each in present), _is_id(column)
    is_row_number = _ROW_NUMBER.fullmatch(folded(column)) is not None
    shared = min(int(first.unique().is_in(other.implode()).sum()) for other in others) / distinct
    if not is_named and (not is_unique or (distinct < _FEWEST_UNNAMED_IDS and not is_row_number)):
        return None
    is_reordered = shared == 1 and all(first.sort().equals(other.sort()) for other in others)
    if all(first.equals(other) for other in others):
        numbers = first.cast(pl.Int64, strict=False)
        counts_up = not numbers.has_nulls() and numbers.is_sorted()
        if is_unique and not counts_up:
            strength = _Strength.DISTINCT_IDS_AGREE
        else:
            strength = _Strength.IDS_AGREE if is_named else _Strength.ROW_NUMBERS_AGREE
    elif is_named and (is_unique or is_reordered or distinct >= _FEWEST_REPEATED_IDS):
        strength = _Strength.IDS_MOVED if shared else _Strength.NO_ID_IN_COMMON
    elif is_unique and (is_reordered or _is_shifted(first, others, shared)):
        strength = _Strength.ROW_NUMBERS_MOVED if is_row_number else _Strength.IDS_MOVED
    else:
        return None
    return _Evidence(strength, column, dict(zip(ids, present, strict=True)))
