"""Whether the probabilities mean what they say."""

from fourfold.analysis.study import Study
from fourfold.results.calibration import Calibration
from fourfold.results.estimate import Estimate


def calibrate(study: Study) -> tuple[Calibration | None, dict[str, Estimate]]:
    """The calibration of a binary model, and the metrics that it adds to the report."""
    return None, {}
