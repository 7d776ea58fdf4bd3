"""How a recommended rule stands to its capacity and to a least precision or recall."""

import math
from collections.abc import Callable

from fourfold.render.blocks import Block, Callout
from fourfold.results import wording
from fourfold.results.decision import Capacity, Decision, Floor

# A limit less likely than this to hold on new rows is shown as a warning.
_SAFE = 0.9


def limit_callouts(decision: Decision) -> list[Block]:
    """For the first screen."""
    return [
        Callout("Limit", _floor(floor), "plain" if floor.chance >= _SAFE else "warning")
        for floor in decision.floors
        if not math.isnan(floor.chance)
    ]


def limit_notes(decision: Decision, money: Callable[[float], str], unlabelled: bool) -> list[str]:
    said = [_capacity(decision.capacity, money, unlabelled)] if decision.capacity else []
    if any(floor.chance < _SAFE for floor in decision.floors):
        said.append(
            "A limit that is only just met here will often be missed on new rows. For a margin, "
            "ask for more than you need."
        )
    return said


def _floor(floor: Floor) -> str:
    chance = f"{min(max(floor.chance, 0.01), 0.99):.0%}"
    return (
        f"{floor.metric.capitalize()} is {wording.percent(floor.observed)} here. The chance that "
        f"it is {wording.percent(floor.least)} or more on as many new rows is about {chance}."
    )


def _capacity(capacity: Capacity, money: Callable[[float], str], unlabelled: bool) -> str:
    rows, text = wording.count(capacity.rows), f"The capacity of {capacity.given}"
    if capacity.period:
        periods = f"{wording.count(capacity.periods)} {capacity.period}"
        among = " of the labelled rows" * unlabelled
        text += f" (on average: {rows}{among} over {periods}{'s' * (capacity.periods != 1)})"
    elif capacity.given != rows:
        text += f" ({rows} rows)"
    if capacity.binds:
        saves = (
            "" if math.isnan(capacity.more_saving) else f" and save {money(capacity.more_saving)}"
        )
        text += (
            f" holds the rule back: {wording.count(capacity.more_rows)} more reviews would catch "
            f"about {float(f'{capacity.more_caught:.2g}'):,.15g} more{saves}."
        )
    else:
        text += " is enough: more would gain nothing."
    if capacity.period:
        text += f" The busiest {capacity.period} has {wording.count(capacity.busiest)} reviews."
    return text
