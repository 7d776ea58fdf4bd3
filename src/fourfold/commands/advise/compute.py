"""Choose how a model will be judged, from what its errors cost."""

from fourfold.commands.advise.result import AdviceResult
from fourfold.report.result import About
from fourfold.tasks.advice import Problem, adviser_of


def advice_for(problem: Problem, about: About) -> AdviceResult:
    """The advice of the problem's task."""
    return adviser_of(problem.task).advise(problem, about)
