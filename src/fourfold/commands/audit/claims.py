"""Figures that someone quoted, checked, each with the rounding that its digits imply."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import TypeVar

import numpy as np

from fourfold.commands.audit.result import Claim, MeasuredOn
from fourfold.errors import InputError, in_shell, nearest, option
from fourfold.measures.registry import METRICS
from fourfold.spec.costs import Costs
from fourfold.spec.grouping import ungrouped
from fourfold.spec.options import Options, parse_amount, parse_whole
from fourfold.tasks.claims import (
    COUNTS,
    MOST_ROWS,
    OF_THE_SAMPLE,
    claim_rules,
    claimable,
    task_of_claims,
)
from fourfold.tasks.registry import TaskName

# By spelling alone, each of these would be taken for another figure.
_ALSO_CALLED = {
    **dict.fromkeys(["sensitivity", "tpr", "true_positive_rate"], "recall"),
    **dict.fromkeys(["fpr", "false_positive_rate"], "false_alarm_rate"),
    **dict.fromkeys(["tp", "true_positives"], "caught"),
    **dict.fromkeys(["fp", "false_positives"], "false_alarms"),
    **dict.fromkeys(["fn", "false_negatives"], "missed"),
    **dict.fromkeys(["tn", "true_negatives"], "correct_passes"),
    "ppv": "precision",
    "pr_auc": "average_precision",
}

_MEASURED_ON: dict[str, MeasuredOn] = {"train": "train", "training": "train", "test": "test"}
_LARGEST = 1e100

Given = TypeVar("Given")


@dataclass(frozen=True)
class Claims:
    """All that was quoted about one model, checked."""

    figures: Mapping[str, Claim]
    task: TaskName
    options: Options
    measured_on: MeasuredOn | None


def check_claims(given: Mapping[str, object], options: Options, measured_on: object) -> Claims:
    """The claims and their task, from what a user passed. None means not claimed."""
    names = claimable()
    for name in given.keys() - set(names):
        meant = _ALSO_CALLED.get(name) or " or ".join(nearest(name, names) or names)
        raise InputError(f"There is no metric or count {name!r}.", fix=f"use {meant}.")
    figures = {name: _claim(name, given[name]) for name in names if given.get(name) is not None}
    if not figures.keys() - set(OF_THE_SAMPLE):
        example = (
            "--accuracy 97% --rows 1000 --positives 40"
            if in_shell()
            else "accuracy='97%', rows=1000, positives=40"
        )
        raise InputError(
            "There is no claim to audit.", fix=f"give a metric or counts, as in {example}."
        )
    for name in figures.keys() & COUNTS:
        if "rows" in figures and figures[name].value > figures["rows"].value:
            raise InputError(
                f"{option(name)} is {figures[name].text}, "
                f"more than the {figures['rows'].text} rows.",
                fix="correct one of them.",
            )
    task = task_of_claims(figures, options.task)
    require_flat_prices(options.costs)
    options.check_task(task)
    if options.costs and options.costs.given and not claim_rules(task).can_be_priced:
        raise InputError(
            "Only a claim about two classes can be priced.", fix="leave out the prices."
        )
    return Claims(figures, task, options, _measured_on(measured_on))


def require_flat_prices(costs: Costs | None) -> None:
    """Refuse a price that differs by row."""
    for name in costs.per_row if costs else ():
        price = option(f"{name}_cost") if in_shell() else f"Costs({name}=...)"
        raise InputError(
            f"{price} must be one number, since there are no rows to price.",
            fix="give the average price.",
        )


def spell_out_odds(value: Given) -> Given | float:
    """`1 in 250` and `1/250` as a number; anything else as it came."""
    odds = _odds(value)
    return odds[0] / odds[1] if odds else value


def _odds(value: object) -> tuple[int, int] | None:
    match = re.fullmatch(r"\s*(\d{1,15})\s*(?:in|/)\s*([1-9][\d,]{0,20})\s*", str(value))
    return (int(match[1]), int(match[2].replace(",", ""))) if match else None


def _claim(name: str, value: object) -> Claim:
    """One figure, within its range, with the values that round to it."""
    if name in COUNTS:
        return _count(name, value)
    least, most = METRICS[name].range if name in METRICS else (0.0, 1.0)
    if odds := _odds(value):
        number = odds[0] / odds[1]
        low, high = odds[0] / (odds[1] + 0.5), odds[0] / (odds[1] - 0.5)
    else:
        number, half = _rounded(name, value, is_share=most <= 2)
        low, high = number - half, number + half
    if not least <= number <= most:
        side, limit = ("above", most) if number > most else ("below", least)
        raise InputError(
            f"{option(name)} cannot be {side} {limit:g}, but is {value}.",
            fix="write a percentage with its sign, such as 97%." if number > most else None,
        )
    # The figure was itself computed in floating point before it was rounded.
    slack = (2e-7 if isinstance(value, np.float32) else 1e-12) * max(abs(number), most == 1)
    return Claim(str(value).strip(), number, max(low - slack, least), min(high + slack, most))


def _rounded(name: str, value: object, is_share: bool) -> tuple[float, float]:
    """The number, and half a unit in the last place that was written."""
    text = str(value).strip()
    digits = ungrouped(text.removesuffix("%").strip())
    try:
        written = Decimal(digits)
    except InvalidOperation:
        written = Decimal("NaN")
    if not written.is_finite() or abs(float(written)) > _LARGEST:
        raise InputError(f"{option(name)} needs a number, but got {value!r}.")
    shift = -2 * text.endswith("%")
    place = min(int(written.as_tuple().exponent) + shift, 100)
    if is_share:  # nobody rounds a share to a whole number: 1 is 1.0
        place = min(place, -1)
    return float(written.scaleb(shift)), 0.5 * 10.0**place


def _count(name: str, value: object) -> Claim:
    amount = parse_amount(name, value)
    if amount.share:
        raise InputError(
            f"{option(name)} is a number of rows, not {value}.",
            fix=f"give the share of positives as {option('prevalence')}.",
        )
    count = parse_whole(name, f"{amount.size:.17g}", least=int(name == "rows"))
    if count > MOST_ROWS:
        raise InputError(f"{option(name)} can be at most {MOST_ROWS:,}, but is {value}.")
    return Claim(f"{count:,}", count, count, count)


def _measured_on(value: object) -> MeasuredOn | None:
    if value is not None and str(value).lower() not in _MEASURED_ON:
        raise InputError(f"{option('measured_on')} cannot be {value!r}.", fix="use train or test.")
    return _MEASURED_ON.get(str(value).lower())
