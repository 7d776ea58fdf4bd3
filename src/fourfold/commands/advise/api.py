"""Advise on how to judge a model."""

from fourfold.commands.advise.compute import advice_for
from fourfold.commands.advise.problem import check_problem
from fourfold.commands.advise.result import AdviceResult
from fourfold.commands.audit.claims import spell_out_odds
from fourfold.report.output import Output, about_run
from fourfold.spec.costs import Costs
from fourfold.spec.options import check_options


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
