"""How a binary task is measured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.decision.result import DecisionResult
from fourfold.engine.counts import plain_count
from fourfold.engine.ranking import Ranking
from fourfold.engine.rows import Array, Column, Expr, Rows, column
from fourfold.engine.units import Key
from fourfold.measures.catalog import means
from fourfold.measures.context import CERTAIN, Context
from fourfold.measures.counts import FourCountMetrics
from fourfold.measures.evaluator import Evaluator, Family, RowLoss, Undefined, overall
from fourfold.measures.ranking import RankingMetrics
from fourfold.measures.registry import metrics_of
from fourfold.measures.spec import CalibrationMetric, CountMetric, MetricSpec, RankingMetric
from fourfold.report.result import About, ReportResult
from fourfold.tasks.binary.cost import BinaryCost
from fourfold.tasks.binary.losses import BinaryScoringRules, binary_scoring_rules, class_sizes
from fourfold.tasks.classification.metrics import both_classes
from fourfold.tasks.classification.result import Balance

# Below this share in the smaller class, accuracy is never the headline.
RARE = 0.15

_NO_THRESHOLD = "the scores are not probabilities, and no threshold was given"
_NO_SCORES = "it needs scores, and only labels were given"


class BinaryEvaluator(Evaluator):
    @property
    def metrics(self) -> Sequence[MetricSpec]:
        ranking, calibration = metrics_of(RankingMetric), metrics_of(CalibrationMetric)
        return [
            *metrics_of(CountMetric),
            *ranking,
            *binary_scoring_rules(),
            means.cost,
            *calibration,
        ]

    def families(self, context: Context) -> Sequence[Family]:
        model, costs = context.model, context.options.costs
        counts = context.flagged and FourCountMetrics(context, context.flagged)
        families: list[Family] = [
            counts or Undefined(context, metrics_of(CountMetric), _NO_THRESHOLD),
            RankingMetrics(context)
            if model.scores
            else Undefined(context, metrics_of(RankingMetric), _NO_SCORES),
            BinaryScoringRules(context)
            if model.probabilities
            else Undefined(context, binary_scoring_rules(), model.not_probabilities or _NO_SCORES),
        ]
        if costs and counts:
            families.append(BinaryCost(context, costs, counts))
        elif costs:
            families.append(Undefined(context, [means.cost], _NO_THRESHOLD))
        return families

    def describe(self, context: Context, about: About) -> ReportResult:
        counts, *_ = families = self.families(context)
        metrics, sizes = overall(context, families), class_sizes(context, None)
        rows, weights = sizes["rows"][0], sizes["weight"][0]
        negative, positive = context.sample.classes
        assert positive is not None
        balance = Balance(
            positive, negative, int(rows[1]), int(rows[0]), *map(plain_count, weights[::-1])
        )
        table = counts.table(None) if isinstance(counts, FourCountMetrics) else None
        per_class, averaged = both_classes(context, table, rows) if table else ((), {})
        return ReportResult(
            "binary",
            context.sample.rows,
            replace(about, from_labels=bool(context.model.prediction)),
            headline(balance.prevalence, bool(context.model.scores)),
            metrics,
            threshold=context.threshold,
            counts=table.counts.at(0) if table else None,
            balance=balance,
            certain_and_wrong=_certain_and_wrong(context),
            per_class=per_class,
            averages=averaged,
        )

    def rows(self, context: Context, groups: Key | None) -> Array:
        rows: Array = class_sizes(context, groups)["rows"].sum(-1)
        return rows

    def row_losses(self, context: Context) -> Mapping[str, RowLoss]:
        """Both are rates within a true class, so a slice is not weak for having more positives."""
        flagged = _flags_to_judge_by(context)
        if flagged is None:
            return {}
        return {
            "recall": RowLoss(lambda rows: rows.number(~flagged(rows)), column("truth"), best=1),
            "false_alarm_rate": RowLoss(lambda rows: rows.number(flagged(rows)), _is_negative),
        }

    def correctness(self, context: Context) -> Mapping[str, tuple[Expr, Expr | None]]:
        if (flagged := context.flagged) is None:
            return {}

        def right(rows: Rows) -> Column:
            return flagged(rows) == rows["truth"]

        among = {"accuracy": None, "recall": column("truth"), "specificity": _is_negative}
        return {name: (right, rows) for name, rows in among.items()}

    def rankings(self, context: Context) -> Iterable[Ranking]:
        return [context.ranking]

    def drift_signals(self, context: Context) -> Sequence[str]:
        """PR-AUC alone is too noisy, with rare positives, to show a change in time to act on it."""
        ranked, counted = bool(context.model.scores), bool(context.flagged)
        return [*["roc_auc"] * ranked, *["recall", "flag_rate"] * counted, "prevalence"]

    def decide(self, context: Context) -> DecisionResult | None:
        from fourfold.analyses.decision.binary import decide_binary

        return decide_binary(context)


EVALUATOR = BinaryEvaluator()


def headline(prevalence: float, scored: bool) -> str:
    if prevalence < RARE:
        return "average_precision" if scored else "f1"
    return "roc_auc" if scored else "balanced_accuracy"


def _is_negative(rows: Rows) -> Column:
    return ~rows["truth"]


def _certain_and_wrong(context: Context) -> int:
    if not context.model.probabilities:
        return 0
    sure = context.ranking.counts([CERTAIN, 1.0], "rows")
    return int(sure.missed[0] + sure.false_alarms[1])


def _flags_to_judge_by(context: Context) -> Expr | None:
    """The model's own; if its threshold catches nothing, a cut that catches half the positives."""
    if context.model.prediction or not context.ranking.steps.positives:
        return context.flagged
    ranking, threshold = context.ranking, context.threshold
    if threshold is not None and ranking.counts([threshold]).caught[0]:
        return context.flagged
    steps = ranking.steps
    middle = ranking.positive_entries[np.argmax(steps.caught <= steps.positives / 2)]
    return context.flagged_at(ranking.scores[middle])
