"""Power analysis: how many rows a controlled test needs."""

import math
from statistics import NormalDist

from fourfold.commands.impact.design import PowerTarget
from fourfold.commands.impact.result import Holdout, SampleSizePlan
from fourfold.stats.distributions import z_for

_USUAL_SHARES = (0.5, 0.2, 0.1, 0.05)


def plan(target: PowerTarget, level: float) -> SampleSizePlan:
    """The sample size at the planned share for the control, and at the usual other shares."""
    others = tuple(
        _holdout(target, share, level) for share in _USUAL_SHARES if share != target.share
    )
    return SampleSizePlan(
        target.effect,
        target.power,
        target.base_rate,
        target.sd,
        _holdout(target, target.share, level),
        others,
    )


def _holdout(target: PowerTarget, share: float, level: float) -> Holdout:
    """The sample size at one share, for the two-sided test that the data will later get."""
    z, extra = z_for(level), 0.0
    if target.base_rate is None:
        assert target.sd is not None
        null_variance = alternative_variance = target.sd**2 / (share * (1 - share))
        # Guenther's allowance for the spread being estimated, mostly from the smaller arm.
        extra = z**2 / (4 * min(share, 1 - share))
    else:
        control, treated = target.base_rate, target.base_rate + target.effect
        pooled = share * control + (1 - share) * treated
        null_variance = pooled * (1 - pooled) / (share * (1 - share))
        alternative_variance = control * (1 - control) / share + treated * (1 - treated) / (
            1 - share
        )
    detectable = z * math.sqrt(null_variance) + NormalDist().inv_cdf(target.power) * math.sqrt(
        alternative_variance
    )
    rows = (detectable / target.effect) ** 2 + extra
    control_rows, treated_rows = (max(math.ceil(rows * part), 2) for part in (share, 1 - share))
    return Holdout(share, control_rows, treated_rows, control_rows + treated_rows)
