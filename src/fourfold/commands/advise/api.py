"""Advise on how to judge a model."""

from dataclasses import dataclass
from typing import TypedDict, Unpack

from fourfold.commands.advise.command import COMMAND
from fourfold.commands.advise.compute import advice_for, check_problem
from fourfold.commands.advise.result import AdviceResult
from fourfold.commands.audit.claims import spell_out_odds
from fourfold.report.output import Output, about_run
from fourfold.spec.aliases import Number
from fourfold.spec.costs import Costs
from fourfold.spec.entry import entry_point
from fourfold.spec.options import options_of
from fourfold.tasks.registry import TaskName


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Output, AdviceResult):
    """How to judge a model that does not exist yet, which `advise` returns. Print it to read it.

    Its attributes are the keys of its JSON, such as `headline`, `break_even` and `test_sizes`.

    Examples
    --------
    >>> import fourfold as ff
    >>> ff.advise(costs=ff.Costs(miss=9, false_alarm=1)).break_even
    0.1
    """

    _record = AdviceResult


class AdviseKeywords(TypedDict, total=False):
    """The keywords of `advise`."""

    prevalence: "Number | None"
    costs: "Costs | None"
    task: "TaskName | None"
    ruinous: "bool | None"
    tolerance: "Number | None"
    margin: "Number | None"
    level: "Number | None"
    title: "str | None"


@entry_point(
    COMMAND.parameters, usage='ff.advise(prevalence="2%", costs=ff.Costs(miss=90, flag=5))'
)
def advise(**given: Unpack[AdviseKeywords]) -> Advice:
    """A memo on which metric to lead with and where to put the threshold, before any model exists.

    For two classes give the `prevalence`, the `costs`, or both. For regression say whether large
    misses are `ruinous`, or give the `tolerance` beyond which they are.

    Parameters
    ----------
    costs
        The price of each outcome, each as one number.

    Returns
    -------
    Advice
        The metric, the way to move the threshold, and how large a test set must be.

    Examples
    --------
    >>> import fourfold as ff
    >>> ff.advise(prevalence="1 in 200").headline
    'average_precision'
    """
    options = options_of({**given, "prevalence": spell_out_odds(given.get("prevalence"))})
    problem = check_problem(options, given.get("ruinous"), given.get("margin"))
    return Advice.of(advice_for(problem, about_run(options, given.get("title"))))
