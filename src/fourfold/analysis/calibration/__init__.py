"""Whether the probabilities mean what they say."""

import numpy as np

from fourfold.analysis.calibration.benefit import benefit_curve
from fourfold.analysis.calibration.buckets import bucket_table, ece_estimate, worst_range
from fourfold.analysis.calibration.curve import (
    decompose,
    isotonic_blocks,
    recalibration,
    reliability,
)
from fourfold.analysis.calibration.lines import fit_scores, line_estimates
from fourfold.analysis.calibration.ranges import Bins
from fourfold.analysis.measured import estimates
from fourfold.analysis.study import Study
from fourfold.formulas.calibration import calibration_intercept, calibration_slope, ece
from fourfold.results.calibration import Calibration
from fourfold.results.estimate import Estimate


def calibrate(study: Study) -> tuple[Calibration | None, dict[str, Estimate]]:
    """The calibration of a binary model, and the metrics that it adds to the report."""
    if not study.model.probabilities:
        why = study.model.not_probabilities or "it needs scores, and only labels were given"
        return None, {
            metric.name: estimates(metric, np.nan, undefined=why)[0]
            for metric in (ece, calibration_slope, calibration_intercept)
        }
    bins, fit, blocks = Bins.of(study), fit_scores(study), isotonic_blocks(study.ranking)
    weight = bins.ranges.weight.sum()
    calibration = Calibration(
        claimed=float(bins.ranges.claims.sum() / weight),
        observed=float(bins.ranges.sums["weight"][1].sum() / weight),
        buckets=bucket_table(bins),
        curve=reliability(bins, blocks),
        decomposition=decompose(blocks, fit.brier),
        net_benefit=benefit_curve(bins),
        recalibration=recalibration(study, blocks, fit),
        mismatch=worst_range(bins),
        certain_rows=fit.certain_rows,
    )
    return calibration, {ece.name: ece_estimate(bins), **line_estimates(bins, fit)}
