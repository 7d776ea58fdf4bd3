"""The shared form of a report or a comparison: statistical disclosure control.

It holds no group of under ten rows, no step in money of under five, and no text from the file but
the names of columns, classes and large slices. It is made from the result alone, so a saved report
can be shared too. `fields` lists what is let in; the other modules thin what is.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fourfold.analyses.folds.result import AcrossFolds
from fourfold.analyses.time.result import Drift
from fourfold.commands.compare.result import ComparisonResult
from fourfold.errors import InputError, plural
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import CalibrationMetric, ScoringRule
from fourfold.render.wording import money
from fourfold.report.result import ReportResult
from fourfold.sharing.binary import price_unit, share_cuts
from fourfold.sharing.cuts import Cuts, row_prices
from fourfold.sharing.fields import only_allowed
from fourfold.sharing.groups import Shown, share_groups, share_reversals, shown_groups
from fourfold.sharing.limits import (
    FEWEST_PRICED,
    FEWEST_ROWS,
    rounded,
    rounded_outward,
    significant,
    too_few,
    withheld,
)
from fourfold.sharing.notes import notes_on
from fourfold.sharing.regression import share_regression
from fourfold.sharing.verdicts import Result, with_verdicts

_OF_PROBABILITIES = [
    *(one.name for one in metrics_of(ScoringRule) if one.needs_probabilities),
    *(one.name for one in metrics_of(CalibrationMetric)),
]
# Drift sets as little as a sixth of the rows against the rest.
_FEWEST_FOR_DRIFT = 6 * FEWEST_ROWS


def shared_form(result: Result) -> Result:
    if result.about.shared:
        return result
    if result.rows < FEWEST_ROWS:
        raise InputError(
            f"Every figure on {plural(result.rows, 'row')} is a figure on a small group, so they "
            "cannot be shared without their rows.",
            fix=f"report on {FEWEST_ROWS} rows or more.",
        )
    if isinstance(result, ReportResult):
        return _reports([result], shown_groups([result]))[0]  # type: ignore[return-value]
    return _comparison(result)


def _reports(
    reports: Sequence[ReportResult], shown: Shown, budget: int | None = None
) -> list[ReportResult]:
    """Reports on the same rows are thinned together, since one could be taken from another."""
    thinned = share_cuts(reports, budget) if reports[0].balance else reports
    finished = []
    for report, full in zip(thinned, reports, strict=True):
        shared = share_regression(report) if report.regression else report
        shared = share_groups(shared, shown, row_prices(full))
        shared = only_allowed(_without_extremes(_without_times(_without_strays(shared))))
        about = replace(shared.about, shared=True, notes=tuple(notes_on(shared, full)))
        finished.append(with_verdicts(replace(shared, about=about), full))
    return finished


def _comparison(full: ComparisonResult) -> ComparisonResult:
    reports = list(full.models.values())
    shown = shown_groups(reports)
    thinned = _reports(reports, shown, full.budget.rows if full.budget else None)
    shared = replace(
        only_allowed(replace(full, models={})),
        models=dict(zip(full.models, thinned, strict=True)),
        differences=tuple(one for one in full.differences if one.metric != "max_error"),
        reversals=tuple(share_reversals(full.reversals, reports[0], shown)),
    )
    notes = tuple(dict.fromkeys(note for one in thinned for note in one.about.notes))
    shared = replace(shared, about=replace(shared.about, shared=True, notes=notes))
    return with_verdicts(_with_rounded_money(shared, full), full)


def _with_rounded_money(shared: ComparisonResult, full: ComparisonResult) -> ComparisonResult:
    """A difference is no more exact than the costs that the models' own reports show."""
    priced = [one for one in full.models.values() if row_prices(one)]
    if not priced or full.decided_by != "cost":
        return shared
    if Cuts(priced[0]).classes_too_small:
        raise InputError(
            f"The models are compared on the prices of fewer than {FEWEST_PRICED} rows, so the "
            "comparison cannot be shared without its rows.",
            fix="give one price for all the rows.",
        )
    unit = max(map(price_unit, priced))
    exact = all(
        full.values[name] in (one.metrics["cost"].value, one.decision and one.decision.cost.value)
        for name, one in shared.models.items()
    )
    if not exact:
        differences = tuple(
            rounded_outward(one, unit) if one.metric == "cost" else one
            for one in shared.differences
        )
        values = {name: rounded(value, unit) for name, value in full.values.items()}
        shared = replace(shared, differences=differences, values=values)
    elif not shared.reversals:
        return shared
    reversals = tuple(
        replace(one, difference=rounded_outward(one.difference, unit)) for one in shared.reversals
    )
    what = "Differences in cost within a slice" if exact else "Costs and their differences"
    notes = (*shared.about.notes, f"{what} are rounded to {money(unit, full.about.currency)}.")
    return replace(shared, reversals=reversals, about=replace(shared.about, notes=notes))


def _without_strays(report: ReportResult) -> ReportResult:
    """An answer that is no class is free text, and a few training rows are a small group."""
    mixups = tuple(one for one in report.mixups if one.prediction in report.classes)
    hygiene = report.hygiene
    if hygiene and too_few(hygiene.training_rows or 0):
        hygiene = replace(hygiene, training=None)
    return replace(report, mixups=mixups, hygiene=hygiene)


def _without_times(report: ReportResult) -> ReportResult:
    """A span of time is named by one row's time, which is kept only if it is a date."""
    dated, labels = report.about.dated, report.labels

    def shared(drift: Drift) -> Drift:
        drift = replace(
            drift, before=significant(drift.before, 3), after=significant(drift.after, 3)
        )
        return drift if dated else replace(drift, early="one span of time", late="another")

    if labels and labels.fade and not dated:
        fade = replace(labels.fade, since="the newest span", left_out_since="a little before then")
        report = replace(report, labels=replace(labels, fade=fade))
    # A change in cost that is only noise may be one row's price.
    noise = report.drift and report.drift.metric == "cost" and not report.drifts
    if noise or report.rows < _FEWEST_FOR_DRIFT:
        return replace(report, drift=None, drifts=())
    drifts = tuple(map(shared, report.drifts))
    return replace(report, drift=report.drift and shared(report.drift), drifts=drifts)


def _without_extremes(report: ReportResult) -> ReportResult:
    """The largest error is one row's, and why scores are no probabilities quotes their range."""
    gone = {"max_error": withheld("it is one row's error")}
    if report.curves and not report.calibration:
        gone |= dict.fromkeys(_OF_PROBABILITIES, withheld("the scores are not probabilities"))

    def cleaned(part: Any) -> Any:
        metrics: Mapping[str, Estimate] = part.metrics
        return replace(part, metrics={name: gone.get(name, one) for name, one in metrics.items()})

    if folds := report.folds:
        each = tuple(
            replace(
                cleaned(fold),
                training={
                    name: math.nan if name in gone else one for name, one in fold.training.items()
                },
            )
            for fold in folds.folds
        )
        across = {
            name: AcrossFolds(gone[name], math.nan, 0) if name in gone else one
            for name, one in folds.metrics.items()
        }
        folds = replace(folds, folds=each, metrics=across)
    slices, periods = (tuple(map(cleaned, table)) for table in (report.slices, report.periods))
    shared: ReportResult = replace(cleaned(report), slices=slices, periods=periods, folds=folds)
    return shared
