"""The shared form of a regression's detail."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ErrorQuantile
from fourfold.report.result import ReportResult
from fourfold.sharing.cuts import Spacing
from fourfold.sharing.groups import large
from fourfold.sharing.limits import (
    FEWEST_ROWS,
    round_unit,
    rounded,
    rounded_outward,
    too_few,
    withheld,
)
from fourfold.tasks.regression.result import Density, Histogram, NaiveBaseline, RegressionDetail

# A grid is made coarser until this share of the rows lies in cells of enough rows.
_IN_PLACE = 0.8
_PARTS_OF_A_BAR = 8


def share_regression(report: ReportResult) -> ReportResult:
    detail, decision = report.regression, report.decision
    assert detail is not None
    spread = report.metrics["mae"].baseline
    spacing, without_worst = Spacing(FEWEST_ROWS), []
    spacing.add(report.rows)
    for rest in detail.without_worst:
        if spacing.fits(rest.rows):
            spacing.add(rest.rows)
            without_worst.append(rest)
    detail = replace(
        detail,
        median=_blurred(detail.median, spread),
        rivals=tuple(_naive_baseline(one, report.rows) for one in detail.rivals),
        without_worst=tuple(without_worst),
        by_size=tuple(large(detail.by_size, report.rows)),
        density=_density(detail.density),
        residuals=_residuals(detail, report.about.weighted),
    )
    if decision and isinstance(decision.constant, float):
        decision = replace(decision, constant=_blurred(decision.constant, spread))
    metrics = _short_of_the_largest(report.metrics)
    return replace(report, regression=detail, decision=decision, metrics=metrics)


def _short_of_the_largest(metrics: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """On few rows a quantile of the errors, or its interval, reaches the one largest error."""
    shared, largest = dict(metrics), metrics["max_error"].value
    for name in (one.name for one in metrics_of(ErrorQuantile) if one.name in metrics):
        if 0 < largest <= metrics[name].value:
            shared[name] = withheld("it is one row's error")
        elif 0 < largest <= metrics[name].high:
            shared[name] = replace(metrics[name], low=math.nan, high=math.nan)
    return shared


def _blurred(quantile: float, spread: float) -> float:
    """A quantile of the truth is some row's truth."""
    return round(quantile, 1 - math.floor(math.log10(spread))) if spread > 0 else quantile


def _naive_baseline(naive: NaiveBaseline, rows: int) -> NaiveBaseline:
    """The first row has no previous value, and the two means would differ by just its error."""
    if not too_few(rows - naive.rows):
        return naive
    unit = round_unit(2 * naive.model / rows)
    value, model = (rounded(one, unit) for one in (naive.value, naive.model))
    difference = rounded_outward(naive.difference, unit)
    return replace(naive, value=value, model=model, difference=difference)


def _density(density: Density) -> Density:
    centres = np.column_stack([density.truth, density.prediction])
    cells, rows, step = _regridded(centres, np.array(density.rows), density.step)
    truth, prediction = (tuple(one) for one in ((cells.T + 0.5) * step).tolist())
    return Density(truth, prediction, tuple(rows.astype(int).tolist()), step)


def _residuals(detail: RegressionDetail, weighted: bool) -> Histogram:
    if weighted:  # a bar of weight may be one row, so go by the grid, which counts rows
        density = detail.density
        errors, step = np.subtract(density.truth, density.prediction), density.step
        parts = np.array(density.rows)
    else:  # each bar is spread over its width, or the new bars would ripple
        old = np.array(detail.residuals.edges)
        edges = np.linspace(old[0], old[-1], (len(old) - 1) * _PARTS_OF_A_BAR + 1)
        parts = np.diff(np.interp(edges, old, np.cumsum([0, *detail.residuals.counts])).round())
        errors, step = (edges[:-1] + edges[1:]) / 2, old[1] - old[0]
    cells, rows, step = _regridded(errors[parts > 0, None], parts[parts > 0], step)
    first = cells.min()
    counts = np.bincount((cells[:, 0] - first).astype(int), rows)
    new = (np.arange(len(counts) + 1) + first) * step
    return Histogram(tuple(new.tolist()), tuple(counts.tolist()))


def _regridded(
    points: np.ndarray, rows: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Cells of enough rows, their rows and their side. Stray rows join the nearest such cell.

    The grid is on round numbers, since the old one's ends are the most extreme rows.
    """
    while True:
        step = round_unit(1.01 * step)
        cells, places = np.unique(np.floor(points / step), axis=0, return_inverse=True)
        counts = np.bincount(places.ravel(), rows)
        kept = counts >= FEWEST_ROWS
        if counts[kept].sum() >= _IN_PLACE * rows.sum() or not step < np.ptp(points):
            break
    kept[counts.argmax()] = True
    nearest = np.linalg.norm(cells[:, None] - cells[kept], axis=-1).argmin(1)
    return cells[kept], np.bincount(nearest, counts), step
