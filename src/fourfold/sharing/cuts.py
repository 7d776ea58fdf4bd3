"""Which cuts of the scores may be shown together.

Any two tables by threshold can be subtracted, so every cut that a report shows, in any table, is
kept apart from all the others.
"""

from bisect import bisect, insort
from dataclasses import dataclass

import numpy as np

from fourfold.measures.result import FourCounts
from fourfold.report.result import ReportResult
from fourfold.sharing.limits import FEWEST_PRICED, FEWEST_ROWS, too_few

PAID_ON_POSITIVES = {"miss", "caught"}


def row_prices(report: ReportResult) -> set[str]:
    """A binary task's prices that differ by row. Without a decision to tell, any may."""
    if report.decision and report.balance:
        return set(report.decision.row_prices)
    return {"miss", "flag"} if report.balance and "cost" in report.metrics else set()


@dataclass(frozen=True)
class Cut:
    """The rows that a rule flags, unweighted."""

    positives: float
    negatives: float

    @property
    def rows(self) -> float:
        return self.positives + self.negatives


class Spacing:
    """Places on a line, of which any two coincide or lie at least so far apart."""

    def __init__(self, least: int) -> None:
        self._least, self._taken = least, [0.0]

    def fits(self, place: float) -> bool:
        at = bisect(self._taken, place)
        nearest = min(abs(place - other) for other in self._taken[max(at - 1, 0) : at + 1])
        return not too_few(nearest, self._least)

    def add(self, place: float) -> None:
        insort(self._taken, place)


class Cuts:
    """The cuts of one binary report that have been let in so far."""

    def __init__(self, report: ReportResult, beside: "Cuts | None" = None) -> None:
        """`beside` is another model's, on the same rows and so with the same prices and weights."""
        assert report.balance is not None
        self._balance, self._weighted = report.balance, report.about.weighted
        by_row = row_prices(report)
        self.by_row = bool(by_row)
        self._negatives_summed = self._weighted or bool(by_row - PAID_ON_POSITIVES)
        self._weights, self._counts = _class_totals(report)
        self.rows = Spacing(FEWEST_ROWS)
        self._sums: tuple[Spacing, Spacing] = (
            beside._sums
            if beside and (by_row or self._weighted)
            else (Spacing(FEWEST_PRICED), Spacing(FEWEST_PRICED))
        )
        self.add(self.at(self._balance.positives, self._balance.negatives), priced=True)

    @property
    def classes_too_small(self) -> bool:
        """Even the cost for doing nothing would be that of a few rows."""
        negatives = self._balance.negative_rows if self._negatives_summed else 0
        sizes = (self._balance.positive_rows, negatives)
        return self.by_row and any(too_few(size, FEWEST_PRICED) for size in sizes)

    def at(self, caught: float, false_alarms: float) -> Cut:
        if not self._weighted:
            return Cut(caught, false_alarms)
        sides = zip((caught, false_alarms), self._weights, self._counts, strict=True)
        return Cut(*(float(np.interp(*side)) for side in sides))

    def of(self, counts: FourCounts) -> Cut:
        return self.at(counts.caught, counts.false_alarms)

    def sums_fit(self, cut: Cut) -> bool:
        positives, negatives = self._sums
        return positives.fits(cut.positives) and (
            not self._negatives_summed or negatives.fits(cut.negatives)
        )

    def add(self, cut: Cut, *, priced: bool, by_score: bool = True) -> None:
        if by_score:
            self.rows.add(cut.rows)
        if priced:
            self._sums[0].add(cut.positives)
            self._sums[1].add(cut.negatives)

    def admit(self, cut: Cut, *, priced: bool, by_score: bool = True) -> bool:
        """Let the cut in, if it fits. One that is not by score is no part of the ranking."""
        priced = priced or self._weighted
        fits = (not by_score or self.rows.fits(cut.rows)) and (not priced or self.sums_fit(cut))
        if fits:
            self.add(cut, priced=priced, by_score=by_score)
        return fits


def _class_totals(report: ReportResult) -> tuple[np.ndarray, np.ndarray]:
    """For each class, running totals down the scores: of the weights, and of the rows."""
    curves, balance = report.curves, report.balance
    assert balance is not None
    if curves is None:
        weights = np.array([[balance.positives], [balance.negatives]])
        counts = np.array([[balance.positive_rows], [balance.negative_rows]])
    else:
        weights = np.array([curves.caught, curves.false_alarms])
        # Where a saved report lacks the count, a step that catches anything has one row at least.
        caught = curves.caught_rows or np.cumsum(np.diff(curves.caught, prepend=0) > 0)
        counts = np.array([caught, np.subtract(curves.flagged_rows, caught)])
    return np.pad(weights, ((0, 0), (1, 0))), np.pad(counts, ((0, 0), (1, 0)))
