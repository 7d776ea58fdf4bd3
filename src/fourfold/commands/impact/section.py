"""What a controlled test shows, or how large it must be."""

import math
from collections.abc import Callable
from functools import partial

from fourfold.checks.section import check_sections, warnings
from fourfold.commands.impact.result import Arm, Effect, ImpactResult, SampleSizePlan
from fourfold.measures.result import Estimate
from fourfold.measures.section import level_heading
from fourfold.render import wording
from fourfold.render.blocks import Block, Callout, Document, Paragraph, Section, Table, Tone, span
from fourfold.render.wording import count, money, number, percent
from fourfold.report.section import notes

Show = Callable[[float], str]

_RANDOM = "This is the treatment's own effect only if the arms were assigned at random."


def document(impact: ImpactResult) -> Document:
    about = impact.about
    if impact.plan:
        blocks = _plan(impact.plan, about.level)
        return Document(
            about.title or "Holdout",
            ["the rows that a test needs"],
            [Section("verdict", None, blocks, False)],
        )
    treated = list(zip(impact.effects, impact.arms[1:], strict=True))
    verdicts = [Paragraph(_verdict(impact, *pair), "lead") for pair in treated]
    closing = [*warnings(impact.findings), *_money(impact), Callout("Note", _RANDOM)]
    sections = [
        Section("notes", None, notes(about), False),
        Section("verdict", None, [*verdicts, _arms(impact)], False),
        Section("effects", None, _effects(impact), False),
        Section("advice", None, closing, False),
        *check_sections(impact),
    ]
    facts = f"{impact.rows:,} rows", f"outcome: {_outcome(impact)}", f"control: {impact.control}"
    return Document(
        about.title or about.data or "Impact", facts, [one for one in sections if one.blocks]
    )


def _outcome(impact: ImpactResult) -> str:
    return impact.about.truth + (f" = {impact.event}" if impact.yes_no else "")


def _verdict(impact: ImpactResult, effect: Effect, arm: Arm) -> str:
    show = _means(impact)
    what = f"the {'rate' if impact.yes_no else 'mean'} of {impact.about.truth!r}"
    before, after = show(arm.mean.baseline), show(arm.mean.value)
    if effect.verdict == "not proven":
        return f"Arm {arm.arm!r} is not shown to change {what}: {after} against {before}."
    moved = "raised" if effect.verdict == "higher" else "lowered"
    return f"Arm {arm.arm!r} {moved} {what} from {before} to {after}."


def _means(impact: ImpactResult) -> Show:
    """The format of the arms' means, with enough digits to show the largest effect."""
    if impact.yes_no:
        return percent
    gap = max(abs(effect.value) for effect in impact.effects)
    size = max(abs(arm.mean.value) for arm in impact.arms)
    digits = 2 + math.ceil(math.log10(size / gap)) if gap else 3
    return partial(number, digits=min(max(digits, 3), 15))


def _arms(impact: ImpactResult) -> Table:
    show = _means(impact)
    clustered = impact.arms[0].clusters is not None
    rows = [
        (
            str(arm.arm),
            f"{arm.rows:,}",
            *[f"{arm.clusters or 0:,}"] * clustered,
            *[count(arm.total)] * impact.yes_no,
            show(arm.mean.value),
            _ends(arm.mean, show),
        )
        for arm in impact.arms
    ]
    middle = (*["clusters"] * clustered, *(("events", "rate") if impact.yes_no else ("mean",)))
    return Table(("arm", "rows", *middle, level_heading(impact.about.level)), rows)


def _effects(impact: ImpactResult) -> list[Block]:
    blocks: list[Block] = [
        Table(
            (
                f"{effect.arm} against {impact.control}",
                "estimate",
                level_heading(impact.about.level),
            ),
            _effect_rows(impact, effect),
        )
        for effect in impact.effects
    ]
    if len(impact.effects) > 1:
        said = (
            "The p-values and verdicts allow for testing several arms (Holm); the intervals do not."
        )
        blocks.append(Paragraph(said, "aside"))
    if any(math.isnan(effect.low) for effect in impact.effects):
        blocks.append(
            Paragraph("An interval needs outcomes that vary, in two or more rows an arm.", "aside")
        )
    return blocks


def _effect_rows(impact: ImpactResult, effect: Effect) -> list[tuple[str, str, str]]:
    gap, prevented = Estimate(effect.value, effect.low, effect.high), effect.prevented
    added = Estimate(-prevented.value, -prevented.high, -prevented.low)
    figures: list[tuple[str, Estimate, Show]] = [
        ("Change in points", gap, lambda value: _signed(100 * value, number))
        if impact.yes_no
        else ("Change in the mean", gap, partial(_signed, show=number)),
        (
            "Relative change",
            effect.relative,
            partial(_signed, show=lambda value: f"{number(100 * value)}%"),
        ),
    ]
    if not impact.yes_no:
        figures.append(("Change in the total", added, partial(_signed, show=number)))
    elif effect.value <= 0:
        figures.append(("Events prevented", prevented, _whole))
    else:
        figures.append(("Events added", added, _whole))
    if effect.net:
        figures.append(("Net money", effect.net, partial(money, currency=impact.about.currency)))
    rows = [(name, show(estimate.value), _ends(estimate, show)) for name, estimate, show in figures]
    return [*rows, ("p-value", wording.p_value(effect.p_value), "")]


def _whole(value: float) -> str:
    return f"{round(value):,}" if abs(value) >= 10 else number(value, 2)


def _signed(value: float, show: Show) -> str:
    return wording.UNDEFINED if math.isnan(value) else "+" * (value > 0) + show(value)


def _ends(estimate: Estimate, show: Show) -> str:
    return "" if math.isnan(estimate.low) else span(show(estimate.low), show(estimate.high))


def _money(impact: ImpactResult) -> list[Block]:
    show, callouts = partial(money, currency=impact.about.currency), list[Block]()
    for effect, arm in zip(impact.effects, impact.arms[1:], strict=True):
        if (net := effect.net) is None:
            continue
        spent = impact.treatment_cost * arm.rows
        said = (
            f"Arm {arm.arm!r} {'made' if net.value >= 0 else 'lost'} about "
            f"{show(abs(net.value))} on its {arm.rows:,} rows"
            + (f", after {show(spent)} spent on treating them." if spent else ".")
        )
        tone: Tone = "good"
        if impact.findings:
            label, tone = "Unclear", "warning"
            said += " That holds only if the arms are alike."
        elif net.high < 0:
            label, tone = "Loses", "critical"
        elif net.low > 0 and effect.verdict != "not proven":
            label = "Pays"
        else:
            label, tone = "Unclear", "warning"
            said += " The test cannot tell a gain from a loss."
        callouts.append(Callout(label, said, tone))
    return callouts


def _plan(plan: SampleSizePlan, level: float) -> list[Block]:
    if plan.base_rate is None:
        change = f"of {plan.effect:+,g} in the mean (standard deviation {plan.sd:,g})"
    else:
        change = f"from {percent(plan.base_rate)} to {percent(plan.base_rate + plan.effect)}"
    held = plan.holdout
    lead = f"Hold out {held.control_rows:,} of {held.rows:,} rows, and treat the rest."
    why = (
        f"That gives {percent(plan.power)} power: the chance of proving a change {change}, with "
        f"{percent(level)} confidence, if it is real."
    )
    rows = [
        (percent(one.share), f"{one.control_rows:,}", f"{one.treated_rows:,}", f"{one.rows:,}")
        for one in sorted([held, *plan.alternatives], key=lambda one: -one.share)
    ]
    return [
        Paragraph(lead, "lead"),
        Paragraph(why),
        Table(("holdout share", "held out", "treated", "in all"), rows, ()),
        Callout("Do", "Assign rows at random, or the result will not be the treatment's effect."),
        Callout(
            "Note",
            "Rows that come in clusters, such as one customer's orders, need more.",
        ),
    ]
