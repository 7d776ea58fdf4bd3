"""What is left of a report where the model's output decided which rows have a true label."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from fourfold.analyses.labels.result import LabelChecks
from fourfold.analyses.slices.result import Slice
from fourfold.engine.units import Key, totals
from fourfold.measures.context import Context
from fourfold.measures.result import Estimate
from fourfold.report.result import ReportResult

_WHY = "the score decided which rows have a true label"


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
