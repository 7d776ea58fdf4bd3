"""What a comparison says."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fourfold.analyses.decision import section as decision
from fourfold.analyses.decision.result import DecisionResult
from fourfold.analyses.decision.rules import GivenLabels, GivenPredictions, rule_of
from fourfold.analyses.decision.section import PLAIN_RULES, current_rule, ranking_note, rule_name
from fourfold.checks.section import check_sections, requirement_callouts, warnings
from fourfold.commands.compare.result import ComparisonResult, Difference
from fourfold.measures.section import figure, level_heading, title, with_interval
from fourfold.render.blocks import (
    Block,
    Callout,
    Document,
    OutcomeColumn,
    OutcomeTable,
    Paragraph,
    Section,
    Table,
    span,
)
from fourfold.render.wording import count, label, money, p_value, threshold
from fourfold.report.page.outcomes import current_column, outcome_table, rule_column
from fourfold.report.result import ReportResult
from fourfold.report.section import first_metrics, notes
from fourfold.tasks.registry import TASKS

_OF_THE_THRESHOLD = ("accuracy-trap", "costly-threshold")
_AT_THRESHOLD = ("recall", "precision", "f1", "accuracy")


def document(result: ComparisonResult) -> Document:
    first = next(iter(result.models.values()))
    leading = [result.decided_by, first.headline, "recall_at_budget", *first_metrics(first)[:3]]
    main = [
        row for name in dict.fromkeys(leading) for row in result.differences if row.metric == name
    ]
    rest = [row for row in result.differences if row.metric not in leading]
    sections = [
        Section("notes", None, notes(result.about), detail=False),
        Section("verdict", None, _verdict(result), detail=False),
        Section("advice", None, _advice(result), detail=False),
        Section("rules", None, _rules(result), detail=False, in_outcomes=True),
        Section("differences", None, _tables(result, main), detail=False),
        Section("reversals", "Where the leader does worse", _reversals(result)),
        Section("models", "Each model", [_each_model(result)]),
        Section("metrics", "More differences", _tables(result, rest), place="folded"),
        *check_sections(result, " of the comparison"),
        *(
            section
            for name, report in result.models.items()
            for section in check_sections(_own_findings(result, report), f" of {name}")
        ),
    ]
    heading = result.about.title or result.about.data or "Comparison"
    facts = TASKS[result.task].presenter.shared_facts(first)
    shown = [section for section in sections if section.blocks]
    return Document(heading, facts, shown, _outcomes(result))


def _verdict(result: ComparisonResult) -> list[Block]:
    if not result.differences:
        text = (
            "No verdict: the labels are missing where the scores decided, so the models cannot be "
            "compared on these rows."
        )
        return [Paragraph(text, "lead")]
    [row] = (
        one
        for one in result.differences
        if (one.model, one.metric) == (result.challenger, result.decided_by)
    )
    ahead = (row.value > 0) == (row.better == "higher")
    leader, trailer = (row.model, row.against) if ahead else (row.against, row.model)
    sign = 1 if row.value > 0 else -1
    size, low, high = (
        _figure(result, row, value)
        for value in (abs(row.value), *sorted([sign * row.low, sign * row.high]))
    )
    gap = size if math.isnan(row.low) else f"{size} ({low} to {high})"
    name = title(row.metric)
    how = f"costs {gap} less" if row.metric == "cost" else f"scores {gap} {row.better} on {name}"
    if row.verdict != "not proven":
        text = f"{leader} is better than {trailer}: it {how}."
    elif not row.value:
        text = f"Not proven: {leader} and {trailer} have the same {name} on these rows."
    else:
        text = f"Not proven: {leader} {how} than {trailer}, which may be luck."
    blocks: list[Block] = [Paragraph(text, "lead")]
    if row.rows_needed:
        blocks.append(
            Paragraph(
                f"About {row.rows_needed:,} more rows would settle a true difference of this size."
            )
        )
    return blocks + ([Paragraph(result.footing, "aside")] if result.footing else [])


def _advised_model(result: ComparisonResult) -> str:
    """The model to use: the winner or, with no winner, the model already in place."""
    return result.winner or next(iter(result.models))


def _top_scores_note(result: ComparisonResult) -> list[str]:
    """Why the advised model has two different catches, by its rule and by its highest scores."""
    name, budget = _advised_model(result), result.budget
    top = (budget.rows, budget.caught[name]) if budget else None
    return [f"{name}: {note}" for note in ranking_note(result.models[name].decision, top)]


def _priced_rules(result: ComparisonResult) -> list[tuple[str, DecisionResult | None]]:
    """Each model with the rule that it was compared under, or None for the model as it is.

    Last comes the advised model's best rule, where the comparison was not made under it.
    """
    rules = [
        (name, None if _priced_as_it_is(result, name) else report.decision)
        for name, report in result.models.items()
    ]
    name = _advised_model(result)
    best = result.models[name].decision
    other = best and not (
        best.is_baseline or isinstance(rule_of(best), GivenLabels | GivenPredictions)
    )
    return [*rules, (name, best)] if other and _priced_as_it_is(result, name) else rules


def _current_cost(result: ComparisonResult, name: str) -> float:
    """The cost of the model as it is.

    A shared comparison may give it rounded where the model's report has none.
    """
    if _priced_as_it_is(result, name):
        return result.values[name]
    cost = result.models[name].metrics.get("cost")
    return cost.value if cost else math.nan


def _priced_as_it_is(result: ComparisonResult, name: str) -> bool:
    """Whether it was priced by its own predictions or the user's threshold, not a chosen rule."""
    scored = result.models[name].curves is not None
    return result.decided_by == "cost" and (result.priced_at is not None or not scored)


def _rules(result: ComparisonResult) -> list[Block]:
    """The models' rules, beside the rule without a model that the saving is against."""
    advised = result.models[_advised_model(result)].decision
    if advised is None or advised.without_model_rule is None:
        return []
    rules = []
    for name, rule in _priced_rules(result):
        report = result.models[name]
        if rule:
            rules.append((name, rule_name(rule), rule.counts, rule.cost.value))
        else:
            rules.append((name, current_rule(report), report.counts, _current_cost(result, name)))
    baseline = PLAIN_RULES[advised.without_model_rule]
    rules.append(("no model", baseline, advised.without_model_counts, advised.without_model))
    counted = ("flagged", "caught") if advised.counts else ()
    rows = [
        (
            name,
            rule,
            *(count(getattr(counts, each)) if counts else "-" for each in counted),
            money(cost, result.about.currency),
        )
        for name, rule, counts, cost in rules
    ]
    table = Table(("", "rule", *counted, "expected cost"), rows, (0, 1))
    return [table, *(Paragraph(note, "aside") for note in _top_scores_note(result))]


def _outcomes(result: ComparisonResult) -> OutcomeTable | None:
    """The four counts of the first model and of the best of the others."""
    advised = result.models[_advised_model(result)]
    if not advised.balance:
        return None
    columns: list[OutcomeColumn] = []
    for name, rule in _priced_rules(result):
        if name not in (next(iter(result.models)), result.challenger):
            continue
        report = result.models[name]
        chosen = name == result.winner and not any(column.chosen for column in columns)
        if rule and rule.counts:
            columns.append(rule_column(report, name, chosen))
        elif report.counts:
            columns.append(current_column(report, name, _current_cost(result, name), chosen))
    return outcome_table(advised, columns, _top_scores_note(result), alone=False)


def _advice(result: ComparisonResult) -> list[Block]:
    name = _advised_model(result)
    advised, blocks = result.models[name], decision.advice(result.models[name])
    # Where a best rule has replaced the threshold, what is only wrong with that can wait.
    moot, choice = _OF_THE_THRESHOLD if advised.decision else (), name
    if advised.decision and result.priced_at is not None:
        moot, choice = (), f"{name}, at threshold {threshold(result.priced_at)}"
        blocks[:1] = [Callout("Best rule", do.text) for do in blocks[:1] if isinstance(do, Callout)]
    if advised.decision:
        use = Callout("Use", choice, "good") if result.winner else Callout("Keep", choice)
        blocks.insert(0, use)
        today = advised.decision.alternative("today")
        if result.priced_at is not None and today and not today.within_limits:
            text = f"At that threshold {name} flags {count(today.reviews)} rows and breaks a limit."
            blocks.insert(1, Callout("Limit", text, "critical"))
    for reversal in result.reversals:
        if reversal.difference.verdict == "worse":
            where = f"{reversal.column} is {label(reversal.value)} ({reversal.rows:,} rows)"
            blocks.append(
                Callout(
                    "Except",
                    f"{reversal.difference.model} is clearly worse where {where}.",
                    "warning",
                )
            )
    blocks += warnings(result.findings)
    for model, report in result.models.items():
        shared = () if model == name else [one.code for one in advised.findings]
        own = _own_findings(result, report).findings
        serious = [one for one in own if one.code not in (*moot, *shared)]
        blocks += warnings(serious, f"{model}: ")
    return blocks + requirement_callouts(result.requirements)


def _own_findings(result: ComparisonResult, report: ReportResult) -> ReportResult:
    """A model's report, less the findings that the comparison has told already."""
    told = [one.code for one in result.findings]
    return replace(report, findings=tuple(one for one in report.findings if one.code not in told))


def _figure(result: ComparisonResult, row: Difference, value: float, signed: bool = False) -> str:
    return "+" * (signed and value > 0) + figure(row.metric, value, result.about.currency)


def _cells(result: ComparisonResult, row: Difference) -> tuple[str, ...]:
    value, low, high = (
        _figure(result, row, value, signed=True) for value in (row.value, row.low, row.high)
    )
    if math.isnan(row.low):
        return value, "", "", "no test"
    return value, span(low, high), p_value(row.p_value), row.verdict


def _tables(result: ComparisonResult, rows: Sequence[Difference]) -> list[Block]:
    against, *others = result.models
    tables: list[Block] = []
    for model in others:
        cells = [
            (_title(result, row.metric), *_cells(result, row)) for row in rows if row.model == model
        ]
        header = ("", "difference", level_heading(result.about.level), "p", "verdict")
        if cells:
            heading = Paragraph(f"{model} minus {against}:", heads_table=True)
            tables += [heading, Table(header, cells, (0, 4))]
    cut = next(iter(result.models.values()))
    if (
        cut.threshold is not None
        and not cut.about.from_labels
        and any(row.metric in _AT_THRESHOLD for row in rows)
    ):
        text = f"Recall, precision and the like are at threshold {threshold(cut.threshold)}."
        tables.append(Paragraph(text, "aside"))
    if tables and cut.folds:
        tables.append(Paragraph("Each difference is the mean over the folds.", "aside"))
    if tables and len(others) > 1:
        tables.append(
            Paragraph(
                f"p and the verdicts allow for comparing {len(others)} models (Holm).", "aside"
            )
        )
    return tables


def _title(result: ComparisonResult, metric: str) -> str:
    return (
        f"Recall in top {result.budget.rows:,}"
        if result.budget and metric == "recall_at_budget"
        else title(metric)
    )


def _reversals(result: ComparisonResult) -> list[Block]:
    if not result.reversals:
        return []
    row = result.reversals[0].difference
    cells = [
        (
            f"{one.column} is {label(one.value)}",
            f"{one.rows:,}",
            *_cells(result, one.difference)[:2],
            one.difference.verdict,
        )
        for one in result.reversals
    ]
    header = ("where", "rows", "difference", level_heading(result.about.level), "verdict")
    return [
        Paragraph(f"{title(row.metric)} of {row.model} minus {row.against}:", heads_table=True),
        Table(header, cells, (0, 4)),
    ]


def _each_model(result: ComparisonResult) -> Table:
    headline = next(iter(result.models.values())).headline
    priced, budget = result.decided_by == "cost", result.budget
    rows = [
        (
            name,
            with_interval(headline, report.metrics[headline]),
            *([count(budget.caught[name])] if budget else []),
            *([figure("cost", result.values[name], result.about.currency)] if priced else []),
        )
        for name, report in result.models.items()
    ]
    return Table(
        (
            "",
            title(headline),
            *([f"caught in top {budget.rows:,} scores"] if budget else []),
            *["cost"] * priced,
        ),
        rows,
    )
