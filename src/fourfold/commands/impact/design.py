"""What a controlled test was meant to be, and what its outcomes are worth, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from fourfold.commands.advise.compute import inner_share
from fourfold.errors import InputError, add_option, first_few, in_shell, option
from fourfold.prepare.labels import Classes
from fourfold.spec.options import parse_amount

_LARGEST = 1e60


@dataclass(frozen=True)
class OutcomeValue:
    """The prices that turn an effect into money."""

    outcome_value: float | None
    """What one outcome earns; negative where it costs."""
    treatment_cost: float
    """Of one treated row."""


@dataclass(frozen=True)
class PowerTarget:
    """The smallest effect that a future test must not overlook."""

    effect: float
    base_rate: float | None
    sd: float | None
    share: float
    """Of the rows, in the control."""
    power: float


def check_outcome_value(
    outcome_value: object, outcome_cost: object, treatment_cost: object
) -> OutcomeValue:
    """The prices. An outcome's worth has two names, so that its sign is never guessed."""
    if outcome_value is not None and outcome_cost is not None:
        raise InputError(
            "An outcome either earns or costs.",
            fix=f"give {option('outcome_value')} or {option('outcome_cost')}, not both.",
        )
    if outcome_value is None and outcome_cost is None:
        if treatment_cost is not None:
            raise InputError(
                "The net money also needs the worth of an outcome.",
                fix=f"{add_option('outcome_cost')} for a loss, such as churn, or "
                f"{option('outcome_value')} for a gain.",
            )
        return OutcomeValue(None, 0.0)
    earns = outcome_cost is None
    worth = (
        _money("outcome_value", outcome_value) if earns else -_money("outcome_cost", outcome_cost)
    )
    return OutcomeValue(
        worth, 0.0 if treatment_cost is None else _money("treatment_cost", treatment_cost)
    )


def planned_shares(planned: object, arms: Classes) -> dict[int, float]:
    """The planned share of the rows, by arm code.

    One share is the control's; `a=10%,b=45%` or a mapping gives several.
    """
    if planned is None:
        return {}
    if isinstance(planned, str) and "=" in planned:
        planned = dict(part.rpartition("=")[::2] for part in planned.split(","))
    if not isinstance(planned, Mapping):
        planned = {arms.labels[0]: planned}
    shares = {}
    for label, share in planned.items():
        if (code := arms.code(label)) is None:
            raise InputError(
                f"{option('planned_share')} names {label!r}, which has no rows.",
                found=f"arms {first_few(arms.labels, 10)}",
                fix="correct the name, or find out where that arm's rows went.",
            )
        shares[code] = inner_share("planned_share", share)
    total, unplanned = sum(shares.values()), set(range(len(arms.labels))) - shares.keys()
    if total >= 1 if unplanned else abs(total - 1) > 0.005 * len(shares):
        raise InputError(
            f"The planned shares add up to {100 * total:.4g}%.",
            fix="make all the arms add up to 100%.",
        )
    if len(unplanned) == 1:
        return shares | {unplanned.pop(): 1 - total}
    return shares if unplanned else {code: share / total for code, share in shares.items()}


def check_power_target(
    base_rate: object,
    sd: object,
    effect: object,
    relative_effect: object,
    share: object,
    power: object,
) -> PowerTarget:
    """The target of a power analysis: an effect on a base rate, or one in a numeric outcome."""
    one_effect = (effect is None) != (relative_effect is None)
    if not one_effect or (base_rate is None) == (sd is None) or (sd is not None and effect is None):
        raise InputError(
            "Give a test's data, or say what a future test must detect.",
            fix=_how_to_call(),
        )
    design = (
        inner_share("planned_share", 0.5 if share is None else share),
        inner_share("power", 0.8 if power is None else power),
    )
    if design[1] < 0.5:
        raise InputError(
            f"{option('power')} cannot be {power}.", fix="give 50% or more; 80% is usual."
        )
    if sd is not None:
        spread, change = _money("sd", sd), _signed("effect", effect)
        if "%" in str(effect) or not 1e-9 * spread < abs(change) or not spread:
            raise InputError(
                f"{option('effect')} and {option('sd')} must be amounts above zero, in the "
                "outcome's own units."
            )
        return PowerTarget(change, None, spread, *design)
    rate = inner_share("base_rate", base_rate)
    change = (
        rate * _signed("relative_effect", relative_effect)
        if effect is None
        else _signed("effect", effect)
    )
    if abs(change) < 1e-12 or not 0 <= rate + change <= 1:
        raise InputError(
            f"That effect would take a rate of {100 * rate:g}% to {100 * (rate + change):g}%.",
            fix=f"give a change in points, such as {option('effect', '-2%')}, that keeps it "
            "within 0 and 100%.",
        )
    return PowerTarget(change, rate, None, *design)


def _how_to_call() -> str:
    if in_shell():
        return (
            "name a file with --arm, --control and --outcome; or give --base-rate 10% with "
            "--effect -2% or --relative-effect -20%; or for a numeric outcome --sd with --effect."
        )
    return (
        "pass the data with arm=, control= and outcome=; or base_rate='10%' with effect='-2%' or "
        "relative_effect='-20%'; or for a numeric outcome sd= with effect=."
    )


def _money(name: str, value: object) -> float:
    amount = parse_amount(name, value)
    if amount.share or amount.size > _LARGEST:
        raise InputError(f"{option(name)} cannot be {value}.", fix="give a plain amount.")
    return amount.size


def _signed(name: str, value: object) -> float:
    text = str(value).strip()
    return math.copysign(parse_amount(name, text.lstrip("+-")).size, -1 if text[:1] == "-" else 1)
