"""Results across the folds of a cross-validation."""

import numpy as np

from fourfold.analysis.study import Study
from fourfold.results.folds import Folds
from fourfold.tally.rows import Array
from fourfold.uncertainty.jackknife import Spread


def across_folds(study: Study, headline: str) -> Folds | None:
    return None


def paired_folds(model: Folds, against: Folds, metric: str) -> tuple[float, Spread] | None:
    """The mean of model - against over the shared folds; None if fewer than two have the metric."""
    theirs = {fold.label: fold.metrics for fold in against.folds}
    differences = np.array(
        [
            fold.metrics[metric].value - theirs[fold.label][metric].value
            for fold in model.folds
            if metric in fold.metrics and metric in theirs.get(fold.label, ())
        ]
    )
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2:
        return None
    return float(differences.mean()), _corrected(differences, model.overlap)


def _corrected(values: Array, overlap: float) -> Spread:
    """Folds share training rows, so their mean varies more than it seems (Nadeau, Bengio 2003)."""
    variance = values.var(ddof=1) * (1 / len(values) + overlap)
    return Spread(float(variance), 0.0, len(values) - 1.0)
