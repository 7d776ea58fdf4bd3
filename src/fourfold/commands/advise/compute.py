"""Choose how a model will be judged, from what its errors cost."""

from fourfold.commands.advise import classes, quantities
from fourfold.commands.advise.problem import Problem
from fourfold.commands.advise.result import AdviceResult
from fourfold.report.result import About

_ADVISERS = {
    "binary": classes.two_classes,
    "multiclass": classes.many_classes,
    "regression": quantities.regression,
}


def advice_for(problem: Problem, about: About) -> AdviceResult:
    return _ADVISERS[problem.task](problem, about)
