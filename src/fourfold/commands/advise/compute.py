"""Check what is known of a problem, and ask its task for the advice."""

from fourfold.commands.advise.result import AdviceResult
from fourfold.commands.audit.claims import require_flat_prices
from fourfold.errors import InputError, option
from fourfold.report.result import About
from fourfold.spec.options import Options, parse_share
from fourfold.tasks.advice import Problem, adviser_of, task_of_problem

_USUAL_MARGINS = (0.1, 0.05, 0.02)
_FINEST = 1e-9


def check_problem(options: Options, ruinous: bool | None, margin: object) -> Problem:
    """The problem that the options describe.

    A tolerance marks where misses start to matter, so it implies that large ones are ruinous.
    """
    require_flat_prices(options.costs)
    task = task_of_problem(options, ruinous)
    adviser_of(task).check(task, options, ruinous)
    margins = _USUAL_MARGINS if margin is None else (inner_share("margin", margin),)
    if options.prevalence is not None:
        inner_share("prevalence", options.prevalence)
    return Problem(task, options, bool(options.tolerance) if ruinous is None else ruinous, margins)


def inner_share(name: str, value: object) -> float:
    """A share strictly between 0 and 1."""
    share = parse_share(name, value)
    if not _FINEST <= share <= 1 - _FINEST:
        raise InputError(
            f"{option(name)} cannot be {value}.",
            fix="give a share above 0 and below 1, such as 5%.",
        )
    return share


def advice_for(problem: Problem, about: About) -> AdviceResult:
    """The advice of the problem's task."""
    return adviser_of(problem.task).advise(problem, about)
