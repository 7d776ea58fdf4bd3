"""What to do with the model, in money: two callouts for the first screen, and the detail."""

import math
from collections.abc import Callable
from functools import partial

from fourfold.analyses.decision.result import SIMILAR, Alternative, Capacity, Constraint, Decision
from fourfold.measures.section import with_interval
from fourfold.render import wording
from fourfold.render.blocks import Block, Callout, Paragraph, Section, Table
from fourfold.report.result import ReportResult

Money = Callable[[float], str]

_NAMES = {
    "today": "Today",
    "break_even": "Break-even formula",
    "best_f1": "Best F1",
    "score": "By score",
    "expected_saving": "By expected saving",
    "flag_nothing": "Flag nothing",
    "flag_everyone": "Flag everyone",
    "largest_first": "Flag the largest amounts",
    "random": "Flag at random",
    "predictions": "The model's predictions",
    "cheapest_class": "Cheapest expected cost",
    "shifted": "Shifted predictions",
}
_NO_RULE = {
    "missing-labels": "these labels cannot show what any rule would cost",
    "late-labels": "the best one depends on whether the newest labels are final",
    "inverted-score": "the model runs the wrong way",
    "pooled-folds": "pooling these folds distorts the order of the scores",
}

# A limit less likely than this to hold on new rows is shown as a warning.
_SAFE = 0.9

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


def advice(report: ReportResult) -> list[Block]:
    """For the first screen."""
    decision = report.decision
    if decision is None:
        why = _NO_RULE.get(str(report.no_rule))
        return [Callout("Do", f"No rule is recommended, as {why}.", "warning")] if why else []
    saves = [] if decision.cost.undefined else [_saves(decision, report.about.currency)]
    callouts = [Callout("Do", _do(decision, report.about.currency), "good"), *saves]
    return [*callouts, *limit_callouts(decision)]


def sections(report: ReportResult) -> list[Section]:
    decision, currency = report.decision, report.about.currency
    if decision is None:
        return []
    money = partial(wording.money, currency=currency)
    blocks: list[Block] = [_table(decision, money)]
    said = (
        []
        if decision.cost.undefined
        else [*ranking_note(decision), _expect(report, decision), *_similar(decision)]
    )
    blocks += map(
        Paragraph,
        [*said, *limit_notes(decision, money, bool(report.labels and report.labels.unlabelled))],
    )
    blocks += [Paragraph(text, "aside") for text in (*decision.notes, *_assumptions(decision))]
    return [Section("decision", "The decision", blocks)]


def _do(decision: Decision, currency: str | None) -> str:
    counts, threshold = decision.counts, wording.threshold(decision.threshold or 0.0)
    if counts is None:
        size = f"{abs(decision.shift):,.15g}"
        change = f"Add {size} to" if decision.shift > 0 else f"Take {size} off"
        return {
            "cheapest_class": "Choose the class with the cheapest expected cost.",
            "shifted": f"{change} every prediction.",
            "constant": f"Always answer {_answer(decision)}: the model costs no less.",
        }.get(decision.rule, "Use the predictions as they are.")
    capacity = decision.capacity
    if decision.rule in ("flag_nothing", "random") and capacity and capacity.tied_at_top > 0:
        tied, room = map(wording.count, (capacity.tied_at_top, capacity.rows))
        return (
            f"No threshold fits the capacity: {tied} rows share the top score. Raise it to "
            f"{tied}, or review any {room} of them."
        )
    if decision.rule == "random":
        return f"Flag {wording.count(decision.reviews)} rows at random: the model does no better."
    if decision.rule == "flag_nothing":
        if decision.cost.undefined or (decision.capacity and decision.capacity.binds):
            return "Flag nothing: no threshold that fits the capacity is of any use."
        return "Flag nothing: the model does not pay at these prices."
    pays = (
        f"{threshold}{f' {currency}' if currency else ''} or more"
        if decision.threshold
        else "not negative"
    )
    rule = {
        "score": f"Flag scores of {threshold} and up",
        "expected_saving": (
            "Flag rows whose expected saving (chance times amount at stake, less the flag's "
            f"cost) is {pays}"
        ),
        "largest_first": (
            "Flag the largest amounts, as the model does no better (rows whose expected saving at "
            f"the base rate is {pays})"
        ),
        "predictions": "Follow the model's labels",
    }.get(decision.rule, "Flag everyone")
    reviews = f"{wording.count(decision.reviews)} review{'s' * (decision.reviews != 1)}"
    caught = f"{wording.count(counts.caught)} of {wording.count(counts.positives)}"
    return f"{rule}: {reviews}, {caught} caught."


def _answer(decision: Decision) -> str:
    answer = decision.constant
    return f"{answer:,.10g}" if isinstance(answer, float) else repr(answer)


def _saves(decision: Decision, currency: str | None) -> Callout:
    saving, plain = decision.saving, PLAIN_RULES[str(decision.without_model_rule)]
    if decision.rule == "random" and decision.capacity and decision.capacity.tied_at_top > 0:
        cost = wording.money(decision.without_model, currency)
        text = f"Not priced, as no threshold does that. Flagging at random would cost {cost}."
        return Callout("Saves", text, "warning")
    if decision.rule == decision.without_model_rule:
        cost = wording.money(decision.without_model, currency)
        return Callout("Saves", f"Nothing: that costs {cost} and needs no model.", "warning")
    if decision.rule == "flag_nothing":
        cost = wording.money(decision.without_model, currency)
        text = f"Nothing by a threshold. The best rule without a model ({plain}) costs {cost}."
        return Callout("Saves", text, "warning")
    waived = "" if decision.without_model_within_limits else ", which breaks the limits"
    amount = with_interval("cost", saving, currency)
    text = f"{amount} against the best rule without a model ({plain}{waived})."
    if saving.low > 0:
        return Callout("Saves", text, "good")
    verdict = "The model costs more." if saving.high < 0 else "A saving is not proven."
    return Callout("Saves", f"{text} {verdict}", "warning")


def _table(decision: Decision, money: Money) -> Table:
    if decision.counts is None:
        bills = [(_NAMES[one.name], money(one.cost)) for one in decision.alternatives]
        return Table(
            ("", "cost"), [*bills, (f"Always {_answer(decision)}", money(decision.without_model))]
        )
    rules = [(_NAMES[one.name], one) for one in decision.alternatives]
    if decision.threshold is not None:
        rules.insert(0, (_NAMES[decision.rule], _recommended(decision)))
    plain, counts = str(decision.without_model_rule), decision.without_model_counts
    if counts and plain not in [one.name for _, one in rules]:
        rules.append((_NAMES[plain], Alternative(plain, decision.without_model, None, counts)))
    rules = [
        (f"{name} (recommended)" if one.name == decision.rule else name, one) for name, one in rules
    ]
    if luckiest := decision.hindsight:
        counts = luckiest.counts
        rules.append(
            (
                "Cheapest in hindsight",
                Alternative("", luckiest.cost, luckiest.short_threshold, counts),
            )
        )
    columns = 5 - bool(decision.cost.undefined)
    rows = [
        (
            name if one.within_limits else f"{name} *",
            "" if one.threshold is None else wording.threshold(one.threshold),
            wording.count(one.counts.flagged),
            wording.count(one.counts.caught),
            money(one.cost),
        )[:columns]
        for name, one in rules
        if one.counts
    ]
    return Table(("on these rows", "threshold", "flagged", "caught", "cost")[:columns], rows)


def _recommended(decision: Decision) -> Alternative:
    curve, cost = decision.curve, math.nan
    if curve and decision.threshold is not None:
        cost = curve.cost[curve.reviews.index(decision.reviews)]
    return Alternative(decision.rule, cost, decision.threshold, decision.counts)


def _expect(report: ReportResult, decision: Decision) -> str:
    currency = report.about.currency
    cost = with_interval("cost", decision.cost, currency)
    text = f"On {report.rows:,} new rows, expect the recommended rule to cost {cost}"
    if decision.rule != decision.without_model_rule:
        text += f", against {wording.money(decision.without_model, currency)} without a model"
    if decision.hindsight and decision.threshold is not None:
        text += ". The cost in hindsight owes something to luck, which new rows will not repeat"
    return f"{text}."


def _similar(decision: Decision) -> list[str]:
    if decision.similar is None or decision.similar[0] == decision.similar[1]:
        return []
    low, high = map(wording.threshold, decision.similar)
    within = wording.percent(SIMILAR)
    return [
        (
            f"{'Expected savings' if decision.weighs_prices else 'Thresholds'} "
            f"from {low} to {high} cost about the same (within {within})."
        )
    ]


def _assumptions(decision: Decision) -> list[str]:
    said = []
    if not all(one.within_limits for one in decision.alternatives):
        said.append("* Breaks a limit.")
    if caution := decision.cost.caution or decision.saving.caution:
        said.append(f"? The interval is {caution}.")
    if (probability := decision.probability) is not None:
        chance = (
            "the share of positives, for every row"
            if decision.rule == "largest_first"
            else "its score"
            if probability.axis == "as_given"
            else "a logistic curve fitted to the scores"
        )
        said.append(
            f"A row's expected saving is its chance of being positive ({chance}) times what "
            "catching it saves, less what the flag wastes otherwise."
        )
    by_score = decision.alternative("score")
    if (
        by_score
        and decision.rule == "expected_saving"
        and by_score.cost < _recommended(decision).cost
    ):
        said.append(
            "Going by score cost less on these rows, but by no more than chance explains; weighing "
            "the prices should do better on new ones."
        )
    if decision.prices.get("caught") == 0:
        said.append(
            "A flagged positive is taken to be fully saved. If only part of it is, give what it "
            "still costs as --caught-cost."
        )
    return said


def limit_callouts(decision: Decision) -> list[Block]:
    """For the first screen."""
    return [
        Callout("Limit", _floor(floor), "plain" if floor.chance >= _SAFE else "warning")
        for floor in decision.floors
        if not math.isnan(floor.chance)
    ]


def limit_notes(decision: Decision, money: Callable[[float], str], unlabelled: bool) -> list[str]:
    said = [_capacity(decision.capacity, money, unlabelled)] if decision.capacity else []
    if any(floor.chance < _SAFE for floor in decision.floors):
        said.append(
            "A limit that is only just met here will often be missed on new rows. For a margin, "
            "ask for more than you need."
        )
    return said


def _floor(floor: Constraint) -> str:
    chance = f"{min(max(floor.chance, 0.01), 0.99):.0%}"
    return (
        f"{floor.metric.capitalize()} is {wording.percent(floor.observed)} here. The chance that "
        f"it is {wording.percent(floor.least)} or more on as many new rows is about {chance}."
    )


def _capacity(capacity: Capacity, money: Callable[[float], str], unlabelled: bool) -> str:
    rows, text = wording.count(capacity.rows), f"The capacity of {capacity.given}"
    if capacity.period:
        periods = f"{wording.count(capacity.periods)} {capacity.period}"
        among = " of the labelled rows" * unlabelled
        text += f" (on average: {rows}{among} over {periods}{'s' * (capacity.periods != 1)})"
    elif capacity.given != rows:
        text += f" ({rows} rows)"
    if capacity.binds:
        saves = (
            "" if math.isnan(capacity.more_saving) else f" and save {money(capacity.more_saving)}"
        )
        text += (
            f" holds the rule back: {wording.count(capacity.more_rows)} more reviews would catch "
            f"about {float(f'{capacity.more_caught:.2g}'):,.15g} more{saves}."
        )
    else:
        text += " is enough: more would gain nothing."
    if capacity.period:
        text += f" The busiest {capacity.period} has {wording.count(capacity.busiest)} reviews."
    return text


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
