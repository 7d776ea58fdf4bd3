"""Advice for a model that will predict a number."""

import math
from dataclasses import replace
from typing import ClassVar

from fourfold.commands.advise.result import AdviceResult, Caution, NoSkillScore
from fourfold.errors import InputError, in_shell
from fourfold.render.blocks import Block, Callout
from fourfold.render.wording import percent, times
from fourfold.report.result import About
from fourfold.spec.costs import Costs
from fourfold.tasks.advice import Adviser, Problem, sample_sizes

# With bell-shaped errors: the metric's standard error on one row, as a share of the metric.
_RELATIVE_SD = {"mae": math.sqrt(math.pi / 2 - 1), "rmse": math.sqrt(1 / 2)}

_ALWAYS = (
    Caution(
        "r2", "it depends on how varied the rows are, and is not in units that anyone pays in."
    ),
    Caution("mape", "it explodes where the truth is near zero, and rewards predicting low."),
)
_HIDES = Caution("mae", "many small misses hide the rare one that ruins you.")
_EXAGGERATES = Caution("rmse", "one freak row can make a good model look poor.")


class RegressionAdviser(Adviser):
    subject = "predicting a number"
    meanings: ClassVar = {
        "mae": "the average size of a miss",
        "rmse": "an average miss in which the large ones count most",
        "cost": "the expected bill for its errors",
    }
    takes_ruinous = True
    size_assumption = "Assumes bell-shaped errors; rare large misses need more."

    def advise(self, problem: Problem, about: About) -> AdviceResult:
        tolerance, costs = problem.options.tolerance, problem.options.costs
        beside: tuple[str, ...]
        if problem.ruinous:
            headline, beside = "rmse", ("beyond_tolerance", "max_error", "mae")
            why = (
                "Large misses are ruinous and small ones harmless, and RMSE weighs the large ones "
                "most."
            )
        else:
            headline, beside = "mae", ("rmse", "bias", *["beyond_tolerance"] * bool(tolerance))
            why = (
                "Where a miss costs in proportion to its size, the average miss is what you pay "
                "for."
            )
        test_sizes = sample_sizes(problem, headline, relative_sd=_RELATIVE_SD[headline])
        advice = AdviceResult(
            "regression",
            about,
            headline,
            why,
            beside,
            tolerance=str(tolerance) if tolerance else None,
            not_alone=(_HIDES if problem.ruinous else _EXAGGERATES, *_ALWAYS),
            floors={"r2": NoSkillScore(0.0, "always predicting the mean")},
            test_sizes=(
                *test_sizes,
                *(sample_sizes(problem, "beyond_tolerance") if tolerance else ()),
            ),
        )
        return _priced(advice, costs) if costs and costs.given else advice

    def spoken(self, advice: AdviceResult, metric: str) -> str:
        if metric == "beyond_tolerance":
            return f"the share of misses beyond {advice.tolerance or 'what you can bear'}"
        return "the largest miss" if metric == "max_error" else super().spoken(advice, metric)

    def action(self, advice: AdviceResult) -> list[Block]:
        if advice.quantile is None or advice.direction == "stay":
            return []
        side = "high" if advice.direction == "up" else "low"
        said = (
            f"Predict on the {side} side, so that the truth falls below the prediction "
            f"{percent(advice.quantile)} of the time."
        )
        return [Callout("Do", said, "good")]


ADVISER = RegressionAdviser()


def _priced(advice: AdviceResult, costs: Costs) -> AdviceResult:
    """The advice at these prices. Where they differ, the cheapest prediction is a quantile."""
    under, over = float(costs.under), float(costs.over)
    if min(under, over) <= 0:
        raise InputError(
            "Predicting too high and too low must each cost something.",
            fix="give both --over-cost and --under-cost, above zero."
            if in_shell()
            else "pass Costs(over=..., under=...), both above zero.",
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
