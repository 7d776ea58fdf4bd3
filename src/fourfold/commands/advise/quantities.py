"""Advice for a model that will predict a number."""

import math
from dataclasses import replace

from fourfold.commands.advise.problem import Problem
from fourfold.commands.advise.result import AdviceResult, Caution, NoSkillScore
from fourfold.commands.advise.sizes import sizes
from fourfold.errors import InputError
from fourfold.render.wording import times
from fourfold.report.result import About
from fourfold.spec.costs import Costs

# With bell-shaped errors: the metric's standard error on one row, as a share of the metric.
_SPREADS = {"mae": math.sqrt(math.pi / 2 - 1), "rmse": math.sqrt(1 / 2)}

_ALWAYS = (
    Caution(
        "r2", "it depends on how varied the rows are, and is not in units that anyone pays in."
    ),
    Caution("mape", "it explodes where the truth is near zero, and rewards predicting low."),
)
_HIDES = Caution("mae", "many small misses hide the rare one that ruins you.")
_EXAGGERATES = Caution("rmse", "one freak row can make a good model look poor.")


def regression(problem: Problem, about: About) -> AdviceResult:
    tolerance, costs = problem.options.tolerance, problem.options.costs
    beside: tuple[str, ...]
    if problem.ruinous:
        headline, beside = "rmse", ("beyond_tolerance", "max_error", "mae")
        why = (
            "Large misses are ruinous and small ones harmless, and RMSE weighs the large ones most."
        )
    else:
        headline, beside = "mae", ("rmse", "bias", *["beyond_tolerance"] * bool(tolerance))
        why = "Where a miss costs in proportion to its size, the average miss is what you pay for."
    test_sizes = sizes(problem, headline, relative_spread=_SPREADS[headline])
    advice = AdviceResult(
        "regression",
        about,
        headline,
        why,
        beside,
        tolerance=str(tolerance) if tolerance else None,
        not_alone=(_HIDES if problem.ruinous else _EXAGGERATES, *_ALWAYS),
        floors={"r2": NoSkillScore(0.0, "always predicting the mean")},
        test_sizes=(*test_sizes, *(sizes(problem, "beyond_tolerance") if tolerance else ())),
    )
    return _priced(advice, costs) if costs and costs.given else advice


def _priced(advice: AdviceResult, costs: Costs) -> AdviceResult:
    """Where the two directions differ in price, the cheapest prediction is a quantile."""
    under, over = float(costs.under), float(costs.over)
    if min(under, over) <= 0:
        raise InputError(
            "Predicting too high and too low must each cost something.",
            fix="give both --over-cost and --under-cost, above zero.",
        )
    advice = replace(advice, cost_ratio=under / over, quantile=under / (under + over))
    if under == over:
        return replace(advice, direction="stay")
    advice = replace(advice, direction="up" if under > over else "down")
    if advice.headline == "rmse":
        return replace(advice, beside=("cost", *advice.beside))
    dearer, cheaper = ("low", "high") if under > over else ("high", "low")
    why = (
        f"Each unit too {dearer} costs {times(max(under / over, over / under))} as much as one too "
        f"{cheaper}, so add the misses up at their prices."
    )
    return replace(advice, headline="cost", why=why, beside=("mae", "bias"))
