"""Advise on how to judge a model."""

from fourfold.analysis.advice import advice_for
from fourfold.api.about import about_run
from fourfold.api.output import Output
from fourfold.inputs.claims import spell_out_odds
from fourfold.inputs.costs import Costs
from fourfold.inputs.options import check_options
from fourfold.inputs.problem import check_problem
from fourfold.results.advice import AdviceResult


def advise(
    *,
    prevalence: float | str | None = None,
    costs: Costs | None = None,
    task: str | None = None,
    ruinous: bool | None = None,
    tolerance: float | str | None = None,
    margin: float | str | None = None,
    level: float | str | None = None,
    title: str | None = None,
) -> Output[AdviceResult]:
    """A memo on which metric to lead with and where to put the threshold, before any model exists.

    For two classes give the `prevalence`, the `costs`, or both. For regression say whether large
    misses are `ruinous`, or give the `tolerance` beyond which they are. `margin` is how closely
    the test set must measure, such as `"3%"`.
    """
    options = check_options(
        prevalence=spell_out_odds(prevalence),
        costs=costs,
        task=task,
        tolerance=tolerance,
        level=level,
    )
    problem = check_problem(options, ruinous, margin)
    return Output(advice_for(problem, about_run(options, title)))
