"""The shared form of slices, periods and folds: cell suppression, as census tables have it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, replace
from itertools import permutations
from typing import Protocol, TypeVar

import numpy as np

from fourfold.analyses.folds.result import AcrossFolds, Fold, Folds
from fourfold.analyses.slices.result import Slice, SliceSearch, WeakSlice
from fourfold.commands.compare.result import Reversal
from fourfold.measures.result import Label
from fourfold.report.result import ReportResult
from fourfold.sharing.cuts import PAID_ON_POSITIVES
from fourfold.sharing.limits import FEWEST_PRICED, FEWEST_ROWS, too_few, withheld


class HasRows(Protocol):
    @property
    def rows(self) -> int: ...


Group = TypeVar("Group", bound=HasRows)
Measured = TypeVar("Measured", Slice, Fold)
Shown = Mapping[str | None, set[Label]]
"""The values that may be shown of each column; None stands for the periods."""

_MEANS = ("mae", "mse", "brier", "log_loss", "accuracy", "mean_grade")
# Every sum of so many slices is tried against the other tables; past that, each slice alone.
_MOST_COMBINED = 16
_MOST_SMALL_COMBINED = 8
# One cluster is one piece of evidence, so its interval is missing or spans nearly 0 to 1.
_NO_EVIDENCE = 0.75
_FEW_PRICES = f"some of these groups hold the prices of fewer than {FEWEST_PRICED} rows"


def large(
    groups: Sequence[Group], total: int, wanted: Callable[[Group], bool] = lambda _: False
) -> list[Group]:
    """The groups of enough rows, less one more if the total would give the rest away."""
    kept = [one for one in groups if one.rows >= FEWEST_ROWS]
    if kept and too_few(total - sum(one.rows for one in kept)):
        kept.remove(min(kept, key=lambda one: (wanted(one), one.rows)))
    return kept


def shown_groups(reports: Sequence[ReportResult]) -> Shown:
    """The same for every model, since the rows and the truth of a group are."""
    report, tables, weighted = reports[0], _tables(reports[0]), reports[0].about.weighted
    searches = (each.slice_search for each in reports if each.slice_search)
    weak = {(one.columns, one.label) for search in searches for one in search.weak}
    kept = {
        column: [one for one in table if one.rows >= FEWEST_ROWS and not one.reveals_small_group]
        for column, table in tables.items()
        if not _names_people(report, column, table)
    }
    for column, other in permutations(kept, 2):
        twins = {one.value: one for one in kept[other]}
        kept[column] = [
            one for one in kept[column] if not _nearly(one, twins.get(one.value), weighted)
        ]
    for column, table in kept.items():
        others: list[Slice | Fold] = [*(report.folds.folds if report.folds else ())]
        others += [one for name in kept if name != column for one in kept[name]]
        small = [one for one in tables[column] if too_few(one.rows)]
        while (
            table and small and others and (telling := _completed(table, small, others, weighted))
        ):
            table.remove(telling)
    return {
        column: {
            one.value
            for one in large(table, report.rows, lambda one: ((one.column,), one.value) in weak)
        }
        for column, table in kept.items()
    }


def share_groups(report: ReportResult, shown: Shown, by_row: set[str]) -> ReportResult:
    """`by_row` names the prices that differ by row."""
    tables = {
        column: [one for one in table if one.value in shown.get(column, ())]
        for column, table in _tables(report).items()
    }
    if by_row:
        tables = {column: _priced(table, report, by_row) for column, table in tables.items()}
    return replace(
        report,
        periods=tuple(tables.pop(None, ())),
        slices=tuple(one for table in tables.values() for one in table),
        gaps=tuple(
            gap for gap in report.gaps if {gap.highest, gap.lowest} <= shown.get(gap.column, set())
        ),
        slice_search=_search(report, shown),
        folds=report.folds and _folds(report.folds, report, by_row),
    )


def share_reversals(
    reversals: Sequence[Reversal], report: ReportResult, shown: Shown
) -> list[Reversal]:
    """A column that was only searched has no table, so its reversals are one."""
    listed = _tables(report)

    def allowed(one: Reversal) -> bool:
        if one.column in listed:
            return one.value in shown.get(one.column, ())
        return one in large([each for each in reversals if each.column == one.column], report.rows)

    return list(filter(allowed, reversals))


def _tables(report: ReportResult) -> dict[str | None, list[Slice]]:
    tables: dict[str | None, list[Slice]] = {}
    for one in report.slices:
        tables.setdefault(one.column, []).append(one)
    return tables | ({None: list(report.periods)} if report.periods else {})


def _names_people(report: ReportResult, column: str | None, table: Sequence[Slice]) -> bool:
    """Whether the groups are the ids or the clusters, under that column's name or another."""
    if column is not None and column == report.about.id_name:
        return True
    repeats = report.hygiene and report.hygiene.repeated_ids
    repeated = [one.rows for one in table if one.rows > 1]
    if repeats and (repeats.count, repeats.rows) == (len(repeated), sum(repeated)):
        return True
    return "clusters" in report.about.resampled and all(map(_is_one_cluster, table))


def _is_one_cluster(one: Slice) -> bool:
    for name in ("mae", "accuracy", "roc_auc", "mean_grade", "flag_rate"):
        if (estimate := one.metrics.get(name)) and not estimate.undefined:
            share = name != "mae" and 0 <= estimate.low <= estimate.high <= 1
            return math.isnan(estimate.low) or (
                share and estimate.high - estimate.low > _NO_EVIDENCE
            )
    return True


def _sums(one: Slice | Fold, weighted: bool) -> np.ndarray:
    """Figures that add up over groups, and so can be taken from each other. Rows come first."""
    means = [one.metrics[name] for name in _MEANS if name in one.metrics and not weighted]
    counts = astuple(one.counts) if one.counts else ()
    return np.nan_to_num([one.rows, *counts, *(one.rows * mean.value for mean in means)])


def _nearly(one: Slice, twin: Slice | None, weighted: bool) -> bool:
    """Whether a slice could be its namesake in another column, with a few rows more."""
    if twin is None or not too_few(rows := one.rows - twin.rows):
        return False
    extra = {
        name: one.rows * one.metrics[name].value - twin.rows * twin.metrics[name].value
        for name in ("mae", "mse", "accuracy")
        if name in one.metrics and not weighted
    }
    slack = 1 + 1e-6
    if "mae" in extra:  # the bounds between the sum of some errors and that of their squares
        squared = extra["mae"] * abs(extra["mae"])
        return extra["mse"] / slack <= squared <= rows * extra["mse"] * slack
    within = not extra.get("accuracy", 0) > rows * slack
    return within and bool((_sums(one, weighted) - _sums(twin, weighted) >= -1e-6).all())


def _completed(
    table: Sequence[Slice], small: Sequence[Slice], others: Sequence[Slice | Fold], weighted: bool
) -> Slice | None:
    """The least of some slices that, with a few small ones, add up to a group of another table.

    Asia less India and China is Bhutan. Periods, folds and older saved slices come with no
    mark for this, but their sums show it.
    """
    own, tiny, wholes = (
        np.array([_sums(one, weighted) for one in groups]) for groups in (table, small, others)
    )
    members, sums = _combinations(own, _MOST_COMBINED)
    few = np.unique(_combinations(tiny, _MOST_SMALL_COMBINED)[1], axis=0)
    for whole in wholes:
        for match in np.flatnonzero(abs(whole[0] - sums[:, 0] - FEWEST_ROWS / 2) < FEWEST_ROWS / 2):
            if np.isclose(few + sums[match], whole, rtol=1e-9).all(1).any():
                return min((table[at] for at in members(int(match))), key=lambda one: one.rows)
    return None


def _combinations(sums: np.ndarray, most: int) -> tuple[Callable[[int], list[int]], np.ndarray]:
    """The members of each combination of the groups, and its sums."""
    if len(sums) > most:
        return lambda at: [at], sums
    chosen = (np.arange(1, 2 ** len(sums))[:, None] >> np.arange(len(sums))) & 1
    return lambda at: np.flatnonzero(chosen[at]).tolist(), chosen @ sums


def _priced(table: Sequence[Measured], report: ReportResult, by_row: set[str]) -> list[Measured]:
    """A table keeps all of its costs or none, so that none can be had by subtraction."""
    whole, counts = report.counts, [astuple(one.counts) for one in table if one.counts]
    if whole and counts and not (report.about.weighted or report.metrics["cost"].undefined):
        cells = np.vstack([counts, np.subtract(astuple(whole), np.sum(counts, axis=0))])
        if by_row <= PAID_ON_POSITIVES:
            cells = cells[:, [0, 2]]
        if not any(too_few(cell, FEWEST_PRICED) for cell in cells.ravel()):
            return list(table)
    return [replace(one, metrics={**one.metrics, "cost": withheld(_FEW_PRICES)}) for one in table]


def _search(report: ReportResult, shown: Shown) -> SliceSearch | None:
    search = report.slice_search
    if search is None:
        return None
    listed: dict[tuple[tuple[str, ...], Label | None], bool] = {
        ((one.column,), one.value): one.value in shown.get(one.column, ()) for one in report.slices
    }
    # A slice that no table lists may hold an id, or lie just inside a listed slice.
    ids = any(one.column not in shown for one in report.slices)

    def allowed(one: WeakSlice) -> bool:
        inside = any(too_few(each.rows - one.rows) for each in report.slices)
        return listed.get((one.columns, one.label), bool(one.columns) and not (ids or inside))

    weak = tuple(filter(allowed, search.weak))
    # An empty list would say that none was found.
    return None if search.weak and not weak else replace(search, weak=weak)


def _folds(folds: Folds, report: ReportResult, by_row: set[str]) -> Folds | None:
    """All or none, since their mean and spread would give a hidden fold back."""
    if any(too_few(one.rows) or too_few(one.training_rows or 0) for one in folds.folds):
        return None
    each, metrics = list(folds.folds), dict(folds.metrics)
    labels = {one.label for one in each}
    if not any(labels == set(range(first, first + len(each))) for first in (0, 1)):
        each = [replace(one, label=number) for number, one in enumerate(each, 1)]
    if by_row and (priced := _priced(each, report, by_row)) != each:
        each, metrics["cost"] = priced, AcrossFolds(withheld(_FEW_PRICES), math.nan, 0)
    return replace(folds, folds=tuple(each), metrics=metrics)
