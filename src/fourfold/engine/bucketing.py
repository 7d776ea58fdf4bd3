"""The hash bucket of each row: the unit that a jackknife leaves out and cross-fitting holds out.

A bucket follows from the row's own values and not from its position, so it is the same in any
order of the rows, in every scan and on every engine. Equal rows are still independent draws, so
they are spread over the buckets by their occurrence number. They are interchangeable, so it does
not matter which of them gets which number.
"""

import re
from collections.abc import Sequence

import narwhals as nw
import numpy as np
import polars as pl

from fourfold.engine.dialects import UNITS, Frame, with_id_number
from fourfold.engine.query import ROW, ROW_MARK, fetch
from fourfold.engine.rows import Array

# Numbering the occurrences sorts the rows. Past this many, it is avoided wherever it can be.
MOST_SORTED_ROWS = 20_000_000

# The arithmetic is modulo this prime and never leaves 64 bits, so every engine does it alike.
_PRIME = 2**31 - 1
_PROBE_BUCKETS = 1 << 16
_HARMLESS_DESIGN_EFFECT = 1.03

_GROUPINGS = re.compile(r"by\d+|fold|previous|has_previous")
_CLASS_SCORES = re.compile(r"(score|best|above|level|squares)\d.*")


def hashed_columns(columns: Sequence[str]) -> list[str]:
    """The columns that choose the bucket. The others only order the rows that agree in these.

    So a slice that is added moves no overall figure. Of the scores of many classes, that of the
    true class is enough.
    """
    own = [name for name in columns if not _GROUPINGS.fullmatch(name)]
    return [name for name in own if not ("chance0" in own and _CLASS_SCORES.fullmatch(name))]


def with_cluster_units(frame: Frame, rows: int, seed: int) -> Frame:
    """Add `unit`, the bucket of each row's cluster."""
    frame = with_id_number(frame, "_id_number", "cluster", portable=rows <= MOST_SORTED_ROWS)
    return _with_units(frame, (nw.col("_id_number") % _PRIME + _PRIME) % _PRIME, seed)


def with_row_units(frame: Frame, columns: Sequence[str], rows: int, seed: int) -> Frame:
    """Add `unit` to rows that stay in an engine."""
    frame = _with_hash(frame, columns)
    numbered = None if rows <= MOST_SORTED_ROWS else _numbered_without_sorting(frame, seed)
    if numbered is None:
        occurrence = nw.col("_hash").cum_count().over("_hash", order_by=_tie_order(columns)) - 1
        numbered = frame.with_columns(_occurrence=occurrence.cast(nw.Int64))
    return _with_spread_units(numbered, seed)


def row_units(held: pl.DataFrame, seed: int) -> Array:
    """The same buckets for rows in memory, of which only those that tie are sorted by value."""
    hashed = _with_hash(nw.from_native(held.lazy()), held.columns).select("_hash")
    hashes = fetch(hashed)["_hash"]
    numbered = pl.LazyFrame({"_hash": hashes, "_occurrence": _occurrences(hashes, held)})
    return fetch(_with_spread_units(nw.from_native(numbered), seed).select("unit"))["unit"]


def _tie_order(columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*hashed_columns(columns), *columns]))


def _with_hash(frame: Frame, columns: Sequence[str]) -> Frame:
    """Add `_hash`: a sum over the columns, so that the order of the models does not matter."""
    # As float32, since a sum inside the user's query may differ in its last bits from scan to scan.
    values = nw.col(hashed_columns(columns)).cast(nw.Float64).fill_null(0.0).clip(-1e15, 1e15)
    rounded = values.cast(nw.Float32).cast(nw.Float64).name.prefix("_rounded_")
    keys = [f"_rounded_{name}" for name in hashed_columns(columns)]
    whole = [
        ((nw.col(key) / (nw.col(key).abs() + 1) + 1) * 2.0**52).floor().cast(nw.Int64) % _PRIME
        for key in keys
    ]
    return frame.with_columns(rounded).with_columns(_hash=nw.sum_horizontal(whole) % _PRIME)


def _occurrences(hashes: Array, held: pl.DataFrame) -> Array:
    """Each row's place, from 0, among the rows with its hash when they are sorted by value."""
    packed = hashes << 32
    packed |= np.arange(len(hashes))
    packed.sort()
    repeats = np.append(False, (packed[1:] ^ packed[:-1]) < 1 << 32)
    tied = np.flatnonzero(repeats | np.roll(repeats, -1))
    rows, repeats = packed[tied] & 0xFFFF_FFFF, repeats[tied]
    runs, places = np.cumsum(~repeats) - 1, np.arange(len(rows))
    values = held.select(_tie_order(held.columns))[rows]
    changes = values.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))
    mixed = np.isin(runs, runs[repeats & changes.to_series().to_numpy()], kind="table")
    unsorted = values.with_columns(_run=runs, _row=rows).filter(mixed)
    rows[mixed] = unsorted.sort("_run", *values.columns)["_row"].to_numpy()
    occurrences = np.zeros(len(hashes), dtype=np.int64)
    occurrences[rows] = places - places[~repeats][runs]
    return occurrences


def _numbered_without_sorting(frame: Frame, seed: int) -> Frame | None:
    """Add `_occurrence`: zero if rows hardly repeat, else the row number if two scans agree on it.

    None if neither holds. Equal rows in one bucket inflate a variance as they inflate that of the
    buckets' sizes, which gives their design effect. With row numbers comes `ROW_MARK`, by which
    every later scan is checked to repeat them.
    """
    mark = (nw.col(ROW) % 1009).cast(nw.Float64)
    mixed = _with_mixed(frame, nw.col("_hash"), seed).select(
        bucket=nw.col("_mixed") % _PROBE_BUCKETS, marks=mark
    )
    probe = (
        mixed.group_by("bucket")
        .agg(nw.len(), nw.sum("marks"), numbered=nw.col("marks").count())
        .sort("bucket")
    )
    first = fetch(probe)
    sizes = np.bincount(first["bucket"], first["len"], _PROBE_BUCKETS)
    if sizes.var() <= _HARMLESS_DESIGN_EFFECT * sizes.mean():
        return frame.with_columns(_occurrence=nw.lit(0, nw.Int64))
    is_numbered = np.array_equal(first["numbered"], first["len"])
    if not is_numbered or not np.array_equal(first["marks"], fetch(probe)["marks"]):
        return None
    return frame.with_columns(mark.alias(ROW_MARK), _occurrence=nw.col(ROW).cast(nw.Int64))


def _with_spread_units(frame: Frame, seed: int) -> Frame:
    """Add `unit`, from `_hash` and `_occurrence`.

    Each hash steps through the residues at a stride of its own, so no two keep in step.
    """
    stride = (nw.col("_hash") * nw.col("_hash") + 1_343_714_438) % _PRIME
    number = (nw.col("_occurrence") % _PRIME * stride + nw.col("_hash")) % _PRIME
    return _with_units(frame, number, seed)


def _with_units(frame: Frame, number: nw.Expr, seed: int) -> Frame:
    mixed = _with_mixed(frame, number, seed)
    return mixed.with_columns(unit=(nw.col("_mixed") % UNITS).cast(nw.Int32))


def _with_mixed(frame: Frame, number: nw.Expr, seed: int) -> Frame:
    """Add `_mixed`, a polynomial of degree four, which makes regular numbers look random."""
    shift, mixed = (seed * 1_220_703_125 + 907_633_385) % _PRIME, nw.col("_mixed")
    frame = frame.with_columns(_mixed=(number * 1_583_458_089 + shift) % _PRIME)
    frame = frame.with_columns(_mixed=(mixed * mixed + 742_938_285) % _PRIME)
    return frame.with_columns(_mixed=mixed * mixed % _PRIME)
