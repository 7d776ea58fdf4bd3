"""What is known of a problem before any model exists, checked."""

from dataclasses import dataclass
from typing import Any

from fourfold.commands.audit.claims import require_flat_prices
from fourfold.errors import InputError, option
from fourfold.spec.costs import UNIT_PRICES
from fourfold.spec.options import Options, parse_share
from fourfold.tasks.registry import TaskName

_USUAL_MARGINS = (0.1, 0.05, 0.02)
_FINEST = 1e-9


@dataclass(frozen=True)
class Problem:
    task: TaskName
    options: Options
    ruinous: bool
    """Large misses cost far more than their size."""
    margins: tuple[float, ...]


def check_problem(options: Options, ruinous: bool | None, margin: Any) -> Problem:
    """A tolerance marks where misses start to matter, so it implies that large ones are ruinous."""
    costs = options.costs
    require_flat_prices(costs)
    priced = costs.given if costs else []
    numbers = ruinous is not None or options.tolerance or set(priced) & set(UNIT_PRICES)
    task = options.task or ("regression" if numbers else "binary")
    if task == "graded" or "matrix" in priced:
        raise InputError(
            "There is no advice for graded items or for a matrix of prices.",
            fix="ask about one class against the rest, with its prevalence and two prices.",
        )
    if ruinous is not None and task != "regression":
        raise InputError(f"--ruinous applies to regression, but this task is {task}.")
    options.check_task(task)
    if task == "binary" and options.prevalence is None and not priced:
        raise InputError(
            "Say how common positives are, or what the two kinds of error cost.",
            fix="try --prevalence 0.5% --miss-cost 900 --false-alarm-cost 5, or --task regression.",
        )
    margins = _USUAL_MARGINS if margin is None else (inner_share("margin", margin),)
    if options.prevalence is not None:
        inner_share("prevalence", options.prevalence)
    return Problem(task, options, bool(options.tolerance) if ruinous is None else ruinous, margins)


def inner_share(name: str, value: Any) -> float:
    """A share that is neither none nor all."""
    share = parse_share(name, value)
    if not _FINEST <= share <= 1 - _FINEST:
        raise InputError(
            f"{option(name)} cannot be {value}.",
            fix="give a share above 0 and below 1, such as 5%.",
        )
    return share
