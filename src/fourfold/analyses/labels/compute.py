"""Whether a classifier's labels can be taken as they stand, and what to withhold if not."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.labels.censoring import censoring, known_beside
from fourfold.analyses.labels.delay import fade, older_rows
from fourfold.analyses.labels.inversion import is_inverted
from fourfold.analyses.labels.result import LabelChecks
from fourfold.analyses.labels.selection import Coverage
from fourfold.analyses.slices.result import Slice
from fourfold.engine.units import Key, totals
from fourfold.measures.context import Context
from fourfold.measures.result import Estimate
from fourfold.report.result import ReportResult

_WHY = "the score decided which rows have a true label"


class Labels(Analysis):
    def prepare(self, contexts: Sequence[Context]) -> Sequence[Context]:
        return with_label_checks(contexts)

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        return replace(report, labels=context.labels, no_rule=_no_rule(context, report))

    def revise(self, context: Context, report: ReportResult) -> ReportResult:
        checks = context.labels
        return withheld(report, context, checks) if checks and checks.biased else report


ANALYSIS = Labels()


def _no_rule(context: Context, report: ReportResult) -> str | None:
    """The finding that forbids a recommendation, where one was asked for."""
    if not (context.labels and context.options.ask_for_rule):
        return None
    if context.labels.biased or context.labels.fade:
        return "missing-labels" if context.labels.biased else "late-labels"
    scored = bool(context.model.scores)
    return (
        "inverted-score" if context.sample.boolean_truth and is_inverted(report, scored) else None
    )


def with_label_checks(contexts: Sequence[Context]) -> list[Context]:
    """The models share their rows, so what one model's scores reveal holds for them all."""
    first = contexts[0]
    tested, faded = False, None
    if first.sample.boolean_truth and first.sample.timed:
        tested, faded, (cutoff, since) = fade(first)
        # Positives also fade from the day that the highest scores begin to be blocked.
        newest = faded and replace(
            first.sample, source=first.source.where(lambda rows: rows["time"] >= since)
        )
        stops = (
            (censoring(replace(context, sample=newest)) for context in contexts) if newest else ()
        )
        if stop := next(filter(None, stops), None):
            censored = LabelChecks(censoring=stop, fade_tested=True)
            return [replace(context, labels=censored) for context in contexts]
        if first.options.matures is not None:
            tested, faded = True, None
        elif faded:
            older = older_rows(first.sample, cutoff)
            contexts = [replace(context, sample=older) for context in contexts]
    checks = [_checked(context) for context in contexts]
    if biased := next((one for one in checks if one.biased), None):
        checks = [one if one.biased else replace(biased, known=()) for one in checks]
    return [
        replace(context, labels=replace(one, fade=faded, fade_tested=tested))
        for context, one in zip(contexts, checks, strict=True)
    ]


def _checked(context: Context) -> LabelChecks:
    coverage = Coverage.of(context)
    selection, unlabelled = (coverage.selection(), coverage.unlabelled) if coverage else (None, 0)
    if not context.sample.boolean_truth:
        return LabelChecks(unlabelled, selection)
    stop = censoring(context)
    known = {"flag_rate", "precision", "npv"} if selection or stop else set()
    if coverage and selection:
        known &= coverage.unbiased_metrics()
    if stop:
        known &= {"flag_rate", *known_beside(context, stop)}
    return LabelChecks(unlabelled, selection, stop, tuple(sorted(known)))


def withheld(report: ReportResult, context: Context, checks: LabelChecks) -> ReportResult:
    """Built from what may stay, so that a part added to reports later is withheld too."""
    metrics = _known(report.metrics, checks.known)
    if "flag_rate" in checks.known and context.sample.unlabelled:
        metrics["flag_rate"] = _flag_rate(context, metrics["flag_rate"])
    by_group = [name for name in checks.known if name != "flag_rate" or not checks.unlabelled]

    def part(one: Slice) -> Slice:
        return replace(one, counts=None, metrics=_known(one.metrics, by_group))

    return ReportResult(
        report.task,
        report.rows,
        report.about,
        report.headline,
        metrics,
        threshold=report.threshold,
        balance=report.balance,
        classes=report.classes,
        slices=tuple(map(part, report.slices)),
        periods=tuple(map(part, report.periods)),
        hygiene=context.sample.hygiene,
        labels=checks,
        no_rule=report.no_rule,
    )


def _known(metrics: Mapping[str, Estimate], known: Collection[str]) -> dict[str, Estimate]:
    """Every baseline goes, as each rests on the share of positives."""
    return {
        name: replace(one, baseline=math.nan)
        if name in known and not one.undefined
        else Estimate(math.nan, undefined=_WHY)
        for name, one in metrics.items()
    }


def _flag_rate(context: Context, labelled: Estimate) -> Estimate:
    """Of all the rows, since it needs no label."""
    blank, flagged = context.sample.unlabelled, context.flagged
    if labelled.undefined or blank is None or flagged is None:
        return labelled
    if context.source.weighted:
        return Estimate(math.nan, undefined=_WHY)
    rows = np.add(*(totals(one, flag=Key(flagged, 2))["rows"] for one in (context.source, blank)))
    return Estimate(float(rows[1] / rows.sum()), method="no interval")
