"""The likelihood-ratio test of two proportions."""

import numpy as np

from fourfold.formulas.metric import ratio
from fourfold.tally.counts import Values


def likelihood_root(
    events: Values, trials: Values, other_events: Values, other_trials: Values
) -> Values:
    """The signed root of the G statistic, positive where the first proportion is the higher.

    It stays near normal far out in the tail, where a z test does not. It is 0 without trials.
    """
    pooled, deviance = ratio(events + other_events, trials + other_trials), 0.0
    with np.errstate(all="ignore"):
        for hits, total in [(events, trials), (other_events, other_trials)]:
            for seen, expected in [(hits, total * pooled), (total - hits, total * (1 - pooled))]:
                deviance = deviance + 2 * np.where(seen > 0, seen * np.log(seen / expected), 0.0)
    sign = np.sign(events * other_trials - other_events * trials)
    return np.nan_to_num(sign * np.sqrt(np.maximum(deviance, 0)))
