"""The options of an evaluation, checked."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from fourfold.errors import InputError, option
from fourfold.spec.costs import OUTCOME_PRICES, UNIT_PRICES, Costs
from fourfold.spec.times import Time, parse_duration, parse_moment
from fourfold.tasks.registry import TaskName

Period = Literal["hour", "day", "week", "month"]


@dataclass(frozen=True)
class Amount:
    """A plain amount, a share (written with %), or an amount for each period."""

    size: float
    share: bool = False
    per: str | None = None

    def __str__(self) -> str:
        if self.share:
            return f"{100 * self.size:g}%"
        return f"{self.size:,.10g}" + (f"/{self.per}" if self.per else "")


@dataclass(frozen=True)
class Options:
    task: TaskName | None = None
    positive: Any = None
    classes: tuple[Any, ...] | None = None
    threshold: float | None = None
    sweep: tuple[float, ...] = ()
    top: tuple[int, ...] = ()
    costs: Costs | None = None
    capacity: Amount | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    prevalence: float | None = None
    tolerance: Amount | None = None
    matures: Time | None = None
    as_of: Time | None = None
    missing: Literal["error", "drop"] = "error"
    level: float = 0.95
    seed: int = 0

    @property
    def ask_for_rule(self) -> bool:
        """Whether there is a price or a limit to decide by."""
        priced = self.costs and self.costs.given
        return bool(priced or self.capacity or self.min_precision or self.min_recall)

    def check_task(self, task: TaskName, unscored: Sequence[str] = ()) -> None:
        """Refuse options that the task would otherwise silently ignore."""
        ranked = ["threshold", "sweep", "top", "capacity", "min_precision", "min_recall"]
        owners: dict[str, str] = dict.fromkeys([*ranked, "prevalence", "positive"], "binary")
        owners["tolerance"] = "regression"
        given = [name for name in owners if getattr(self, name) is not None]
        given = [name for name in given if name not in ("sweep", "top") or getattr(self, name)]
        owners |= dict.fromkeys(OUTCOME_PRICES, "binary") | dict.fromkeys(UNIT_PRICES, "regression")
        owners["matrix"] = "multiclass"
        for name in [*given, *(self.costs.given if self.costs else [])]:
            what = option(name) if name in given else f"The price {name!r}"
            if owners[name] != task and (name, task) != ("positive", "graded"):
                raise InputError(
                    f"{what} applies to {owners[name]} tasks, but this one is {task}.",
                    fix="leave it out, or say which task this is with --task.",
                )
            if name in ranked and unscored:
                raise InputError(
                    f"{what} needs scores, but {unscored[0]!r} has only predicted labels.",
                    fix="name the column of scores with --score.",
                )


def check_options(**given: Any) -> Options:
    """Options from what a user passed; None means not given."""
    if unknown := [name for name in given if name not in _CHECKS]:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    given = {name: value for name, value in given.items() if value is not None}
    return Options(**{name: _CHECKS[name](name, value) for name, value in given.items()})


def parse_amount(name: str, value: Any) -> Amount:
    """`500`, `2%` or `500/day`."""
    found = re.fullmatch(r"(.*?)\s*(%)?(?:/\s*(\w+))?", str(value).strip(), re.DOTALL)
    size, percent, per = found.groups() if found else (value, None, None)
    # Commas are dropped only where they group digits: "0,5" must not become 5.
    size = size.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}", size) else size
    number = parse_number(name, size, shown=value)
    if not 0 <= number < math.inf:
        raise InputError(f"{option(name)} cannot be {value}.", fix="give a number of zero or more.")
    if per and (name != "capacity" or percent or per.lower() not in get_args(Period)):
        raise InputError(
            f"{option(name)} cannot be {value!r}.",
            fix="only a capacity has a period, as in 500/day; use hour, day, week or month.",
        )
    return Amount(number / 100 if percent else number, bool(percent), per and per.lower())


def parse_share(name: str, value: Any) -> float:
    """`0.005` or `0.5%`."""
    share = parse_amount(name, value).size
    ends_allowed = name not in ("level", "prevalence")
    if not (0 < share < 1 or (ends_allowed and share in (0, 1))):
        raise InputError(
            f"{option(name)} must lie between 0 and 1, but is {value}.",
            fix="write a share, such as 0.95, or a percentage with its sign, such as 95%.",
        )
    return share


def parse_number(name: str, value: Any, shown: Any = None) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if math.isnan(number):
        raise InputError(f"{option(name)} needs a number, but got {shown or value!r}.")
    return number


def parse_whole(name: str, value: Any, least: int = 1) -> int:
    number = parse_number(name, value)
    if not (number.is_integer() and least <= number < 2**63):
        raise InputError(
            f"{option(name)} needs a whole number of {least} or more, but got {value}."
        )
    return int(number)


def _several(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return (
        list(value)
        if isinstance(value, Iterable) and getattr(value, "shape", None) != ()
        else [value]
    )


def _one_of(*choices: str) -> Any:
    def check(name: str, value: Any) -> str:
        if str(value).lower() not in choices:
            raise InputError(
                f"{option(name)} cannot be {value!r}.", fix=f"use {' or '.join(choices)}."
            )
        return str(value).lower()

    return check


def _costs(name: str, value: Any) -> Costs:
    if not isinstance(value, Costs):
        raise InputError(
            f"{name} must be a fourfold.Costs, but got a {type(value).__name__}.",
            fix="write costs=Costs(miss=500, flag=50), or Costs(matrix=...) for many classes.",
        )
    return value


def _capacity(name: str, value: Any) -> Amount:
    amount = parse_amount(name, value)
    if amount.size > 1 if amount.share else not amount.size.is_integer():
        raise InputError(
            f"--capacity cannot be {value}.",
            fix="give a number of rows, such as 500, or a percentage with its sign, such as 2%.",
        )
    return amount


_CHECKS: dict[str, Any] = {
    "task": _one_of(*get_args(TaskName)),
    "positive": lambda name, value: value,
    "classes": lambda name, value: tuple(_several(value)),
    "threshold": parse_number,
    "sweep": lambda name, value: tuple(parse_number(name, item) for item in _several(value)),
    "top": lambda name, value: tuple(parse_whole(name, item) for item in _several(value)),
    "costs": _costs,
    "capacity": _capacity,
    "min_precision": parse_share,
    "min_recall": parse_share,
    "prevalence": parse_share,
    "tolerance": parse_amount,
    "matures": parse_duration,
    "as_of": parse_moment,
    "missing": _one_of("error", "drop"),
    "level": parse_share,
    "seed": lambda name, value: parse_whole(name, value, least=0),
}
