"""What claims about many classes establish. No table of counts is sought."""

import math
from collections.abc import Mapping, Sequence

from fourfold.commands.audit.result import AuditResult, QuestionKey
from fourfold.measures.catalog.counts import balanced_accuracy
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import CalibrationMetric, CountMetric, MacroRanking, MetricSpec
from fourfold.tasks.claims import Answer, wilson_estimate
from fourfold.tasks.classification.claims import ClassificationRules, chance_level


class MulticlassRules(ClassificationRules):
    task = "multiclass"
    baseline_rule = "always naming the commonest class"

    @property
    def metrics(self) -> Sequence[MetricSpec]:
        """With calibration, which others quote for the predicted class's probability."""
        return [*super().metrics, *metrics_of(CalibrationMetric)]

    def estimate(self, metric: MetricSpec, value: float, audit: AuditResult) -> Estimate:
        if metric is balanced_accuracy:  # it rests on the smallest class, which cannot be claimed
            return wilson_estimate(value, 0, audit.about.level)
        return super().estimate(metric, value, audit)

    def baseline(self, metric: MetricSpec, audit: AuditResult) -> float:
        """Known only where it depends on neither the number of classes nor their sizes."""
        if isinstance(metric, MacroRanking):
            return float(metric.part.baseline(math.nan))
        if isinstance(metric, CountMetric) and metric.many_classes:
            return chance_level(metric)
        return math.nan

    def answers(self, audit: AuditResult) -> Mapping[QuestionKey, Answer]:
        return {"balance": Answer(True, "Ask how many test rows each class had.")}


RULES = MulticlassRules()
