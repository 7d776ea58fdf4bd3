"""Figures that someone quoted, checked, each with the rounding that its digits imply."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from fourfold.commands.audit.result import Claim, MeasuredOn
from fourfold.errors import InputError, nearest, option
from fourfold.spec.costs import Costs
from fourfold.spec.options import Options, parse_amount, parse_whole
from fourfold.tasks.registry import TaskName

MOST_ROWS = 10**13

CELLS = ("caught", "false_alarms", "missed", "correct_passes")
COUNTS = ("rows", "positives", "negatives", "flagged", *CELLS)

_SHARE, _SIGNED = (0.0, 1.0), (-1.0, 1.0)
_SIZE, _ANY = (0.0, math.inf), (-math.inf, math.inf)

# What can be claimed, the values it can take, and the task it belongs to if only one.
_KINDS: tuple[tuple[str, tuple[float, float], TaskName | None], ...] = (
    ("rows", _SIZE, None),
    (" ".join(COUNTS[1:]), _SIZE, "binary"),
    ("prevalence precision recall specificity npv f1 flag_rate false_alarm_rate", _SHARE, "binary"),
    ("roc_auc average_precision", _SHARE, "binary"),
    ("accuracy balanced_accuracy ece", _SHARE, None),
    ("mcc kappa", _SIGNED, None),
    ("brier", (0.0, 2.0), None),
    ("log_loss", _SIZE, None),
    ("calibration_slope calibration_intercept cost", _ANY, None),
    ("macro_precision macro_recall macro_f1 weighted_f1 macro_roc_auc", _SHARE, "multiclass"),
    ("mae mse rmse mape wape median_absolute_error max_error", _SIZE, "regression"),
    ("r2", (-math.inf, 1.0), "regression"),
    ("bias", _ANY, "regression"),
    ("beyond_tolerance", _SHARE, "regression"),
    ("mean_grade", _ANY, "graded"),
)
_LIMITS = {name: limits for names, limits, _ in _KINDS for name in names.split()}
_TASKS = {name: task for names, _, task in _KINDS for name in names.split()}
CLAIMABLE = tuple(_LIMITS)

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


@dataclass(frozen=True)
class Claims:
    figures: Mapping[str, Claim]
    task: TaskName
    options: Options
    measured_on: MeasuredOn | None


def check_claims(given: Mapping[str, Any], options: Options, measured_on: Any) -> Claims:
    """None means not claimed."""
    for name in given.keys() - _LIMITS.keys():
        meant = _ALSO_CALLED.get(name) or " or ".join(nearest(name, CLAIMABLE) or CLAIMABLE)
        raise InputError(f"There is no metric or count {name!r}.", fix=f"use {meant}.")
    figures = {name: _claim(name, given[name]) for name in CLAIMABLE if given.get(name) is not None}
    if not figures.keys() - {"rows", "positives", "negatives", "prevalence"}:
        raise InputError(
            "There is no claim to audit.",
            fix="give a metric or counts, as in --accuracy 97% --rows 1000 --positives 40.",
        )
    for name in figures.keys() & COUNTS:
        if "rows" in figures and figures[name].value > figures["rows"].value:
            raise InputError(
                f"{option(name)} is {figures[name].text}, "
                f"more than the {figures['rows'].text} rows.",
                fix="correct one of them.",
            )
    task = _task(figures, options)
    require_flat_prices(options.costs)
    options.check_task(task)
    if task != "binary" and options.costs and options.costs.given:
        raise InputError(
            "Only a claim about two classes can be priced.", fix="leave out the prices."
        )
    return Claims(figures, task, options, _measured_on(measured_on))


def require_flat_prices(costs: Costs | None) -> None:
    for name in costs.per_row if costs else ():
        raise InputError(
            f"{option(f'{name}_cost')} must be one number, since there are no rows to price.",
            fix="give the average price.",
        )


def spell_out_odds(value: Any) -> Any:
    """`1 in 250` and `1/250` as a number; anything else as it came."""
    odds = _odds(value)
    return odds[0] / odds[1] if odds else value


def _odds(value: Any) -> tuple[int, int] | None:
    found = re.fullmatch(r"\s*(\d{1,15})\s*(?:in|/)\s*([1-9][\d,]{0,20})\s*", str(value))
    return (int(found[1]), int(found[2].replace(",", ""))) if found else None


def _claim(name: str, value: Any) -> Claim:
    if name in COUNTS:
        return _count(name, value)
    least, most = _LIMITS[name]
    if odds := _odds(value):
        number = odds[0] / odds[1]
        low, high = odds[0] / (odds[1] + 0.5), odds[0] / (odds[1] - 0.5)
    else:
        number, half = _rounded(name, value)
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


def _rounded(name: str, value: Any) -> tuple[float, float]:
    """The number, and half a unit in the last place that was written."""
    text = str(value).strip()
    digits = text.removesuffix("%").strip()
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?", digits):
        digits = digits.replace(",", "")
    try:
        written = Decimal(digits)
    except InvalidOperation:
        written = Decimal("NaN")
    if not written.is_finite() or abs(float(written)) > _LARGEST:
        raise InputError(f"{option(name)} needs a number, but got {value!r}.")
    shift = -2 * text.endswith("%")
    place = min(int(written.as_tuple().exponent) + shift, 100)
    if _LIMITS[name][1] <= 2:  # nobody rounds a share to a whole number: 1 is 1.0
        place = min(place, -1)
    return float(written.scaleb(shift)), 0.5 * 10.0**place


def _count(name: str, value: Any) -> Claim:
    amount = parse_amount(name, value)
    if amount.share:
        raise InputError(
            f"{option(name)} is a number of rows, not {value}.",
            fix="give the share of positives as --prevalence.",
        )
    count = parse_whole(name, f"{amount.size:.17g}", least=int(name == "rows"))
    if count > MOST_ROWS:
        raise InputError(f"{option(name)} can be at most {MOST_ROWS:,}, but is {value}.")
    return Claim(f"{count:,}", count, count, count)


def _task(figures: Mapping[str, Claim], options: Options) -> TaskName:
    """Two classes have macro averages too, so those mean many classes only by themselves."""
    owners = {name: _TASKS[name] or "binary" for name in figures if name not in ("rows", "cost")}
    kinds = {task.replace("multiclass", "binary"): name for name, task in owners.items()}
    if len(kinds) > 1:
        first, second, *_ = map(option, kinds.values())
        raise InputError(
            f"{first} and {second} belong to different kinds of model.", fix="audit each by itself."
        )
    named = [task for name in figures if (task := _TASKS[name])]
    task = "binary" if "binary" in named or not named else named[0]
    if options.task in (None, task):
        return task
    if options.task == "multiclass" and not named:
        return "multiclass"
    if (options.task, task) == ("binary", "multiclass"):
        return "binary"
    raise InputError(
        f"These are figures of a {task} task, not a {options.task} one.", fix="leave out --task."
    )


def _measured_on(value: Any) -> MeasuredOn | None:
    if value is not None and str(value).lower() not in _MEASURED_ON:
        raise InputError(f"--measured-on cannot be {value!r}.", fix="use train or test.")
    return _MEASURED_ON.get(str(value).lower())
