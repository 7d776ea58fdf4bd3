"""Several models on the same rows: which is better, and how sure that is."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fourfold.commands.compare.compared import ComparedModel
from fourfold.commands.compare.differences import differences, reversals
from fourfold.commands.compare.result import Budget, ComparisonResult, Difference
from fourfold.errors import InputError, option
from fourfold.measures.context import Context
from fourfold.measures.registry import METRICS
from fourfold.render import wording
from fourfold.report.result import ReportResult


def compare_reports(
    contexts: Sequence[Context], reports: Sequence[ReportResult]
) -> ComparisonResult:
    """Each model after the first is set against the first."""
    if reports[0].labels and reports[0].labels.biased:
        return _without_verdict(reports, [context.model.name for context in contexts])
    budget = _budget(contexts, reports)
    first, *others = models = [
        ComparedModel(*pair, budget) for pair in zip(contexts, reports, strict=True)
    ]
    compared = differences(first, others)
    metric = _deciding_metric(reports, compared)
    sign = METRICS[metric].sign
    deciding = [row for row in compared if row.metric == metric]
    best = max(
        deciding,
        key=lambda row: (row.verdict == "better", row.verdict != "worse", sign * row.value),
    )
    challenger = next(one for one in others if one.name == best.model)
    leader, trailer = (challenger, first) if sign * best.value > 0 else (first, challenger)
    caught = {one.name: one.at_budget.caught for one in models if one.at_budget}
    cut = metric == "cost" and not first.report.about.from_labels
    priced_at = first.context.options.threshold if cut else None
    return ComparisonResult(
        first.report.task,
        first.report.rows,
        replace(first.report.about, model=" against ".join(one.name for one in models)),
        {one.name: one.report for one in models},
        best.verdict,
        best.model,
        metric,
        None if best.verdict == "not proven" else leader.name,
        compared,
        {one.name: one.values[metric] for one in models},
        _footing(first, priced_at) if metric == "cost" else None,
        Budget(budget, caught) if budget else None,
        reversals(leader, trailer, metric),
        priced_at=priced_at,
    )


def _without_verdict(reports: Sequence[ReportResult], names: Sequence[str]) -> ComparisonResult:
    """A comparison on rows that one model let have a label, which flatter it or the other."""
    first = reports[0]
    return ComparisonResult(
        first.task,
        first.rows,
        replace(first.about, model=" against ".join(names)),
        dict(zip(names, reports, strict=True)),
        "not proven",
        names[1],
        first.headline,
        None,
        (),
        dict.fromkeys(names, math.nan),
    )


def _footing(first: ComparedModel, given: float | None) -> str | None:
    if first.decided_cost:
        return "Each model is priced under its own best rule, free of hindsight."
    if given is None:
        return None
    return f"Each model is priced at the threshold given, {wording.threshold(given)}."


def _deciding_metric(reports: Sequence[ReportResult], compared: Sequence[Difference]) -> str:
    """Money if priced, else the headline; where only some have scores, that of the labels."""
    headlines = [report.headline for report in reports]
    for name in ("cost", *headlines, "accuracy"):
        if sum(row.metric == name for row in compared) == len(reports) - 1:
            return name
    raise InputError(
        "The models have no metric in common that is defined on these rows.",
        fix=f"check that the truth has both classes, and give {option('threshold')} for "
        "scores that are not probabilities.",
    )


def _budget(contexts: Sequence[Context], reports: Sequence[ReportResult]) -> int | None:
    """The rows that each model may flag: the user's limit, else as many as there are positives."""
    balance, options, unit = reports[0].balance, contexts[0].options, contexts[0].review_weight
    rows = round(contexts[0].weight / unit)
    if (
        balance is None
        or not balance.positive_rows
        or not all(context.model.scores for context in contexts)
    ):
        return None
    if (capacity := options.capacity) and not capacity.per:
        return min(math.floor(capacity.size * (rows if capacity.share else 1) + 1e-9), rows) or None
    return min(options.top[0], rows) if options.top else max(round(balance.positives / unit), 1)
