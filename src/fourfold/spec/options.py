"""The options of an evaluation and their parsers. Each field of `Options` declares one option."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, get_args

from fourfold.errors import CallError, InputError, in_shell, option
from fourfold.spec.costs import COSTS, Costs
from fourfold.spec.grouping import ungrouped
from fourfold.spec.parameter import EVALUATING, MEASURING, REPORTING, Parameter, declared_in
from fourfold.spec.times import Time, parse_duration, parse_moment
from fourfold.tasks.registry import TaskName

Period = Literal["hour", "day", "week", "month"]
Missing = Literal["error", "drop"]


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


def parse_amount(name: str, value: Any) -> Amount:
    """`500`, `2%` or `500/day`."""
    parts = re.fullmatch(r"(.*?)\s*(%)?(?:/\s*(\w+))?", str(value).strip(), re.DOTALL)
    size, percent, per = parts.groups() if parts else (value, None, None)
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
            fix="write a share, such as 0.95, or a percentage with its sign, "
            f"such as {option(name, '95%')}.",
        )
    return share


def parse_number(name: str, value: Any, shown: Any = None) -> float:
    """`1500.5` or `1,500.50`. `shown` is what was typed, if `value` is only a part of it."""
    try:
        number = float(ungrouped(value) if isinstance(value, str) else value)
    except (TypeError, ValueError):
        number = math.nan
    if math.isnan(number):
        raise InputError(f"{option(name)} needs a number, but got {shown or value!r}.")
    return number


def parse_whole(name: str, value: Any, least: int = 1) -> int:
    """A whole number that fits 64 bits."""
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


def _row_counts(name: str, value: Any) -> tuple[int, ...]:
    """Commas part the numbers here, so one that looks grouped is refused."""
    typed = [value] if isinstance(value, str) else _several(value)
    for text in (one.strip() for one in typed if isinstance(one, str)):
        if re.fullmatch(r"\d,\d{3}|.*,0\d.*", text):
            raise InputError(
                f"{option(name)} cannot be {text!r}, which could be one number or several.",
                fix="write each number without a comma, such as 1500.",
            )
    return tuple(parse_whole(name, item) for one in typed for item in _several(one))


def _each(parse: Callable[[str, Any], Any]) -> Callable[[str, Any], tuple[Any, ...]]:
    return lambda name, value: tuple(parse(name, item) for item in _several(value))


def _one_of(*choices: str) -> Callable[[str, Any], str]:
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
            f"{option(name)} cannot be {value}.",
            fix="give a number of rows, such as 500, or a percentage with its sign, such as 2%.",
        )
    return amount


@dataclass(frozen=True)
class Options:
    """The options of one call, parsed. Build it with `check_options`."""

    task: Annotated[
        TaskName | None,
        Parameter(
            "TASK",
            "binary, multiclass or regression. Inferred if left out.",
            (*MEASURING, "summarize", "audit", "advise"),
            parse=_one_of(*get_args(TaskName)),
        ),
    ] = None
    positive: Annotated[
        Any,
        Parameter(
            "LABEL",
            "The class that a high score stands for.",
            (*MEASURING, "summarize", "impact"),
            tasks=("binary", "graded"),
        ),
    ] = None
    classes: Annotated[
        tuple[Any, ...] | None,
        Parameter(
            "A,B,C",
            "The class of each `score` column, in order.",
            (*MEASURING, "summarize"),
            parse=_each(lambda name, label: label),
        ),
    ] = None
    threshold: Annotated[
        float | None,
        Parameter(
            "NUMBER",
            "Flag scores of this and up. 0.5 for probabilities.",
            (*REPORTING, "summarize", "audit"),
            parse=parse_number,
            tasks=("binary",),
            needs_scores=True,
        ),
    ] = None
    sweep: Annotated[
        tuple[float, ...],
        Parameter(
            "0.1,0.3",
            "The thresholds to list.",
            (*REPORTING, "summarize"),
            parse=_each(parse_number),
            tasks=("binary",),
            needs_scores=True,
        ),
    ] = ()
    top: Annotated[
        tuple[int, ...],
        Parameter(
            "ROWS",
            "Show what reviewing this many rows catches.",
            REPORTING,
            parse=_row_counts,
            tasks=("binary",),
            needs_scores=True,
            repeats=True,
        ),
    ] = ()
    costs: Annotated[
        Costs | None,
        Parameter(
            "COSTS",
            "The price of each outcome, as a `Costs`.",
            (*REPORTING, "audit", "advise"),
            parse=_costs,
            only_in="python",
        ),
    ] = None
    capacity: Annotated[
        Amount | None,
        Parameter(
            "LIMIT",
            "The most rows to flag: 500, 2%, or 500/day with `time`.",
            REPORTING,
            parse=_capacity,
            tasks=("binary",),
            needs_scores=True,
        ),
    ] = None
    min_precision: Annotated[
        float | None,
        Parameter(
            "SHARE",
            "The least precision that the rule may have.",
            REPORTING,
            parse=parse_share,
            tasks=("binary",),
            needs_scores=True,
        ),
    ] = None
    min_recall: Annotated[
        float | None,
        Parameter(
            "SHARE",
            "The least recall that the rule may have.",
            REPORTING,
            parse=parse_share,
            tasks=("binary",),
            needs_scores=True,
        ),
    ] = None
    prevalence: Annotated[
        float | None,
        Parameter(
            "SHARE",
            "Restate for production's share of positives, such as 0.5%.",
            (*REPORTING, "advise"),
            parse=parse_share,
            tasks=("binary",),
        ),
    ] = None
    tolerance: Annotated[
        Amount | None,
        Parameter(
            "SIZE",
            "Regression: count misses beyond this, such as 5 or 20%.",
            (*MEASURING, "summarize", "advise"),
            parse=parse_amount,
            tasks=("regression",),
        ),
    ] = None
    matures: Annotated[
        Time | None,
        Parameter(
            "60d",
            "With `time`: how long a positive may take to be reported.",
            EVALUATING,
            parse=parse_duration,
        ),
    ] = None
    as_of: Annotated[
        Time | None,
        Parameter(
            "DATE",
            "With `matures`: the day of the extract. The last row's if left out.",
            EVALUATING,
            parse=parse_moment,
        ),
    ] = None
    missing: Annotated[
        Missing,
        Parameter(
            "drop",
            "'drop' leaves out rows that lack a score, and counts them.",
            (*MEASURING, "summarize", "impact"),
            parse=_one_of(*get_args(Missing)),
        ),
    ] = "error"
    level: Annotated[
        float,
        Parameter(
            "SHARE",
            "The confidence level of the intervals. 0.95 if left out.",
            (*REPORTING, "audit", "advise", "impact"),
            parse=parse_share,
        ),
    ] = 0.95
    seed: Annotated[
        int,
        Parameter(
            "NUMBER",
            "For resampling. 0 if left out.",
            (*REPORTING, "impact"),
            parse=partial(parse_whole, least=0),
        ),
    ] = 0

    @property
    def ask_for_rule(self) -> bool:
        """Whether there is a price or a limit to decide by."""
        priced = self.costs and self.costs.given
        return bool(priced or self.capacity or self.min_precision or self.min_recall)

    def check_task(self, task: TaskName, unscored: Sequence[str] = ()) -> None:
        """Refuse options that the task would otherwise silently ignore.

        `unscored` names the models that have only predicted labels.
        """
        given = {option(name): one for name, one in OPTIONS.items() if self._has(name)}
        prices = self.costs.given if self.costs else []
        given |= {_price_named(name): COSTS[name] for name in prices}
        for what, declared in given.items():
            if declared.tasks and task not in declared.tasks:
                raise InputError(
                    f"{what} applies to {declared.tasks[0]} tasks, but this one is {task}.",
                    fix=f"leave it out, or say which task this is with {option('task')}.",
                )
            if declared.needs_scores and unscored:
                raise InputError(
                    f"{what} needs scores, but {unscored[0]!r} has only predicted labels.",
                    fix=f"name the column of scores with {option('score')}.",
                )

    def _has(self, name: str) -> bool:
        value = getattr(self, name)
        return bool(value) if isinstance(value, tuple) else value is not None


def _price_named(field: str) -> str:
    return option(COSTS[field].name or field) if in_shell() else f"The price {field!r}"


OPTIONS = declared_in(Options)


def check_options(**given: Any) -> Options:
    """Options from what a user passed; None means not given."""
    if unknown := [name for name in given if name not in OPTIONS]:
        raise CallError(f"Got an unexpected keyword argument {unknown[0]!r}.")
    return options_of(given)


def options_of(given: Mapping[str, Any]) -> Options:
    """The options, from among an entry point's arguments."""
    parsed = {
        name: parse(name, value) if (parse := OPTIONS[name].parse) else value
        for name, value in given.items()
        if name in OPTIONS and value is not None
    }
    return Options(**parsed)
