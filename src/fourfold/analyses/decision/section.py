"""What to do with the model, in money: two callouts for the first screen, and the detail."""

import math
from collections.abc import Callable
from functools import partial

from fourfold.analyses.decision.result import (
    SIMILAR,
    Alternative,
    Capacity,
    Constraint,
    DecisionResult,
)
from fourfold.analyses.decision.rules import (
    ANSWER_RULES,
    FLAG_RULES,
    Constant,
    ExpectedSaving,
    FlagAtRandom,
    FlagNothing,
    GivenLabels,
    GivenPredictions,
    LargestFirst,
    ScoreThreshold,
    rule_of,
)
from fourfold.measures.section import with_interval
from fourfold.render import wording
from fourfold.render.blocks import Block, Callout, Paragraph, Section, Table
from fourfold.report.result import ReportResult

Money = Callable[[float], str]

_KINDS = (*FLAG_RULES, *ANSWER_RULES)
_TITLES: dict[str, str] = {
    "today": "Today",
    "break_even": "Break-even formula",
    "best_f1": "Best F1",
    **{kind.name: kind.title for kind in _KINDS},
}
_NO_RULE = {
    "missing-labels": "these labels cannot show what any rule would cost",
    "late-labels": "the best one depends on whether the newest labels are final",
    "inverted-score": "the model runs the wrong way",
    "pooled-folds": "pooling these folds distorts the order of the scores",
}

# A limit less likely than this to hold on new rows is shown as a warning.
_SAFE = 0.9

PLAIN_RULES: dict[str, str] = {kind.name: kind.phrase for kind in _KINDS if not kind.uses_model}
"""The baseline rules, by name."""


def advice(report: ReportResult) -> list[Block]:
    """The callouts for the first screen: what to do, what it saves, and how the limits stand."""
    decision = report.decision
    if decision is None:
        why = _NO_RULE.get(str(report.no_rule))
        return [Callout("Do", f"No rule is recommended, as {why}.", "warning")] if why else []
    currency = report.about.currency
    do = Callout("Do", rule_of(decision).advice(decision, currency), "good")
    saves = [] if decision.cost.undefined else [_saves(decision, currency)]
    return [do, *saves, *_limit_callouts(decision)]


def sections(report: ReportResult) -> list[Section]:
    """The detail: the recommended rule beside the others, and what to expect of it."""
    decision, currency = report.decision, report.about.currency
    if decision is None:
        return []
    money = partial(wording.money, currency=currency)
    blocks: list[Block] = [(_flag_table if decision.counts else _answer_table)(decision, money)]
    said = (
        []
        if decision.cost.undefined
        else [*ranking_note(decision), _expect(report, decision), *_similar(decision)]
    )
    blocks += map(
        Paragraph,
        [*said, *_limit_notes(decision, money, bool(report.labels and report.labels.unlabelled))],
    )
    blocks += [Paragraph(text, "aside") for text in (*decision.notes, *_assumptions(decision))]
    return [Section("decision", "The decision", blocks)]


def _saves(decision: DecisionResult, currency: str | None) -> Callout:
    """The saving against the baseline, or why there is none."""
    rule, saving, capacity = rule_of(decision), decision.saving, decision.capacity
    baseline = PLAIN_RULES[str(decision.without_model_rule)]
    cost = wording.money(decision.without_model, currency)
    if isinstance(rule, FlagAtRandom) and capacity and capacity.tied_at_top > 0:
        text = f"Not priced, as no threshold does that. Flagging at random would cost {cost}."
        return Callout("Saves", text, "warning")
    if decision.is_baseline:
        return Callout("Saves", f"Nothing: that costs {cost} and needs no model.", "warning")
    if isinstance(rule, FlagNothing):
        text = f"Nothing by a threshold. The best rule without a model ({baseline}) costs {cost}."
        return Callout("Saves", text, "warning")
    waived = "" if decision.without_model_within_limits else ", which breaks the limits"
    amount = with_interval("cost", saving, currency)
    text = f"{amount} against the best rule without a model ({baseline}{waived})."
    if saving.low > 0:
        return Callout("Saves", text, "good")
    verdict = "The model costs more." if saving.high < 0 else "A saving is not proven."
    return Callout("Saves", f"{text} {verdict}", "warning")


def _answer_table(decision: DecisionResult, money: Money) -> Table:
    """The cost of each way to answer with a class or a number."""
    rows = [(_TITLES[one.name], money(one.cost)) for one in decision.alternatives]
    constant = Constant.of(decision)
    rows.append((f"{constant.title} {constant.printed}", money(decision.without_model)))
    return Table(("", "cost"), rows)


def _flag_table(decision: DecisionResult, money: Money) -> Table:
    """What each rule flags, catches and costs on these rows."""
    shown = list(decision.alternatives)
    if decision.threshold is not None:
        shown.insert(0, _recommended(decision))
    baseline, counts = str(decision.without_model_rule), decision.without_model_counts
    if counts and baseline not in [one.name for one in shown]:
        shown.append(Alternative(baseline, decision.without_model, None, counts))
    rules = [
        (_TITLES[one.name] + " (recommended)" * (one.name == decision.rule), one) for one in shown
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


def _recommended(decision: DecisionResult) -> Alternative:
    """The recommended rule as a row of the table, at its cost on these rows."""
    curve, cost = decision.curve, math.nan
    if curve and decision.threshold is not None:
        cost = curve.cost[curve.reviews.index(decision.reviews)]
    return Alternative(decision.rule, cost, decision.threshold, decision.counts)


def _expect(report: ReportResult, decision: DecisionResult) -> str:
    currency = report.about.currency
    cost = with_interval("cost", decision.cost, currency)
    text = f"On {report.rows:,} new rows, expect the recommended rule to cost {cost}"
    if not decision.is_baseline:
        text += f", against {wording.money(decision.without_model, currency)} without a model"
    if decision.hindsight and decision.threshold is not None:
        text += ". The cost in hindsight owes something to luck, which new rows will not repeat"
    return f"{text}."


def _similar(decision: DecisionResult) -> list[str]:
    if decision.similar is None or decision.similar[0] == decision.similar[1]:
        return []
    low, high = map(wording.threshold, decision.similar)
    within = wording.percent(SIMILAR)
    return [
        (
            f"{'Expected savings' if rule_of(decision).needs.prices else 'Thresholds'} "
            f"from {low} to {high} cost about the same (within {within})."
        )
    ]


def _assumptions(decision: DecisionResult) -> list[str]:
    """The small print: what the marks mean, and what the rule takes for granted."""
    rule, said = rule_of(decision), []
    if not all(one.within_limits for one in decision.alternatives):
        said.append("* Breaks a limit.")
    if caution := decision.cost.caution or decision.saving.caution:
        said.append(f"? The interval is {caution}.")
    if (probability := decision.probability) is not None:
        chance = (
            "the share of positives, for every row"
            if isinstance(rule, LargestFirst)
            else "its score"
            if probability.axis == "as_given"
            else "a logistic curve fitted to the scores"
        )
        said.append(
            f"A row's expected saving is its chance of being positive ({chance}) times what "
            "catching it saves, less what the flag wastes otherwise."
        )
    by_score = decision.alternative(ScoreThreshold.name)
    if by_score and type(rule) is ExpectedSaving and by_score.cost < _recommended(decision).cost:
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


def _limit_callouts(decision: DecisionResult) -> list[Block]:
    """The chance that each least precision or recall holds on new rows."""
    return [
        Callout("Limit", _floor(floor), "plain" if floor.chance >= _SAFE else "warning")
        for floor in decision.floors
        if not math.isnan(floor.chance)
    ]


def _limit_notes(decision: DecisionResult, money: Money, unlabelled: bool) -> list[str]:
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


def _capacity(capacity: Capacity, money: Money, unlabelled: bool) -> str:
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


def rule_name(decision: DecisionResult) -> str:
    """The recommended rule, such as `score ≥ 0.16`."""
    return rule_of(decision).summary


def current_rule(report: ReportResult) -> str:
    """The rule that the report's own counts and metrics describe."""
    if report.about.from_labels or report.threshold is None:
        return GivenLabels.phrase if report.balance else GivenPredictions.phrase
    return ScoreThreshold(report.threshold).summary


def ranking_note(
    decision: DecisionResult | None, top: tuple[float, float] | None = None
) -> list[str]:
    """Why a rule that weighs prices catches another number than the highest scores do.

    `top` is a number of highest scores and their catch; by default, the best rule by score's.
    """
    if not decision or not rule_of(decision).needs.prices or not decision.counts:
        return []
    if not top and (scored := decision.alternative(ScoreThreshold.name)) and scored.counts:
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
