"""How a task with many classes is measured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analyses.decision.result import DecisionResult
from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Expr
from fourfold.engine.tally import Tally
from fourfold.engine.units import Key, Query, totals
from fourfold.measures.catalog import means
from fourfold.measures.context import CERTAIN, Context
from fourfold.measures.counts import CountTable
from fourfold.measures.evaluator import Evaluator, Family, RowLoss, Undefined, overall
from fourfold.measures.registry import metrics_of
from fourfold.measures.spec import MacroRanking, MetricSpec
from fourfold.report.result import About, ReportResult
from fourfold.tasks.classification.metrics import averages, class_rows
from fourfold.tasks.classification.result import Mixup
from fourfold.tasks.multiclass.cost import ClassCost
from fourfold.tasks.multiclass.counts import (
    ClassCountMetrics,
    answered,
    class_count_metrics,
    majority_class_counts,
)
from fourfold.tasks.multiclass.scores import (
    ClassScoringRules,
    MacroRankings,
    class_scoring_rules,
    one_vs_rest,
    scores_together,
)

_MOST_MIXUPS = 10


class MulticlassEvaluator(Evaluator):
    @property
    def metrics(self) -> Sequence[MetricSpec]:
        return [
            *class_count_metrics(),
            *class_scoring_rules(),
            means.cost,
            *metrics_of(MacroRanking),
        ]

    def families(self, context: Context) -> Sequence[Family]:
        model, counts = context.model, ClassCountMetrics(context)
        families: list[Family] = [counts]
        if model.scores and not model.probabilities:
            rules = [rule for rule in class_scoring_rules() if rule.needs_probabilities]
            families.append(Undefined(context, rules, model.not_probabilities))
        if model.scores:
            families.append(ClassScoringRules(context, counts))
        if context.options.costs:
            families.append(ClassCost(context, counts))
        return [*families, MacroRankings(context)]

    def describe(self, context: Context, about: About) -> ReportResult:
        counts, *_, rankings = families = self.families(context)
        assert isinstance(counts, ClassCountMetrics)
        assert isinstance(rankings, MacroRankings)
        context.source.declare([Query(maxima=_least_chance(context))])
        metrics, size = overall(context, families), len(context.sample.classes)
        tally, table = counts.confusions(None), _of_one_group(context, counts.table(None))
        rows = tally.dense("rows", truth=size)
        per_class = class_rows(context, table, rows, majority_class_counts(table.counts))
        if context.model.scores:
            each = {metric.part.name: own for metric, (_, own) in rankings.by_metric.items()}
            ranked = zip(per_class, each["roc_auc"], each["average_precision"], strict=True)
            per_class = tuple(
                replace(row, roc_auc=area, average_precision=precision)
                for row, area, precision in ranked
            )
        confusion = answered(context, tally).dense("weight", truth=size, prediction=size)
        confusion = confusion if context.source.weighted else confusion.astype(int)
        return ReportResult(
            "multiclass",
            context.sample.rows,
            about,
            "macro_f1",
            metrics,
            certain_and_wrong=_certain_and_wrong(context),
            classes=tuple(label for label in context.sample.classes if label is not None),
            confusion=tuple(map(tuple, confusion.tolist())),
            per_class=per_class,
            averages=averages(metrics),
            mixups=_mixups(context, tally, table.counts),
        )

    def row_losses(self, context: Context) -> Mapping[str, RowLoss]:
        wrong = RowLoss(lambda rows: rows.number(rows["truth"] != context.predicted(rows)), best=1)
        return {"accuracy": wrong}

    def correctness(self, context: Context) -> Mapping[str, tuple[Expr, Expr | None]]:
        return {"accuracy": (lambda rows: rows["truth"] == context.predicted(rows), None)}

    def rankings(self, context: Context) -> Iterable[Ranking]:
        return (one_vs_rest(context, code) for code in range(len(context.model.scores)))

    def decide(self, context: Context) -> DecisionResult | None:
        from fourfold.tasks.multiclass.decision import decide_class

        if not scores_together(context):  # which choosing the cheapest class needs
            context = replace(context, model=replace(context.model, scores=(), true_rank=None))
        return decide_class(context)


EVALUATOR = MulticlassEvaluator()


def _least_chance(context: Context) -> dict[str, Expr]:
    """The maximum that gives the lowest probability of a true class, with its sign changed."""
    true_rank = context.model.true_rank
    if not (context.model.probabilities and true_rank):
        return {}
    return {"minus_chance": lambda rows: rows[true_rank.chance] * -1}


def _certain_and_wrong(context: Context) -> int:
    """The rows whose true class got no chance. Seldom any, which a maximum shows with no pass."""
    maxima = _least_chance(context)
    if not maxima or -context.source.reduce({}, maxima=maxima)["minus_chance"][0] >= CERTAIN:
        return 0
    sure = Key(lambda rows: maxima["minus_chance"](rows) > -CERTAIN, 2)
    return int(totals(context.source, sure=sure)["rows"][1])


def _of_one_group(context: Context, table: CountTable) -> CountTable:
    """The table of all the rows, by class alone, with units only where the rows are dependent."""
    counts, squares = (
        Counts(*(cell[0] for cell in one.cells)) for one in (table.counts, table.squares)
    )
    dependent = table.per_unit[: len(context.dependence)]
    return CountTable(
        counts, squares, [one.map(lambda cell: cell[:, 0]) for one in dependent], table.timed
    )


def _mixups(context: Context, tally: Tally, counts: Counts) -> tuple[Mixup, ...]:
    wrong = tally.take(tally["truth"] != tally["prediction"])
    worst = wrong.take(np.argsort(-wrong["weight"], kind="stable")[:_MOST_MIXUPS])
    labels: Mapping[int, Any] = dict(
        enumerate((*context.sample.classes, *context.model.non_answers))
    )
    return tuple(
        Mixup(
            labels[truth],
            labels[prediction],
            plain_count(weight),
            float(weight / counts.positives[truth]),
        )
        for truth, prediction, weight in zip(
            worst["truth"], worst["prediction"], worst["weight"], strict=True
        )
    )
