"""The summary of a regression.

`truths` and `misses` hold the truth and the absolute error, each alone on a fine grid. `errors`
holds the truth and the error together in bands, with the sums that the error metrics read.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from numpy.polynomial import Polynomial

from fourfold.commands.summary.result import SummaryHeader
from fourfold.engine.grid import Grid, Scores
from fourfold.engine.rows import Array, Expr, Rows, column
from fourfold.engine.tally import Tally
from fourfold.engine.terms import signature_of
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.spec import ErrorSum
from fourfold.tasks.regression.errors import error_metrics, error_term, miss_size, sums_of
from fourfold.tasks.summaries import (
    ENDS,
    CellValue,
    Layout,
    SavedTable,
    Summarizer,
    Tables,
    added_bands,
    added_name,
    added_sums,
    cell_key,
    cell_means,
    saved_sums,
    tally_on_grid,
    value_on_grid,
)

_TRUTH, _PREDICTION = column("truth"), column("prediction")
# In `errors`, the truth and the error are kept this many levels coarser: in steps of 6% and 3%.
_TRUTH_BANDS, _ERROR_BANDS = 6, 5
# Every summary has these sums. Whether a row is beyond the tolerance is a key.
_ERROR_SUMS = (
    *(means.ERROR, means.ABSOLUTE, means.SQUARED, means.RELATIVE),
    *(means.ZEROS, means.SIZE, means.CENTRED, means.CENTRED_SQUARED),
)
# The sum of the error times the centred truth. With it, any quadratic in the two has an exact sum.
_CROSS = added_name("error_centred")
# A polynomial in x holds one in both, if the centred truth is x and the error this power of x.
_ERROR_POWER = 100
_MOMENTS = {
    **dict(enumerate(["weight", "centred", "centred_squared"])),
    **{_ERROR_POWER: "error", _ERROR_POWER + 1: _CROSS, 2 * _ERROR_POWER: "squared"},
}


class RegressionSummarizer(Summarizer):
    cannot_answer = ("prices that differ by row", "the worst rows")
    notes = (
        "The charts, the errors by size, and any best shift with its cost are approximate: a "
        "summary keeps the truth and the error together only in bands.",
    )

    def grid(self, header: SummaryHeader) -> Grid:
        return Grid.spanning(*header.truth_range, header.probabilities)

    def build(self, context: Context, header: SummaryHeader) -> Tables:
        source, grid, misses = context.source, self.grid(header), miss_size(context.predicted)
        sums, others = _terms(header, context.predicted), _added_terms(header, context.predicted)
        if len(others) < len(_added(header)):
            error, centred = sums["error"], sums["centred"]
            sums[_CROSS] = lambda rows: error(rows) * centred(rows)
        keys = {"band": cell_key(Grid().coarser(_ERROR_BANDS), sums["error"])}
        if header.tolerance is not None:
            beyond = _beyond(header, context.predicted)
            keys["too_far"] = lambda rows: beyond(rows) > 0
        bands = Scores(_TRUTH, grid.coarser(_TRUTH_BANDS))
        keys, sums = keys | added_bands(others), sums | added_sums(others)
        by_size = {"size_cell": cell_key(Grid(), misses)}
        return {
            "errors": tally_on_grid(source, bands, keys, sums),
            "truths": tally_on_grid(source, Scores(_TRUTH, grid)),
            "misses": source.reduce(by_size, {"total": misses}, Scores(misses).ends),
        }

    def layout(self, header: SummaryHeader) -> Mapping[str, Layout]:
        keys = ("cell", "band", *("too_far",) * (header.tolerance is not None))
        return {
            "errors": Layout(keys, ("total", *(one.name for one in _ERROR_SUMS)), ENDS),
            "truths": Layout(("cell",), ("total",), ENDS),
            "misses": Layout(("size_cell",), ("total",), ENDS),
        }

    def saved_tables(self, header: SummaryHeader, tables: Tables) -> Sequence[SavedTable]:
        truths, misses = tables["truths"], tables["misses"]
        return [
            SavedTable(truths, [value_on_grid(_TRUTH, truths)]),
            SavedTable(misses, [value_on_grid(miss_size(_PREDICTION), misses)]),
            _saved_errors(header, tables["errors"]),
        ]

    def restated(self, header: SummaryHeader, tables: Tables, merged: SummaryHeader) -> Tables:
        """With the truth measured from the merged summary's centre."""
        table, shift = tables["errors"], _centre(header) - _centre(merged)
        centred = table["centred"] + table["weight"] * shift
        squared = table["centred_squared"] + shift * (table["centred"] + centred)
        sums = {"centred": centred, "centred_squared": squared}
        if _CROSS in table.sums:
            sums[_CROSS] = table[_CROSS] + table["error"] * shift
        return {"errors": replace(table, sums={**table.sums, **sums})}


SUMMARIZER = RegressionSummarizer()


def _centre(header: SummaryHeader) -> float:
    """What the truth is measured from, so that its variance is exact near 1e9."""
    return sum(header.truth_range) / 2


def _terms(header: SummaryHeader, prediction: Expr) -> dict[str, Expr]:
    return {one.name: error_term(one, prediction, _centre(header), None) for one in _ERROR_SUMS}


def _beyond(header: SummaryHeader, prediction: Expr) -> Expr:
    return error_term(means.BEYOND, prediction, 0.0, header.allowed_miss)


def _added(header: SummaryHeader) -> list[ErrorSum]:
    """The sums that the error metrics read, beyond those that every summary has."""
    read = sums_of(error_metrics(header.allowed_miss))
    return [one for one in read if one not in (*_ERROR_SUMS, means.BEYOND)]


def _added_terms(header: SummaryHeader, prediction: Expr) -> dict[str, Expr]:
    """The terms of those that can be saved as they are: not any that reads a shard's centre."""
    terms = {}
    for one in _added(header):
        term, moved = (error_term(one, prediction, at, header.allowed_miss) for at in (0.0, 1.0))
        if signature_of(term) == signature_of(moved):
            terms[one.name] = term
    return terms


def _saved_errors(header: SummaryHeader, table: Tally) -> SavedTable:
    terms, error = _terms(header, _PREDICTION), table["error"] / table["weight"]
    values = [
        CellValue(_TRUTH, cell_means(table)),
        CellValue(terms["error"], error),
        CellValue(lambda rows: _TRUTH(rows) - _PREDICTION(rows), -error),
    ]
    sums = [(term, table[name]) for name, term in terms.items()]
    if header.tolerance is not None:
        sums.append((_beyond(header, _PREDICTION), table["too_far"] * table["weight"]))
    sums += saved_sums(table, _added_terms(header, _PREDICTION))
    return SavedTable(table, values, sums, partial(_from_moments, table, _centre(header)), True)


def _from_moments(table: Tally, centre: float, term: Expr) -> Array | None:
    """The sums of a quadratic in the truth and the error, such as the squared error of the mean."""
    truth = Polynomial([centre, 1.0])
    columns = {"truth": truth, "prediction": truth + Polynomial.basis(_ERROR_POWER)}
    try:
        polynomial = term(cast(Rows, columns))
    except (KeyError, AttributeError, TypeError, ValueError):  # it is more than arithmetic on those
        return None
    if not isinstance(polynomial, Polynomial):
        return None
    factors = {
        _MOMENTS.get(int(at), ""): polynomial.coef[at] for at in polynomial.coef.nonzero()[0]
    }
    if not factors.keys() <= table.sums.keys():
        return None
    return sum((table[name] * factor for name, factor in factors.items()), np.zeros(len(table)))
