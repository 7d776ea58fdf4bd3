"""What the audit of a claim says."""

import math

from fourfold.checks.claims import quoted
from fourfold.checks.section import check_sections, warnings
from fourfold.commands.audit.result import AuditResult, Claim, Range
from fourfold.measures.result import FourCounts
from fourfold.measures.section import footnotes, metric_table, spoken, title
from fourfold.render.blocks import Block, Callout, Document, Paragraph, Section, Table
from fourfold.render.wording import count, listed, money, percent
from fourfold.tasks.binary.section import four_counts, outcome

_FIRST = ("recall", "precision", "f1", "accuracy", "cost")
_RANGED = ("recall", "precision", "f1", "accuracy")
_CELLS = ("caught", "missed", "false_alarms", "correct_passes")
_NOT_ABOUT_FLAGS = {
    *("rows", "positives", "negatives", "prevalence", "roc_auc", "average_precision"),
    *("brier", "log_loss", "ece", "calibration_slope", "calibration_intercept"),
}
_NO_INTERVAL = "no interval: "


def document(audit: AuditResult) -> Document:
    restated = audit.test_prevalence is not None
    usual = (*_FIRST, *["npv"] * restated)
    first = [name for name in (*audit.claims, *usual) if name in audit.metrics]
    rest = [name for name in audit.metrics if name not in first] if audit.counts or restated else []
    sections = [
        Section("notes", None, _restating(audit), detail=False),
        Section("verdict", None, _verdict(audit), detail=False),
        Section("headline", None, _metrics(audit, first), detail=False),
        Section("ranges", None, _ranges(audit), detail=False),
        Section("advice", None, [*_cost(audit), *warnings(audit.findings), *_ask(audit)], False),
        Section("questions", "Five questions", [_questions(audit)], detail=False),
        Section("metrics", "More metrics", _metrics(audit, rest)),
        Section("rounding", "How the figures were read", _rounding(audit)),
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
    if audit.counts:
        return [Paragraph(_outcome(audit, audit.counts), "lead"), four_counts(audit.counts)]
    still_open = sum(question.open for question in audit.questions)
    said = (
        "The claim may be true, but it does not show that the model is good."
        if audit.findings or _loses_money(audit)
        else "Nothing in the claim points to a trap."
    )
    if still_open:
        said += f" Of the five questions below, it leaves {still_open} open."
    return [Paragraph(said, "lead")]


def _outcome(audit: AuditResult, counts: FourCounts) -> str:
    """Restated counts may be fractions of a row, so they are told as shares."""
    if audit.test_prevalence is None or audit.metrics["precision"].undefined:
        return f"By these figures the model {outcome(counts)}."
    recall, precision = (percent(audit.metrics[name].value) for name in ("recall", "precision"))
    return (
        f"In production the model would catch {recall} of the positives, and {precision} of its "
        "flags would be right."
    )


def _metrics(audit: AuditResult, names: list[str]) -> list[Block]:
    if not names:
        return []
    metrics, about = audit.metrics, audit.about
    shown = [name for name in dict.fromkeys(names) if not metrics[name].undefined]
    lacking: dict[str, list[str]] = {}
    for name in shown:
        if (method := metrics[name].method or "").startswith(_NO_INTERVAL):
            lacking.setdefault(method.removeprefix(_NO_INTERVAL), []).append(spoken(name))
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
    """Only what the claims say anything about."""
    if audit.counts:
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
    if not cells + shares or audit.claims.keys() <= _NOT_ABOUT_FLAGS:
        return []
    return [Table(("The figures allow", "at least", "at most"), cells + shares)]


def _cost(audit: AuditResult) -> list[Block]:
    if "cost" not in audit.ranges:
        return []
    currency, cost, idle = audit.about.currency, audit.ranges["cost"], audit.cost_without_model
    which = "these" if audit.rows and audit.test_prevalence is None else "every"
    said = f"{_amounts(cost, currency)} for {which} {audit.priced_rows:,} rows."
    if idle is None:
        return [Callout("Costs", said)]
    rule = audit.rule_without_model or "the cheaper of flagging nothing and flagging everyone"
    loses = _loses_money(audit)
    verdict = (
        ", which is cheaper than the model"
        if loses
        else ", which may be cheaper than the model" * _above(cost.high, idle)
    )
    said += f" With no model, {rule} costs {money(idle, currency)}{verdict}."
    return [Callout("Costs", said, "warning" if loses else "plain")]


def _loses_money(audit: AuditResult) -> bool:
    idle = audit.cost_without_model
    return idle is not None and _above(audit.ranges["cost"].low, idle)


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
    rows = [(one.question, "OPEN" if one.open else "known", one.answer) for one in audit.questions]
    return Table(("", "", ""), [row for row in rows if row[2] != "Does not apply."], (0, 1, 2))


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
    return " to ".join(f"{end:,.15g}{sign}" for end in ends)
