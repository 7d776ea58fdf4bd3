"""Graded items get no advice: their one metric is the mean grade."""

from typing import ClassVar

from fourfold.commands.advise.result import AdviceResult
from fourfold.report.result import About
from fourfold.spec.options import Options
from fourfold.tasks.advice import Adviser, Problem, no_advice
from fourfold.tasks.registry import TaskName


class GradedAdviser(Adviser):
    subject = "graded items"
    meanings: ClassVar = {}

    def check(self, task: TaskName, options: Options, ruinous: bool | None) -> None:
        raise no_advice()

    def advise(self, problem: Problem, about: About) -> AdviceResult:
        raise no_advice()


ADVISER = GradedAdviser()
