"""A summary's contents, the grid that they lie on, and their JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Grid
from fourfold.engine.rows import Array
from fourfold.engine.tally import Tally
from fourfold.errors import InputError
from fourfold.report.codec import decode, encode

FORMAT = 1
KIND = "summary"

ERROR_SUMS = (
    "error", "absolute", "squared", "relative", "zeros", "size", "centred", "centred_squared"
)  # fmt: skip

UNLABELLED = "unlabelled"
"""The one table that is not of the summary's own rows, and whose grid never changes."""

# By the name that it is saved under.
_PARTS = {"keys": "keys", "sums": "sums", "most": "maxima"}
_FLAGS = ("positive", "flagged", "too_far")


@dataclass(frozen=True, eq=False)
class SummaryData:
    header: SummaryHeader
    tables: Mapping[str, Tally]
    """A key named `cell` is on the outline's grid, or on one a fixed number of levels coarser."""


def grid_of(header: SummaryHeader) -> Grid:
    """It depends on the range alone, and a wider range only ever merges whole cells."""
    ends = header.truth_range if header.task == "regression" else header.output_range
    return Grid.spanning(*ends, header.probabilities)


def centre_of(header: SummaryHeader) -> float:
    """What a regression's truth is measured from, so that its variance is exact near 1e9."""
    return sum(header.truth_range) / 2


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
        tables = {
            key: _table(table, header.unlabelled if key == UNLABELLED else header.rows)
            for key, table in saved["tables"].items()
        }
        if {key: {*one.keys, *one.sums, *one.maxima} for key, one in tables.items()} != _layout(
            header
        ):
            raise ValueError("its tables lack a column, or have one too many")
        codes = tables["labels"].keys if "labels" in tables else {}
        sizes = {"truth": len(header.classes)}
        sizes["prediction"] = sizes["truth"] + len(header.non_answers)
        if not all(np.isin(one, range(sizes[key])).all() for key, one in codes.items()):
            raise ValueError("it counts a class that it does not name")
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
        raise InputError(f"{name} is damaged.", found=str(error), fix="save it again.") from None
    return SummaryData(header, tables)


def _layout(header: SummaryHeader) -> dict[str, set[str]]:
    """The tables of such a summary, and the columns of each."""
    values, chances = " total high minus_low", header.probabilities
    gridded = f" cell{values}"
    if header.task == "binary":
        own = " flagged" * header.labelled + " squared surprise" * chances
        tables = {"scores": "positive" + f" side{gridded}" * header.scored + own}
        if header.unlabelled:
            cells = " cell side high minus_low" * header.scored
            tables[UNLABELLED] = "flagged" * header.labelled + cells
    elif header.task == "multiclass":
        tables = {"labels": "truth prediction"}
        if header.scored:
            own = " chance_band squares_band chance score_squares surprise" * chances
            tables["standing"] = f"above level{own}"
            tables |= {f"class{code}": f"positive{gridded}" for code in range(len(header.classes))}
    elif header.task == "regression":
        own = " too_far" * (header.tolerance is not None)
        errors = f"band {' '.join(ERROR_SUMS)}{own}{gridded}"
        tables = {"errors": errors, "truths": gridded, "misses": f"size_cell{values}"}
    else:
        tables = {"graded": {"grades": gridded}}[header.task]
    return {name: {"rows", "weight", "squares", *names.split()} for name, names in tables.items()}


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
