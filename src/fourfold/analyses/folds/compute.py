"""Results across the folds of a cross-validation."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.folds.pooling import without_pooling_bias
from fourfold.analyses.folds.result import AcrossFolds, Fold, Folds, Stability
from fourfold.engine.rows import Array
from fourfold.engine.units import Query
from fourfold.measures.bands import Groups, groups_of
from fourfold.measures.context import Context
from fourfold.measures.estimates import GroupMetrics, estimates
from fourfold.measures.registry import METRICS, base_of
from fourfold.measures.result import Estimate, Label
from fourfold.measures.spec import RankingMetric
from fourfold.prepare.result import SplitChecks
from fourfold.report.result import ReportResult
from fourfold.stats.distributions import z_for
from fourfold.stats.jackknife import Spread

_METHOD = "t across folds, Nadeau-Bengio"
_FEWEST_ROWS = 5
_TOO_SMALL = "most folds hold too few rows, or only one class"
_RUNS_HIGH = "it runs high on each fold's few rows, and so would their mean"


class AcrossSavedFolds(Analysis):
    def needs(self, context: Context) -> Iterable[Query]:
        return context.evaluator.needs(context, _folds(context))

    def run(self, context: Context, report: ReportResult) -> ReportResult:
        return replace(report, folds=across_folds(context, report.headline))

    def revise(self, context: Context, report: ReportResult) -> ReportResult:
        return without_pooling_bias(report, context)


ANALYSIS = AcrossSavedFolds()


def across_folds(context: Context, headline: str) -> Folds:
    """From saved predictions, where each fold's model is taken to have trained on all the rest."""
    folds = [Fold(label, one.rows, one.metrics, one.counts) for label, one in _measure(context)]
    return _gather(context, folds, headline, context.sample.rows, 1 / max(len(folds) - 1, 1))


def with_refits(
    report: ReportResult, tested: Context, trained: Context, sizes: Sequence[int], repeats: int
) -> ReportResult:
    """The report with its folds, from the test rows and the training rows of each.

    `sizes` counts the training rows.
    """
    # A cost for the training rows would be for other rows than the fold's.
    training = [
        one for _, one in _measure(replace(trained, options=replace(trained.options, costs=None)))
    ]
    folds = [
        Fold(label, one.rows, one.metrics, one.counts, size, _values_of(own))
        for (label, one), own, size in zip(_measure(tested), training, sizes, strict=True)
    ]
    overlap = tested.sample.rows / sum(sizes)
    across = replace(_gather(tested, folds, report.headline, report.rows, overlap), repeats=repeats)
    # The folds train on mostly the same rows, so their mean is no surer than one of them.
    parts = _parts([one.metrics[report.headline] for one in training])
    parts = parts[:, ~np.isnan(parts[0])]
    typical = Estimate(*parts.mean(1).tolist()) if parts.size else None
    hygiene = replace(
        report.hygiene or SplitChecks(), training=typical, training_metric=report.headline
    )
    return without_pooling_bias(replace(report, folds=across, hygiene=hygiene), tested)


def paired_folds(model: Folds, against: Folds, metric: str) -> tuple[float, Spread] | None:
    """The mean of model - against over the shared folds; None if fewer than two have the metric."""
    if not all(metric in one.metrics and one.metrics[metric].folds for one in (model, against)):
        return None
    own, theirs = (
        dict(
            zip(
                (fold.label for fold in one.folds),
                _by_fold(one.folds, metric, one.rows)[0],
                strict=True,
            )
        )
        for one in (model, against)
    )
    differences = np.array([own[label] - theirs[label] for label in own if label in theirs])
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2:
        return None
    return float(differences.mean()), _corrected(differences, model.overlap)


def _folds(context: Context) -> Groups:
    assert context.sample.fold is not None
    return groups_of(context.source, context.sample.fold)


def _measure(context: Context) -> list[tuple[Label, GroupMetrics]]:
    folds = _folds(context)
    measured = zip(folds.labels, context.evaluator.measure(context, folds), strict=True)
    return [(label, one) for label, one in measured if one.rows]


def _values_of(measured: GroupMetrics) -> dict[str, float]:
    return {name: estimate.value for name, estimate in measured.metrics.items()}


def _parts(each: Sequence[Estimate]) -> Array:
    return np.array([[one.value, one.low, one.high, one.baseline] for one in each]).T


def _by_fold(folds: Sequence[Fold], name: str, rows: int) -> Array:
    """Values, lows, highs and baselines. A fold's cost is restated for all the rows."""
    parts = _parts([fold.metrics[name] for fold in folds])
    return parts * rows / [fold.rows for fold in folds] if name == "cost" else parts


def _gather(
    context: Context, folds: Sequence[Fold], headline: str, rows: int, overlap: float
) -> Folds:
    metrics = {
        name: _across(folds, name, rows, overlap, context.level) for name in folds[0].metrics
    }
    if _too_small(folds):
        metrics = {name: _of_small_folds(name, across) for name, across in metrics.items()}
    stability = _stability(folds, headline, context.level) if metrics[headline].folds else None
    return Folds(headline, tuple(folds), metrics, overlap, rows, stability=stability)


def _too_small(folds: Sequence[Fold]) -> bool:
    """Whether most folds are too small, or too pure, to measure a ratio such as F1 or R²."""

    def small(fold: Fold) -> bool:
        counts = fold.counts
        return fold.rows < _FEWEST_ROWS or bool(counts and counts.positives in (0, counts.total))

    return 2 * sum(map(small, folds)) > len(folds)


def _of_small_folds(name: str, across: AcrossFolds) -> AcrossFolds:
    """Each such fold's own do-nothing rule has seen the answers, so it is no baseline."""
    if not METRICS[name].linear:
        return _withheld(_TOO_SMALL)
    if isinstance(base_of(METRICS[name]), RankingMetric):
        return across
    return replace(across, mean=replace(across.mean, baseline=math.nan))


def _across(
    folds: Sequence[Fold], name: str, rows: int, overlap: float, level: float
) -> AcrossFolds:
    metric, parts = METRICS[name], _by_fold(folds, name, rows)
    defined = np.isfinite(parts[0])
    if not defined.any():
        return _withheld(folds[0].metrics[name].undefined)
    if not metric.smooth:
        return _withheld(_RUNS_HIGH)
    values, lows, highs, baselines = parts[:, defined]
    mean, count = float(values.mean()), len(values)
    bounds = math.nan, math.nan
    if count > 1 and metric.has_interval:
        margin = _corrected(values, overlap).margin(level)
        # Folds may agree by luck, or all be perfect, but their rows are still only so many.
        again = max(sum(fold.rows for fold in folds) / rows, 1)
        down, up = (
            np.sqrt(np.nansum((end - values) ** 2) * again) / count for end in (lows, highs)
        )
        floor, ceiling = metric.range
        bounds = max(mean - max(margin, down), floor), min(mean + max(margin, up), ceiling)
    [estimate] = estimates(metric, mean, bounds, _METHOD if count > 1 else None, _mean(baselines))
    training = _mean(np.array([fold.training.get(name, math.nan) for fold in folds])[defined])
    spread = float(values.std(ddof=1)) if count > 1 else math.nan
    return AcrossFolds(estimate, spread, count, training, training - mean)


def _withheld(why: str | None) -> AcrossFolds:
    return AcrossFolds(Estimate(math.nan, undefined=why), math.nan, 0)


def _mean(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def _corrected(values: Array, overlap: float) -> Spread:
    """Folds share training rows, so their mean varies more than it seems (Nadeau, Bengio 2003)."""
    variance = values.var(ddof=1) * (1 / len(values) + overlap)
    return Spread(float(variance), 0.0, len(values) - 1.0)


def _stability(folds: Sequence[Fold], name: str, level: float) -> Stability | None:
    """Cochran's Q, with each fold's noise read from its interval, on the side in question."""
    from scipy.special import chdtrc

    parts = _parts([fold.metrics[name] for fold in folds])
    usable = np.isfinite(parts[:3]).all(0)
    if usable.sum() < 2:
        return None
    values, lows, highs, _ = parts[:, usable]
    rows = np.array([fold.rows for fold in folds])[usable]
    down, up = (values - lows) / z_for(level), (highs - values) / z_for(level)
    # A fold that happens to lack the extreme rows looks surer than it is.
    usual = np.sqrt(np.mean(((down + up) / 2) ** 2 * rows) / rows)
    centres = np.linspace(values.min(), values.max(), 201)[:, None]
    noise = np.maximum(np.where(centres < values, down, up), usual)
    with np.errstate(all="ignore"):
        misfit = np.nansum(((values - centres) / noise) ** 2, axis=1).min()
    p_value = float(chdtrc(len(values) - 1, misfit))
    return Stability(name, float(values.std(ddof=1)), float(np.sqrt(np.mean(usual**2))), p_value)
