"""Advice for a model that will sort rows into many classes."""

from typing import ClassVar

from fourfold.commands.advise.result import AdviceResult, Caution, NoSkillScore
from fourfold.report.result import About
from fourfold.tasks.advice import Adviser, Problem, sample_sizes


class MulticlassAdviser(Adviser):
    subject = "many classes"
    meanings: ClassVar = {"macro_f1": "how well each class is found, averaged"}

    def advise(self, problem: Problem, about: About) -> AdviceResult:
        return AdviceResult(
            "multiclass",
            about,
            "macro_f1",
            "It gives every class an equal say, so a small class cannot fail unseen.",
            ("macro_recall", "accuracy"),
            not_alone=(
                Caution("accuracy", "the largest classes decide it."),
                Caution("weighted_f1", "it too hides a small class that is never found."),
            ),
            floors={
                "macro_roc_auc": NoSkillScore(0.5, "random scores"),
                "kappa": NoSkillScore(0.0, "guessing"),
            },
            test_sizes=sample_sizes(problem, "recall", "rows of each class", None),
        )


ADVISER = MulticlassAdviser()
