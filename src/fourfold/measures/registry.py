"""Every metric by name."""

from fourfold.measures.catalog import calibration, counts, means, ranking
from fourfold.measures.catalog import quantiles as errors
from fourfold.measures.spec import METRICS

__all__ = ["METRICS", "calibration", "counts", "errors", "means", "ranking"]
