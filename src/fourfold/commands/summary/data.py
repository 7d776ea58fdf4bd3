"""A summary's contents, and their JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.rows import Array
from fourfold.engine.tally import Tally
from fourfold.errors import InputError
from fourfold.report.codec import decode, encode
from fourfold.tasks.summaries import UNLABELLED, Tables, summarizer_of

FORMAT = 1
KIND = "summary"

# The parts of a tally, by the name that each is saved under.
_PARTS = {"keys": "keys", "sums": "sums", "most": "maxima"}
_FLAGS = ("positive", "flagged", "too_far")


@dataclass(frozen=True, eq=False)
class SummaryData:
    """A header, and the tables of sums that its task lays out."""

    header: SummaryHeader
    tables: Tables


def to_document(summary: SummaryData) -> dict[str, Any]:
    tables = {
        name: {
            saved: {key: _listed(values) for key, values in getattr(table, part).items()}
            for saved, part in _PARTS.items()
        }
        for name, table in summary.tables.items()
    }
    return {"format": FORMAT, "kind": KIND, **encode(summary.header), "tables": tables}


def from_document(saved: Mapping[str, Any], name: str) -> SummaryData:
    if saved["format"] > FORMAT:
        raise InputError(
            f"{name} was saved by a later version of fourfold.", fix="upgrade fourfold."
        )
    try:
        header = decode(SummaryHeader, saved)
        tables: Tables = {
            key: _table(table, header.unlabelled if key == UNLABELLED else header.rows)
            for key, table in saved["tables"].items()
        }
        tables = _checked(header, tables)
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
        raise InputError(f"{name} is damaged.", found=str(error), fix="save it again.") from None
    return SummaryData(header, tables)


def _checked(header: SummaryHeader, tables: Tables) -> Tables:
    """With each table's keys in the order of its layout, since a tool may have sorted them."""
    summarizer = summarizer_of(header)
    layouts = summarizer.layout(header)
    if layouts.keys() != tables.keys() or not all(layouts[key].fits(tables[key]) for key in tables):
        raise ValueError("its tables lack a column, or have one too many")
    if damage := summarizer.damage(header, tables):
        raise ValueError(damage)
    return {
        name: tables[name].by(*dict.fromkeys([*layout.keys, *tables[name].keys]))
        for name, layout in layouts.items()
    }


def _listed(values: Array) -> list[Any]:
    if not np.isfinite(values).all():
        return list(encode(values.tolist()))
    return list((values.astype(int) if values.dtype == bool else values).tolist())


def _table(saved: Mapping[str, Any], rows: int) -> Tally:
    def kind(part: str, name: str) -> type:
        if part == "keys":
            return bool if name in _FLAGS else np.int64
        return np.int64 if name == "rows" else float

    parts: list[dict[str, Array]] = [
        {name: np.array(values, dtype=kind(part, name)) for name, values in saved[part].items()}
        for part in _PARTS
    ]
    table = Tally(*parts)
    if {values.shape for part in parts for values in part.values()} != {(len(table),)}:
        raise ValueError("its columns differ in length")
    sizes = [table[name] for name in ("rows", "weight", "squares")]
    if table["rows"].sum() != rows or not (rows and np.all(np.array(sizes) > 0)):
        raise ValueError(f"its cells do not add up to {rows:,} rows")
    return table
