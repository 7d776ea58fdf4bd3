"""Decision rules in a few words, for tables that set them side by side."""

from fourfold.results import wording
from fourfold.results.decision import Decision
from fourfold.results.report import ReportResult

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
    if decision.rule == "predictions" and decision.counts:
        return "its own labels"
    name = (PLAIN_RULES | _MODEL_RULES)[decision.rule]
    if decision.rule in _MODEL_RULES and decision.threshold is not None:
        name += f" ≥ {wording.threshold(decision.threshold)}"
    return name


def current_rule(report: ReportResult) -> str:
    """The rule that the report's own counts and metrics describe."""
    if report.about.from_labels or report.threshold is None:
        return "its own labels" if report.balance else _MODEL_RULES["predictions"]
    return f"score ≥ {wording.threshold(report.threshold)}"


def ranking_note(decision: Decision | None, top: tuple[float, float] | None = None) -> list[str]:
    """Why a rule that weighs prices catches another number than the highest scores do.

    `top` is a number of highest scores and their catch; by default, the best rule by score's.
    """
    if not decision or not decision.weighs_prices or not decision.counts:
        return []
    if not top and (scored := decision.alternative("score")) and scored.counts:
        top = scored.reviews, scored.counts.caught
    if not top:
        return []
    more_rows, more_caught = decision.reviews - top[0], decision.counts.caught - top[1]
    # That many more reviews catch more needs no explaining.
    if not more_caught or (more_rows * more_caught > 0 and abs(more_rows) > 0.1 * top[0]):
        return []
    rows, caught, reviews, own = map(
        wording.count, (*top, decision.reviews, decision.counts.caught)
    )
    return [
        (
            f"The {rows} highest scores catch {caught}, and the recommended rule's {reviews} "
            f"reviews catch {own}. They are different rows: the rule goes by money, so a "
            "less likely row with much at stake can come before a likelier one with little."
        )
    ]
