"""A summary's contents, the grid that they lie on, and their JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.results.codec import decode, encode
from fourfold.results.summary import Outline
from fourfold.tally.grid import Grid
from fourfold.tally.rows import Array
from fourfold.tally.table import Tally

FORMAT = 1
KIND = "summary"

ERROR_SUMS = (
    "error", "absolute", "squared", "relative", "zeros", "size", "centred", "centred_squared"
)  # fmt: skip

UNLABELLED = "unlabelled"
"""The one table that is not of the summary's own rows, and whose grid never changes."""

_PARTS = ("keys", "sums", "most")
_FLAGS = ("positive", "flagged", "too_far")


@dataclass(frozen=True, eq=False)
class Digest:
    outline: Outline
    tables: Mapping[str, Tally]
    """A key named `cell` is on the outline's grid, or on one a fixed number of levels coarser."""


def grid_of(outline: Outline) -> Grid:
    """It depends on the range alone, and a wider range only ever merges whole cells."""
    ends = outline.truth_range if outline.task == "regression" else outline.output_range
    return Grid.spanning(*ends, outline.probabilities)


def centre_of(outline: Outline) -> float:
    """What a regression's truth is measured from, so that its variance is exact near 1e9."""
    return sum(outline.truth_range) / 2


def to_document(digest: Digest) -> dict[str, Any]:
    tables = {
        name: {
            part: {key: _listed(values) for key, values in getattr(table, part).items()}
            for part in _PARTS
        }
        for name, table in digest.tables.items()
    }
    return {"format": FORMAT, "kind": KIND, **encode(digest.outline), "tables": tables}


def from_document(saved: Mapping[str, Any], name: str) -> Digest:
    if saved["format"] > FORMAT:
        raise InputError(
            f"{name} was saved by a later version of fourfold.", fix="upgrade fourfold."
        )
    try:
        outline = decode(Outline, saved)
        tables = {
            key: _table(table, outline.unlabelled if key == UNLABELLED else outline.rows)
            for key, table in saved["tables"].items()
        }
        if {key: {*one.keys, *one.sums, *one.most} for key, one in tables.items()} != _layout(
            outline
        ):
            raise ValueError("its tables lack a column, or have one too many")
        codes = tables["labels"].keys if "labels" in tables else {}
        sizes = {"truth": len(outline.classes)}
        sizes["prediction"] = sizes["truth"] + len(outline.non_answers)
        if not all(np.isin(one, range(sizes[key])).all() for key, one in codes.items()):
            raise ValueError("it counts a class that it does not name")
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
        raise InputError(f"{name} is damaged.", found=str(error), fix="save it again.") from None
    return Digest(outline, tables)


def _layout(outline: Outline) -> dict[str, set[str]]:
    """The tables of such a summary, and the columns of each."""
    values, chances = " total high minus_low", outline.probabilities
    gridded = f" cell{values}"
    if outline.task == "binary":
        own = " flagged" * outline.labelled + " squared surprise" * chances
        tables = {"scores": "positive" + f" side{gridded}" * outline.scored + own}
        if outline.unlabelled:
            cells = " cell side high minus_low" * outline.scored
            tables[UNLABELLED] = "flagged" * outline.labelled + cells
    elif outline.task == "multiclass":
        tables = {"labels": "truth prediction"}
        if outline.scored:
            own = " chance_band squares_band chance score_squares surprise" * chances
            tables["standing"] = f"above level{own}"
            tables |= {f"class{code}": f"positive{gridded}" for code in range(len(outline.classes))}
    elif outline.task == "regression":
        own = " too_far" * (outline.tolerance is not None)
        errors = f"band {' '.join(ERROR_SUMS)}{own}{gridded}"
        tables = {"errors": errors, "truths": gridded, "misses": f"size_cell{values}"}
    else:
        tables = {"graded": {"grades": gridded}}[outline.task]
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
