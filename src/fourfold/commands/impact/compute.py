"""What each arm of a controlled test changed, in outcomes and in money."""

import math
from collections.abc import Mapping
from dataclasses import replace

from fourfold.commands.impact.design import OutcomeValue
from fourfold.commands.impact.differences import Differences, differences
from fourfold.commands.impact.experiment import Experiment
from fourfold.commands.impact.result import Allocation, Arm, Effect, ImpactResult
from fourfold.measures.result import Estimate
from fourfold.report.result import About
from fourfold.stats.distributions import holm


def measure(
    experiment: Experiment, worth: OutcomeValue, planned: Mapping[int, float], about: About
) -> ImpactResult:
    """Each arm's mean and effect. `planned` holds the planned shares of the rows, by arm code."""
    estimated = differences(experiment, about.level)
    means, lows, highs = (values.tolist() for values in (estimated.means, *estimated.mean_bounds))
    arms = tuple(
        Arm(
            label,
            int(estimated.rows[code]),
            float(estimated.sums[code]) if experiment.event is None else int(estimated.sums[code]),
            Estimate(means[code], lows[code], highs[code], means[0]),
            experiment.clusters[code] if experiment.clusters else None,
            planned.get(code),
        )
        for code, label in enumerate(experiment.arms.labels)
    )
    corrected = holm(estimated.p_values).tolist()
    effects = (
        _effect(arm, arms[0], estimated, place, corrected[place], 1 - about.level)
        for place, arm in enumerate(arms[1:])
    )
    return ImpactResult(
        replace(about, resampled=("clusters",)) if experiment.clusters else about,
        experiment.event is not None,
        sum(arm.rows for arm in arms),
        experiment.event,
        arms[0].arm,
        arms,
        tuple(_priced(*pair, worth) for pair in zip(effects, arms[1:], strict=True)),
        worth.outcome_value,
        worth.treatment_cost,
        _allocation(arms, experiment.whole_clusters),
    )


def _effect(
    arm: Arm, control: Arm, estimated: Differences, place: int, p_value: float, significance: float
) -> Effect:
    """The effect of the treated arm at `place`, given its p-value after Holm's correction."""
    low, high = (float(end[place]) for end in estimated.bounds)
    difference = Estimate(arm.mean.value - control.mean.value, low, high, method=estimated.method)
    proven = p_value < significance and (low > 0 or high < 0)
    return Effect(
        arm.arm,
        difference.value,
        low,
        high,
        p_value,
        float(estimated.p_values[place]),
        "not proven" if not proven else "higher" if difference.value > 0 else "lower",
        estimated.method,
        _relative(arm.mean, control.mean),
        _scaled(difference, -arm.rows),
    )


def _priced(effect: Effect, arm: Arm, worth: OutcomeValue) -> Effect:
    """With the net money: what the outcomes are worth, less the cost of treating the rows."""
    if worth.outcome_value is None:
        return effect
    net = _scaled(effect.prevented, -worth.outcome_value, -worth.treatment_cost * arm.rows)
    return replace(effect, net=net)


def _scaled(estimate: Estimate, factor: float, shift: float = 0.0) -> Estimate:
    low, high = sorted(end * factor + shift for end in (estimate.low, estimate.high))
    return Estimate(estimate.value * factor + shift, low, high, 0.0, estimate.method)


def _relative(arm: Estimate, control: Estimate) -> Estimate:
    """The relative effect, with Fieller's interval.

    That holds the ratios r for which the interval of `arm - r * control` holds zero.
    """
    top, bottom = arm.value, control.value
    if not bottom > 0:
        return Estimate(math.nan, undefined="the control's mean is not above zero")
    value = top / bottom - 1
    if not control.low > 0 or math.isnan(arm.low):
        return Estimate(value, baseline=0.0, method="no interval: the control's mean may be zero")

    def end(sign: int, half_width: float) -> float:
        """A root of (top - r bottom)² = half_width² + (r other)², free of cancellation."""
        toward_zero = (top + sign * half_width > 0) == (sign < 0)
        other = control.high - bottom if toward_zero else bottom - control.low
        root = math.sqrt(max((top * other) ** 2 + half_width**2 * (bottom**2 - other**2), 0))
        if sign * top < 0:
            return (top**2 - half_width**2) / (top * bottom - sign * root)
        return (top * bottom + sign * root) / (bottom**2 - other**2) if root else 0.0

    low, high = end(-1, top - arm.low), end(1, arm.high - top)
    return Estimate(value, low - 1, high - 1, 0.0, "Fieller's, from each arm's interval")


def _allocation(arms: tuple[Arm, ...], whole_clusters: bool) -> Allocation | None:
    """The test for sample ratio mismatch: exact binomial, with Bonferroni's correction."""
    planned = [(arm, arm.planned_share) for arm in arms if arm.planned_share is not None]
    if not planned:
        return None
    from scipy.special import betainc

    def size(arm: Arm) -> int:
        return arm.clusters if whole_clusters and arm.clusters else arm.rows

    total, tests = sum(map(size, arms)), []
    for arm, share in planned[:1] if len(arms) == 2 else planned:
        count = size(arm)
        tail = min(
            betainc(count, total - count + 1, share), betainc(total - count, count + 1, 1 - share)
        )
        tests.append(
            Allocation(
                "cluster" if whole_clusters else "row",
                arm.arm,
                count,
                total,
                share,
                2 * float(tail),
            )
        )
    worst = min(tests, key=lambda test: test.p_value)
    return replace(worst, p_value=min(worst.p_value * len(tests), 1.0))
