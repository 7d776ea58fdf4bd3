"""What the audit of a claim says."""

import math

from fourfold.checks.section import check_sections, warnings
from fourfold.commands.audit.questions import answers
from fourfold.commands.audit.rescaled import on_base_scale
from fourfold.commands.audit.result import AuditResult, Claim, Range
from fourfold.measures.registry import METRICS
from fourfold.measures.section import footnotes, metric_table, spoken, title
from fourfold.measures.spec import CalibrationMetric, MacroRanking, RankingMetric, ScoringRule
from fourfold.render import blocks
from fourfold.render.blocks import Block, Callout, Document, Paragraph, Section, Table
from fourfold.render.wording import count, listed, money, percent
from fourfold.tasks.claims import NO_INTERVAL, OF_THE_SAMPLE, claim_rules, quoted

_FIRST = ("recall", "precision", "f1", "accuracy", "cost")
_RANGED = ("recall", "precision", "f1", "accuracy")
_CELLS = ("caught", "missed", "false_alarms", "correct_passes")
_OF_SCORES = RankingMetric | MacroRanking | ScoringRule | CalibrationMetric


def document(audit: AuditResult) -> Document:
    """The verdict, the figures beside their baselines, and what to ask for next."""
    restated = audit.test_prevalence is not None
    usual = (*_FIRST, *["npv"] * restated)
    first = [
        name
        for name in (*audit.claims, *on_base_scale(audit.claims), *usual)
        if name in audit.metrics
    ]
    rest = [name for name in audit.metrics if name not in first] if audit.counts or restated else []
    sections = [
        Section("notes", None, _restating(audit), detail=False),
        Section("verdict", None, _verdict(audit), detail=False),
        Section("headline", None, _metrics(audit, first), detail=False),
        Section("ranges", None, _ranges(audit), detail=False),
        Section("advice", None, [*_cost(audit), *warnings(audit.findings), *_ask(audit)], False),
        Section("questions", "Five questions", [_questions(audit)], detail=False),
        Section("metrics", "More metrics", _metrics(audit, rest), place="folded"),
        Section("rounding", "How the figures were read", _rounding(audit), place="folded"),
        *check_sections(audit),
    ]
    claimed = ", ".join(quoted(name, claim) for name, claim in audit.claims.items())
    return Document(
        audit.about.title or "Audit", [claimed], [one for one in sections if one.blocks]
    )


def _restating(audit: AuditResult) -> list[Block]:
    if audit.test_prevalence is None or audit.prevalence is None:
        return []
    said = (
        f"Restated for {percent(audit.prevalence)} positives; the test held "
        f"{percent(audit.test_prevalence)}. Counts are what as many rows would give in production, "
        "and intervals rest on the test's own rows."
    )
    return [Paragraph(said, "aside")]


def _verdict(audit: AuditResult) -> list[Block]:
    if audit.contradiction:
        return [Paragraph("These figures cannot all be true.", "lead")]
    if outcome := claim_rules(audit.task).outcome(audit):
        return outcome
    still_open = sum(question.open for question in audit.questions)
    said = (
        "The claim may be true, but it does not show that the model is good."
        if audit.findings or _loses_money(audit)
        else "Nothing in the claim points to a trap."
    )
    if still_open:
        said += f" Of the five questions below, it leaves {still_open} open."
    return [Paragraph(said, "lead")]


def _metrics(audit: AuditResult, names: list[str]) -> list[Block]:
    if not names:
        return []
    metrics, about = audit.metrics, audit.about
    shown = [name for name in dict.fromkeys(names) if not metrics[name].undefined]
    lacking: dict[str, list[str]] = {}
    for name in shown:
        if math.isnan(metrics[name].low) and (method := metrics[name].method):
            lacking.setdefault(method.removeprefix(NO_INTERVAL), []).append(spoken(name))
    priced = "cost" in shown and not math.isnan(metrics["cost"].baseline)
    everyone = priced and audit.rule_without_model == "flagging everyone"
    return [
        *([metric_table(metrics, shown, about.level, about.currency)] if shown else []),
        *[Paragraph("For cost, doing nothing means flagging everyone.", "aside")] * everyone,
        *footnotes(metrics, names),
        *(
            Paragraph(f"No interval for {listed(which)}: {why}.", "aside")
            for why, which in lacking.items()
        ),
    ]


def _ranges(audit: AuditResult) -> list[Block]:
    """The bounds on the counts and on their ratios, where the claims say anything about them."""
    if audit.counts or not any(map(_about_flags, on_base_scale(audit.claims))):
        return []
    ranges = audit.ranges
    shares = [
        (
            title(name) if name != "prevalence" else "Share of positives",
            percent(span.low),
            percent(span.high),
        )
        for name in (*_RANGED, *["prevalence"] * (audit.prevalence is None))
        if (name not in audit.metrics or audit.metrics[name].undefined)
        and (span := ranges.get(name))
        and (span.low > 0.001 or span.high < 0.95)
    ]
    cells = [
        (name.replace("_", " ").capitalize(), count(span.low), count(span.high))
        for name in _CELLS
        if (span := ranges.get(name))
    ]
    if not cells + shares:
        return []
    return [Table(("The figures allow", "at least", "at most"), cells + shares)]


def _about_flags(name: str) -> bool:
    """Whether a figure depends on which rows are flagged."""
    return name not in OF_THE_SAMPLE and not isinstance(METRICS.get(name), _OF_SCORES)


def _cost(audit: AuditResult) -> list[Block]:
    if "cost" not in audit.ranges:
        return []
    currency, cost, baseline = audit.about.currency, audit.ranges["cost"], audit.cost_without_model
    which = "these" if audit.rows and audit.test_prevalence is None else "every"
    said = f"{_amounts(cost, currency)} for {which} {audit.priced_rows:,} rows."
    if baseline is None:
        return [Callout("Costs", said)]
    rule = audit.rule_without_model or "the cheaper of flagging nothing and flagging everyone"
    loses = _loses_money(audit)
    verdict = (
        ", which is cheaper than the model"
        if loses
        else ", which may be cheaper than the model" * _above(cost.high, baseline)
    )
    said += f" With no model, {rule} costs {money(baseline, currency)}{verdict}."
    return [Callout("Costs", said, "warning" if loses else "plain")]


def _loses_money(audit: AuditResult) -> bool:
    baseline = audit.cost_without_model
    return baseline is not None and _above(audit.ranges["cost"].low, baseline)


def _above(cost: float, other: float) -> bool:
    return cost > other and not math.isclose(cost, other)


def _amounts(span: Range, currency: str | None) -> str:
    low, high = money(span.low, currency), money(span.high, currency)
    return low if low == high else f"From {low} to {high}"


def _ask(audit: AuditResult) -> list[Block]:
    wanted = dict.fromkeys(finding.ask_for for finding in audit.findings)
    said = "; ".join(wanted)
    return [Callout("Ask for", f"{said[0].upper()}{said[1:]}.")] if wanted else []


def _questions(audit: AuditResult) -> Table:
    applying = answers(audit)
    rows = [
        (one.question, "OPEN" if one.open else "known", one.answer)
        for one in audit.questions
        if one.key in applying
    ]
    return Table(("", "", ""), rows, (0, 1, 2))


def _rounding(audit: AuditResult) -> list[Block]:
    rows = [
        (spoken(name), claim.text, _unrounded(claim))
        for name, claim in audit.claims.items()
        if claim.low < claim.high
    ]
    return [Table(("", "quoted", "could be rounded from"), rows)] if rows else []


def _unrounded(claim: Claim) -> str:
    """`96.05% to 96.15%`."""
    scale, sign = (100, "%") if "%" in claim.text else (1, "")
    decimals = 1 - round(math.log10(scale * (claim.high - claim.low)) + 0.1)
    ends = (round(scale * end, decimals) + 0.0 for end in (claim.low, claim.high))
    return blocks.span(*(f"{end:,.15g}{sign}" for end in ends))
