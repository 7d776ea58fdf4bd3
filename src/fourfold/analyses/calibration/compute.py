"""Whether the probabilities mean what they say."""

from dataclasses import replace

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.calibration.benefit import benefit_curve
from fourfold.analyses.calibration.buckets import bucket_table, ece_estimate, worst_range
from fourfold.analyses.calibration.curve import (
    decompose,
    isotonic_blocks,
    recalibration,
    reliability,
)
from fourfold.analyses.calibration.lines import fit_scores, line_estimates
from fourfold.analyses.calibration.ranges import Bins
from fourfold.analyses.calibration.result import Calibration
from fourfold.measures.catalog.calibration import ece
from fourfold.measures.context import Context
from fourfold.measures.estimates import estimates
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import CalibrationMetric
from fourfold.report.result import ReportResult


class Calibrating(Analysis):
    def run(self, context: Context, report: ReportResult) -> ReportResult:
        calibration, metrics = calibrate(context)
        return replace(report, calibration=calibration, metrics={**report.metrics, **metrics})


ANALYSIS = Calibrating()


def calibrate(context: Context) -> tuple[Calibration | None, dict[str, Estimate]]:
    """The calibration of a binary model, and the metrics that it adds to the report."""
    if not context.model.probabilities:
        why = context.model.not_probabilities or "it needs scores, and only labels were given"
        return None, {
            metric.name: estimates(metric, np.nan, undefined=why)[0]
            for metric in metrics_of(CalibrationMetric)
        }
    bins, fit, blocks = Bins.of(context), fit_scores(context), isotonic_blocks(context.ranking)
    weight = bins.ranges.weight.sum()
    calibration = Calibration(
        claimed=float(bins.ranges.claims.sum() / weight),
        observed=float(bins.ranges.sums["weight"][1].sum() / weight),
        buckets=bucket_table(bins),
        curve=reliability(bins, blocks),
        decomposition=decompose(blocks, fit.brier),
        net_benefit=benefit_curve(bins),
        recalibration=recalibration(context, blocks, fit),
        mismatch=worst_range(bins),
        certain_rows=fit.certain_rows,
    )
    return calibration, {ece.name: ece_estimate(bins), **line_estimates(bins, fit)}
