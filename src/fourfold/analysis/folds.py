"""Results across the folds of a cross-validation."""

from fourfold.analysis.study import Study
from fourfold.results.folds import Folds


def across_folds(study: Study, headline: str) -> Folds | None:
    return None
