"""How many rows a controlled test needs."""

import math
from statistics import NormalDist

from fourfold.commands.impact.design import PowerTarget
from fourfold.commands.impact.result import Holdout, SampleSizePlan
from fourfold.stats.distributions import z_for

_USUAL_SHARES = (0.5, 0.2, 0.1, 0.05)


def plan(aim: PowerTarget, level: float) -> SampleSizePlan:
    others = tuple(_holdout(aim, share, level) for share in _USUAL_SHARES if share != aim.share)
    return SampleSizePlan(
        aim.effect, aim.power, aim.base_rate, aim.sd, _holdout(aim, aim.share, level), others
    )


def _holdout(aim: PowerTarget, share: float, level: float) -> Holdout:
    """For the two-sided test that the data will later get."""
    z, extra = z_for(level), 0.0
    if aim.base_rate is None:
        assert aim.sd is not None
        by_chance = with_effect = aim.sd**2 / (share * (1 - share))
        # Guenther's allowance for the spread being estimated, mostly from the smaller arm.
        extra = z**2 / (4 * min(share, 1 - share))
    else:
        control, treated = aim.base_rate, aim.base_rate + aim.effect
        pooled = share * control + (1 - share) * treated
        by_chance = pooled * (1 - pooled) / (share * (1 - share))
        with_effect = control * (1 - control) / share + treated * (1 - treated) / (1 - share)
    reach = z * math.sqrt(by_chance) + NormalDist().inv_cdf(aim.power) * math.sqrt(with_effect)
    rows = (reach / aim.effect) ** 2 + extra
    held, rest = (max(math.ceil(rows * part), 2) for part in (share, 1 - share))
    return Holdout(share, held, rest, held + rest)
