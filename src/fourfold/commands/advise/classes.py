"""Advice for a model that will sort rows into classes."""

import math

from fourfold.commands.advise.problem import Problem
from fourfold.commands.advise.result import (
    AdviceResult,
    Caution,
    Direction,
    NoSkillScore,
    SampleSize,
)
from fourfold.commands.advise.sizes import sizes
from fourfold.commands.audit.figures import idle_costs
from fourfold.errors import InputError
from fourfold.measures.pricing import Prices, break_even, flat_prices, worth_of_flag
from fourfold.render.wording import percent, times
from fourfold.report.result import About
from fourfold.tasks.binary.metrics import RARE

# From this many false alarms to a miss, the misses are nearly all that matters.
_MISSES_RULE = 20
# False alarms rule sooner: the people wrongly flagged are the many, and they notice.
_FALSE_ALARMS_RULE = 1 / 2

_BESIDE = {
    "recall": ("average_precision", "precision"),
    "precision": ("recall",),
    "cost": ("recall", "precision"),
    "average_precision": ("recall", "precision"),
    "balanced_accuracy": ("specificity", "npv"),
    "accuracy": ("roc_auc",),
}
_GAMED = {
    "recall": "flagging everyone scores a perfect 100%, so ask how many false alarms it took.",
    "precision": "flagging only the one surest case can score 100%, so ask how much was caught.",
}


def two_classes(problem: Problem, about: About) -> AdviceResult:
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
        direction=None if ratio is None else direction(ratio),
        break_even=float(break_even(prices)) if prices else None,
        cost_ratio=ratio,
        not_alone=_cautions(headline, prevalence, ratio),
        floors=_floors(prevalence, prices),
        test_sizes=_sizes(problem, headline),
    )


def direction(ratio: float) -> Direction:
    return "stay" if math.isclose(ratio, 1) else "down" if ratio > 1 else "up"


def _cost_ratio(prices: Prices) -> float:
    if_negative, if_positive = worth_of_flag(prices)
    if if_positive <= 0:
        raise InputError(
            "At these prices a miss costs no more than a catch, so flagging nothing is best.",
            fix="give --miss-cost, above the price of a flag.",
        )
    if if_negative >= 0:
        raise InputError(
            "At these prices a false alarm costs nothing, so flagging everyone is best.",
            fix="give --false-alarm-cost or --flag-cost, even if only a reviewer's time.",
        )
    return float(if_positive / -if_negative)


def _headline(prevalence: float | None, ratio: float | None) -> tuple[str, str]:
    if ratio is not None and direction(ratio) != "stay":
        dearer, cheaper = ("miss", "false alarm")[:: 1 if ratio > 1 else -1]
        said = f"A {dearer} costs {times(max(ratio, 1 / ratio))} as much as a {cheaper}"
        if ratio >= _MISSES_RULE:
            return "recall", f"{said}, so what matters is how many positives are caught."
        if ratio <= _FALSE_ALARMS_RULE:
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
    uneven = ratio is not None and direction(ratio) != "stay"
    if prevalence is not None and not RARE <= prevalence <= 1 - RARE:
        idle = "nothing" if prevalence < RARE else "everyone"
        right = percent(max(prevalence, 1 - prevalence))
        reasons["accuracy"] = f"flagging {idle} is {right} accurate, and of no use."
    elif uneven:
        reasons["accuracy"] = "it counts a miss and a false alarm as equal, and here they are not."
    elif prevalence is None:
        reasons["accuracy"] = "if one class is rare, ignoring it scores highly."
    if prevalence is not None and prevalence < RARE:
        reasons["roc_auc"] = "with rare positives it can be high while most flags are false alarms."
    if uneven:
        reasons["f1"] = "it takes no account of your prices."
    if headline in _GAMED:
        reasons[headline] = _GAMED[headline]
    return tuple(Caution(*reason) for reason in reasons.items())


def _floors(prevalence: float | None, prices: Prices | None) -> dict[str, NoSkillScore]:
    floors = {
        "roc_auc": NoSkillScore(0.5, "random scores"),
        "recall": NoSkillScore(1.0, "flagging everyone"),
    }
    if prevalence is None:
        return floors
    idle = "flagging everyone" if prevalence > 0.5 else "flagging nothing"
    floors |= {
        "precision": NoSkillScore(prevalence, "flagging at random"),
        "average_precision": NoSkillScore(prevalence, "random scores"),
        "f1": NoSkillScore(2 * prevalence / (1 + prevalence), "flagging everyone"),
        "accuracy": NoSkillScore(max(prevalence, 1 - prevalence), idle),
        "balanced_accuracy": NoSkillScore(0.5, "flagging at random"),
    }
    if prices:
        how, cost = min(idle_costs(prevalence, prices).items(), key=lambda rule: rule[1])
        floors["cost"] = NoSkillScore(cost, how)
    return floors


def _sizes(problem: Problem, headline: str) -> tuple[SampleSize, ...]:
    prevalence = problem.options.prevalence
    if headline == "accuracy":
        return sizes(problem, "accuracy")
    if prevalence is not None and prevalence > 1 - RARE:
        return sizes(problem, "specificity", "negatives", 1 - prevalence)
    recall = sizes(problem, "recall", "positives", prevalence)
    if headline == "precision":
        return (*sizes(problem, "precision", "flagged rows", None), *recall)
    return recall


def many_classes(problem: Problem, about: About) -> AdviceResult:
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
        test_sizes=sizes(problem, "recall", "rows of each class", None),
    )
