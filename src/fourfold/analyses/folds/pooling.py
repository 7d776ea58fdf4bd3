"""The downward bias of metrics on pooled out-of-fold predictions.

A fold with more than its share of positives is scored by a model that trained on fewer, and so
gets lower scores. Where the features say little, that offset decides the order of the pooled rows:
leave-one-out gives noise a ROC-AUC of 0. Pairs of rows within a fold are free of it.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.analyses.folds.result import Folds
from fourfold.engine.ranking import Ranking
from fourfold.measures.context import FINE_CELLS, Context
from fourfold.measures.evaluator import with_rescalings
from fourfold.measures.registry import METRICS, base_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import (
    CalibrationMetric,
    MacroRanking,
    MetricSpec,
    RankingMetric,
    ScoringRule,
)
from fourfold.report.result import ReportResult
from fourfold.spec.notes import Note
from fourfold.stats.logistic import log_odds

_LEAST_BIAS = 0.02
# A fold's average precision runs high on fewer positives than this.
_FEWEST_POSITIVES = 10
# Each row also trains the other folds' models, which doubles the variance on noise. So this many
# half-widths of the interval are three standard errors.
_FAR = 2.2
# Leaving rows out moves a model's slopes too, which together may count this many times its offset.
_LEVERAGE = 6

_WITHHELD = Estimate(
    math.nan,
    undefined="each fold's model trained on a different class balance, which distorts the order "
    "of the pooled scores (use 5 or 10 stratified folds)",
)
_NO_RULE = "pooled-folds"
_CAUTION = "unreliable: pooling these folds biases the figure, so the model may do better"
_WITHIN = (
    "Pooling these folds' scores distorts their order, so ROC-AUC and PR-AUC are measured within "
    "each fold. Counts and curves are of the pooled rows."
)


def without_pooling_bias(report: ReportResult, tested: Context) -> ReportResult:
    """Where pooling biases the ranking, it is measured within folds, or withheld if none holds
    both classes. `tested` holds each fold's test rows."""
    folds = report.folds
    if folds is None or len(folds.folds) < 2 or "kappa" not in report.metrics:
        return report
    area = report.metrics.get("roc_auc") or report.metrics.get("macro_roc_auc")
    if area and area.high < 0.5 and _scores_inverted(area, folds, tested):
        return report
    if area and not area.undefined and _ranking_biased(area, folds, tested):
        report = _with_cautions(report, folds)
        return _within_folds(report, folds) if _fold_mean(folds) else _unranked(report)
    if report.metrics["kappa"].high < 0 and not _labels_inverted(folds):
        return _with_cautions(report, folds)
    return report


def _fold_mean(folds: Folds, name: str = "roc_auc") -> Estimate | None:
    across = folds.metrics.get(name)
    return across.mean if across and across.folds > 1 else None


def _on_training_rows(folds: Folds, name: str) -> float:
    """NaN for saved predictions."""
    values = [fold.training.get(name, math.nan) for fold in folds.folds]
    known = [value for value in values if not math.isnan(value)]
    return float(np.mean(known)) if known else math.nan


def _labels_inverted(folds: Folds) -> bool:
    if folds.folds[0].training:
        return _on_training_rows(folds, "kappa") < -_LEAST_BIAS
    within = _fold_mean(folds, "kappa")
    return within is not None and within.high < 0


def _scores_inverted(pooled: Estimate, folds: Folds, tested: Context) -> bool:
    """Whether something other than pooling puts ROC-AUC below chance. A model that is the right
    way round on its own training rows is not inverted."""
    if folds.folds[0].training:
        return _on_training_rows(folds, "roc_auc") < 0.5
    margin, within = pooled.high - pooled.value, _fold_mean(folds)
    if not tested.sample.boolean_truth or not (within or tested.model.probabilities):
        return False
    worst = max(pooled.value, within.value) if within else pooled.value
    offset = 1 / folds.rows if within else _offset(folds)
    return worst + _FAR * margin + _largest_bias(tested, _LEVERAGE * offset) < 0.5


def _ranking_biased(pooled: Estimate, folds: Folds, tested: Context) -> bool:
    """For the ROC-AUC of scores that are not inverted."""
    if pooled.high < 0.5:
        return True
    if within := _fold_mean(folds):
        return within.low > pooled.value and within.value > pooled.value + _LEAST_BIAS
    if not tested.sample.boolean_truth and any(fold.rows > 1 for fold in folds.folds):
        return False
    standard_error = (pooled.high - pooled.low) / 4
    return _largest_bias(tested, _offset(folds)) > max(standard_error, _LEAST_BIAS)


def _offset(folds: Folds) -> float:
    """For folds of one class each: how much rarer a class is in the training rows of its own
    folds than in those of the others."""
    rows = np.array([fold.rows for fold in folds.folds])
    trained = [fold.training_rows or folds.rows - fold.rows for fold in folds.folds]
    return float(np.average(rows / trained, weights=rows))


def _largest_bias(context: Context, offset: float) -> float:
    """How much ROC-AUC a prior shift of this size can have cost, averaged over the classes."""
    model, rankings = context.model, context.evaluator.rankings(context)
    return float(np.mean([_nearly_ordered(one, offset, model.probabilities) for one in rankings]))


def _nearly_ordered(ranking: Ranking, offset: float, probabilities: bool) -> float:
    """The share of pairs in which the negative outranks the positive by no more than the offset
    would explain. Other scores than probabilities are taken for log-odds."""
    cells = ranking.coarse(FINE_CELLS)
    negatives, positives = cells.sums["weight"]
    if not (pairs := negatives.sum() * positives.sum()):
        return 0.0
    variance = pairs / (negatives.sum() + positives.sum()) ** 2
    scores, shift = cells.low.astype(float), 1.1 * offset / variance  # with room for curvature
    if probabilities:
        with np.errstate(divide="ignore"):
            scores = log_odds(scores)
    below = np.cumsum(negatives)
    reached = np.searchsorted(scores, scores + shift, side="right") - 1
    return float(positives @ (below[reached] - below) / pairs)


def _reaching(estimate: Estimate, chance: float) -> Estimate:
    """The interval, stretched up to chance."""
    return replace(estimate, high=chance, caution=_CAUTION) if estimate.high < chance else estimate


def _is_proper(name: str) -> bool:
    """An offset changes a proper scoring rule only by its square."""
    return isinstance(spec := METRICS[name], ScoringRule) and spec.needs_probabilities


def _withholding(
    metrics: Mapping[str, Estimate], *families: type[MetricSpec]
) -> dict[str, Estimate]:
    return {
        name: _WITHHELD if isinstance(base_of(METRICS[name]), families) else one
        for name, one in metrics.items()
    }


def _with_cautions(report: ReportResult, folds: Folds) -> ReportResult:
    metrics = {
        name: one if _is_proper(name) or math.isnan(one.low) else replace(one, caution=_CAUTION)
        for name, one in report.metrics.items()
    }
    if not _labels_inverted(folds):
        metrics["kappa"] = _reaching(metrics["kappa"], 0.0)
    no_rule = _NO_RULE if report.no_rule == "inverted-score" else report.no_rule
    return replace(report, metrics=metrics, no_rule=no_rule)


def _within_folds(report: ReportResult, folds: Folds) -> ReportResult:
    area, precision = folds.metrics["roc_auc"], _fold_mean(folds, "average_precision")
    assert report.balance is not None
    enough = report.balance.positive_rows * folds.repeats >= _FEWEST_POSITIVES * len(folds.folds)
    metrics = {
        **_withholding(report.metrics, RankingMetric),
        "roc_auc": _reaching(area.mean, 0.5),
        "average_precision": precision if precision and enough else _WITHHELD,
    }
    about = report.about.noting(Note("within-folds", _WITHIN, shareable=True))
    return replace(report, metrics=with_rescalings(metrics), about=about)


def _unranked(report: ReportResult) -> ReportResult:
    """Without all that rests on the order of the scores."""
    metrics = _withholding(report.metrics, RankingMetric, MacroRanking, CalibrationMetric)
    per_class = tuple(
        replace(row, roc_auc=_WITHHELD, average_precision=_WITHHELD) if row.roc_auc else row
        for row in report.per_class
    )
    return replace(
        report,
        metrics=metrics,
        per_class=per_class,
        curves=None,
        sweep=(),
        top=(),
        calibration=None,
        decision=None,
        no_rule=_NO_RULE if report.decision else report.no_rule,
        hygiene=report.hygiene and replace(report.hygiene, training=None),
    )
