"""Advice for a model that will flag rows: its metric and threshold follow from the prices."""

import math
from typing import ClassVar

from fourfold.commands.advise.result import (
    AdviceResult,
    Caution,
    Direction,
    NoSkillScore,
    SampleSize,
)
from fourfold.errors import InputError, in_shell
from fourfold.measures.catalog.ranking import average_precision, roc_auc
from fourfold.measures.pricing import Prices, break_even, flat_prices, worth_of_flag
from fourfold.render.blocks import Block, Callout, Paragraph
from fourfold.render.wording import percent, share, times
from fourfold.report.result import About
from fourfold.spec.options import Options
from fourfold.tasks.advice import Adviser, Problem, sample_sizes
from fourfold.tasks.binary.audit.estimates import baseline_costs
from fourfold.tasks.binary.metrics import RARE
from fourfold.tasks.registry import TaskName

# From this many false alarms to a miss, the misses are nearly all that matters.
_RECALL_FROM = 20
# False alarms rule sooner: the people wrongly flagged are the many, and they notice.
_PRECISION_UP_TO = 1 / 2

_BESIDE = {
    "recall": ("average_precision", "precision"),
    "precision": ("recall",),
    "cost": ("recall", "precision"),
    "average_precision": ("recall", "precision"),
    "balanced_accuracy": ("specificity", "npv"),
    "accuracy": ("roc_auc",),
}
_HOW_TO_GAME = {
    "recall": "flagging everyone scores a perfect 100%, so ask how many false alarms it took.",
    "precision": "flagging only the one surest case can score 100%, so ask how much was caught.",
}


class BinaryAdviser(Adviser):
    subject = "two classes"
    meanings: ClassVar = {
        "recall": "the share of positives that are caught",
        "precision": "the share of flags that are right",
        "average_precision": "how clean the flags stay as more positives are caught",
        "accuracy": "the share of all rows that are right",
        "balanced_accuracy": "the share that is right in each class, averaged",
        "cost": "the expected bill for its errors",
    }

    def check(self, task: TaskName, options: Options, ruinous: bool | None) -> None:
        super().check(task, options, ruinous)
        if options.prevalence is None and not (options.costs and options.costs.given):
            raise InputError(
                "Say how common positives are, or what the two kinds of error cost.",
                fix="try --prevalence 0.5% --miss-cost 900 --false-alarm-cost 5, or --task "
                "regression."
                if in_shell()
                else "try prevalence='0.5%', costs=Costs(miss=900, false_alarm=5), or "
                "task='regression'.",
            )

    def advise(self, problem: Problem, about: About) -> AdviceResult:
        costs, prevalence = problem.options.costs, problem.options.prevalence
        prices = flat_prices(costs) if costs and costs.given else None
        ratio = _cost_ratio(prices) if prices else None
        headline, why = _headline(prevalence, ratio)
        return AdviceResult(
            "binary",
            about,
            headline,
            why,
            _BESIDE[headline],
            prevalence,
            direction=None if ratio is None else _direction(ratio),
            break_even=float(break_even(prices)) if prices else None,
            cost_ratio=ratio,
            not_alone=_cautions(headline, prevalence, ratio),
            floors=_baselines(prevalence, prices),
            test_sizes=_test_sizes(problem, headline),
        )

    def action(self, advice: AdviceResult) -> list[Block]:
        if advice.break_even is None:
            said = "Put a price on a miss and on a false alarm: they decide the threshold."
            return [Callout("Do", said)]
        cut = (
            share(advice.break_even).rstrip("0")
            if 1e-12 < advice.break_even < 1 - 1e-12
            else f"{advice.break_even:.15g}"
        )
        move = (
            "Leave the threshold at 0.5"
            if advice.direction == "stay"
            else f"Push the threshold {advice.direction} from 0.5, to {cut}"
        )
        said = (
            f"{move}: a flag pays for itself once the chance of a positive is "
            f"{percent(advice.break_even)}. That holds if the scores are true probabilities, so "
            "check it on test rows."
        )
        return [Callout("Do", said, "good")]

    def baseline_notes(self, advice: AdviceResult) -> list[Block]:
        said = "The other floors depend on the share of positives (--prevalence)."
        return [Paragraph(said, "aside")] if advice.prevalence is None else []


ADVISER = BinaryAdviser()


def _direction(ratio: float) -> Direction:
    return "stay" if math.isclose(ratio, 1) else "down" if ratio > 1 else "up"


def _cost_ratio(prices: Prices) -> float:
    """How many false alarms cost as much as one miss."""
    if_negative, if_positive = worth_of_flag(prices)
    if if_positive <= 0:
        raise InputError(
            "At these prices a miss costs no more than a catch, so flagging nothing is best.",
            fix="give --miss-cost, above the price of a flag."
            if in_shell()
            else "pass Costs(miss=...), above the price of a flag.",
        )
    if if_negative >= 0:
        either = (
            "give --false-alarm-cost or --flag-cost"
            if in_shell()
            else "pass Costs(false_alarm=...) or Costs(flag=...)"
        )
        raise InputError(
            "At these prices a false alarm costs nothing, so flagging everyone is best.",
            fix=f"{either}, even if only a reviewer's time.",
        )
    return float(if_positive / -if_negative)


def _headline(prevalence: float | None, ratio: float | None) -> tuple[str, str]:
    """The metric to lead with, and why."""
    if ratio is not None and _direction(ratio) != "stay":
        dearer, cheaper = ("miss", "false alarm")[:: 1 if ratio > 1 else -1]
        said = f"A {dearer} costs {times(max(ratio, 1 / ratio))} as much as a {cheaper}"
        if ratio >= _RECALL_FROM:
            return "recall", f"{said}, so what matters is how many positives are caught."
        if ratio <= _PRECISION_UP_TO:
            though = ", though positives are rare" * (prevalence is not None and prevalence < RARE)
            return "precision", f"{said}, so what matters is that a flag is right{though}."
        return "cost", f"{said}. Both matter, so add them up at their prices."
    said = "With no prices given" if ratio is None else "With both errors costing the same"
    if prevalence is None:
        return "cost", f"{said}, count them. Accuracy will do only if neither class is rare."
    if prevalence < RARE:
        return "average_precision", f"{said} and positives rare, measure how well they are found."
    if prevalence > 1 - RARE:
        return "balanced_accuracy", f"{said} and negatives rare, give each class an equal say."
    return "accuracy", f"{said} and neither class rare, accuracy and ROC-AUC will do."


def _cautions(headline: str, prevalence: float | None, ratio: float | None) -> tuple[Caution, ...]:
    reasons = {}
    uneven = ratio is not None and _direction(ratio) != "stay"
    if prevalence is not None and not RARE <= prevalence <= 1 - RARE:
        majority = "nothing" if prevalence < RARE else "everyone"
        right = percent(max(prevalence, 1 - prevalence))
        reasons["accuracy"] = f"flagging {majority} is {right} accurate, and of no use."
    elif uneven:
        reasons["accuracy"] = "it counts a miss and a false alarm as equal, and here they are not."
    elif prevalence is None:
        reasons["accuracy"] = "if one class is rare, ignoring it scores highly."
    if prevalence is not None and prevalence < RARE:
        reasons["roc_auc"] = "with rare positives it can be high while most flags are false alarms."
    if uneven:
        reasons["f1"] = "it takes no account of your prices."
    if headline in _HOW_TO_GAME:
        reasons[headline] = _HOW_TO_GAME[headline]
    return tuple(Caution(*reason) for reason in reasons.items())


def _baselines(prevalence: float | None, prices: Prices | None) -> dict[str, NoSkillScore]:
    scores = {
        "roc_auc": NoSkillScore(roc_auc.baseline(prevalence), "random scores"),
        "recall": NoSkillScore(1.0, "flagging everyone"),
    }
    if prevalence is None:
        return scores
    majority = "flagging everyone" if prevalence > 0.5 else "flagging nothing"
    scores |= {
        "precision": NoSkillScore(prevalence, "flagging at random"),
        "average_precision": NoSkillScore(average_precision.baseline(prevalence), "random scores"),
        "f1": NoSkillScore(2 * prevalence / (1 + prevalence), "flagging everyone"),
        "accuracy": NoSkillScore(max(prevalence, 1 - prevalence), majority),
        "balanced_accuracy": NoSkillScore(0.5, "flagging at random"),
    }
    if prices:
        how, cost = min(baseline_costs(prevalence, prices).items(), key=lambda rule: rule[1])
        scores["cost"] = NoSkillScore(cost, how)
    return scores


def _test_sizes(problem: Problem, headline: str) -> tuple[SampleSize, ...]:
    prevalence = problem.options.prevalence
    if headline == "accuracy":
        return sample_sizes(problem, "accuracy")
    if prevalence is not None and prevalence > 1 - RARE:
        return sample_sizes(problem, "specificity", "negatives", 1 - prevalence)
    recall = sample_sizes(problem, "recall", "positives", prevalence)
    if headline == "precision":
        return (*sample_sizes(problem, "precision", "flagged rows", None), *recall)
    return recall
