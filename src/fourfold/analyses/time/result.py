"""What changed over time."""

from fourfold.records import record


@record
class Drift:
    """A change in one signal, between the `early` rows and the `late` ones."""

    metric: str
    """A metric, `prevalence`, or `cost`, which here is for each row."""
    early: str
    late: str
    before: float
    after: float
    p_value: float
    """Corrected for the comparisons tried."""
    calibration_holds: bool = False
    """The scores moved, and each still stands for the same chance of a positive."""
