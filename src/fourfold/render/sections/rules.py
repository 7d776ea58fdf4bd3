"""Decision rules in a few words, for tables that set them side by side."""

from fourfold.results import wording
from fourfold.results.decision import Decision

PLAIN_RULES = {
    "flag_nothing": "flag nothing",
    "flag_everyone": "flag everyone",
    "random": "flag at random",
    "largest_first": "flag the largest amounts",
    "constant": "always give the same answer",
}
_MODEL_RULES = {
    "score": "score",
    "expected_saving": "expected saving",
    "predictions": "its own predictions",
    "cheapest_class": "cheapest expected cost",
    "shifted": "shifted predictions",
}


def rule_name(decision: Decision) -> str:
    """The recommended rule, such as `score ≥ 0.16`."""
    name = (PLAIN_RULES | _MODEL_RULES)[decision.rule]
    if decision.rule in _MODEL_RULES and decision.threshold is not None:
        name += f" ≥ {wording.threshold(decision.threshold)}"
    return name


def ranking_note(decision: Decision | None, top: tuple[float, float] | None = None) -> list[str]:
    """Why a rule by expected saving catches another number than the highest scores do.

    `top` is a number of highest scores and their catch; by default, the best rule by score's.
    """
    if not decision or decision.rule != "expected_saving" or not decision.counts:
        return []
    if not top and (scored := decision.alternative("score")) and scored.counts:
        top = scored.reviews, scored.counts.caught
    if not top or top[1] == decision.counts.caught:
        return []
    rows, caught, reviews, own = map(
        wording.count, (*top, decision.reviews, decision.counts.caught)
    )
    return [
        (
            f"The {rows} highest scores catch {caught}, and the recommended rule's {reviews} "
            f"reviews catch {own}. They are different rows: the rule goes by money, so a less "
            "likely row with much at stake comes before a likelier one with little."
        )
    ]
