"""Every metric by name."""

from fourfold.formulas import calibration, counts, errors, means, ranking
from fourfold.formulas.metric import METRICS

__all__ = ["METRICS", "calibration", "counts", "errors", "means", "ranking"]
