"""Choose how a model will be judged, from what its errors cost."""

from fourfold.analysis.advice import classes, quantities
from fourfold.inputs.problem import Problem
from fourfold.results.advice import AdviceResult
from fourfold.results.report import About

_ADVISERS = {
    "binary": classes.two_classes,
    "multiclass": classes.many_classes,
    "regression": quantities.regression,
}


def advice_for(problem: Problem, about: About) -> AdviceResult:
    return _ADVISERS[problem.task](problem, about)
