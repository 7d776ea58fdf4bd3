"""A report on a summary: the usual analyses on its cells, set right by its exact sums."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fourfold.analysis.errors import MEAN_METRICS
from fourfold.analysis.misses import by_size
from fourfold.analysis.probabilities import LOSS_METRICS
from fourfold.analysis.report import about, analyse
from fourfold.analysis.study import Study
from fourfold.analysis.summaries.digest import Digest, centre_of
from fourfold.analysis.summaries.questions import allowed, notes_on
from fourfold.analysis.summaries.standing_in import study_of, valued
from fourfold.analysis.tasks import task_of
from fourfold.formulas import means
from fourfold.inputs.options import Options
from fourfold.inputs.standin import Cellular
from fourfold.results.estimate import Estimate
from fourfold.results.regression import Rival
from fourfold.results.report import ReportResult
from fourfold.tally.rows import column
from fourfold.tally.table import Tally


def report_on(digest: Digest, options: Options) -> ReportResult:
    study = study_of(digest, allowed(digest, options))
    result = _ANALYSES[digest.outline.task](digest, study)
    # The note on the grid gives way to the summary's own.
    said = about(study)
    return replace(result, about=replace(said, notes=(*notes_on(digest.outline), *said.notes)))


def _binary(digest: Digest, study: Study) -> ReportResult:
    result = analyse(study)
    if not study.model.probabilities or (result.labels and result.labels.biased):
        return result
    table = digest.tables["scores"]
    sums = {name: table.dense(name, positive=2) for name in ("weight", *study.losses)}
    if share := study.options.prevalence:
        sums = {name: each / sums["weight"] * [1 - share, share] for name, each in sums.items()}
    totals = {name: each.sum() for name, each in sums.items()}
    return _with_values(result, {metric.name: float(metric(totals)) for metric in LOSS_METRICS})


def _multiclass(digest: Digest, study: Study) -> ReportResult:
    """Choosing the cheapest class needs a row's scores together, so the decision goes by labels."""
    result = analyse(replace(study, model=replace(study.model, scores=(), standing=None)))
    if not study.model.scores:
        return result
    result = replace(result, **task_of(study).describe(study))
    macros = {f"macro_{name}": _macro(result, name) for name in ("roc_auc", "average_precision")}
    result = replace(result, metrics={**result.metrics, **macros})
    if not study.model.probabilities:
        return result
    totals = _totals(digest.tables["standing"])
    return _with_values(result, {"log_loss": float(means.log_loss(totals))})


def _macro(result: ReportResult, name: str) -> Estimate:
    """How the classes move together is lost, so take them to move as one."""
    macro = result.metrics[f"macro_{name}"]
    each = [one for row in result.per_class if not (one := getattr(row, name)).undefined]
    if macro.undefined:
        return macro
    low = float(np.nan_to_num([one.low for one in each]).mean())
    high = float(np.nan_to_num([one.high for one in each], nan=1.0).mean())
    return replace(macro, low=low, high=high, method="the mean of the classes' intervals")


def _regression(digest: Digest, study: Study) -> ReportResult:
    """Truth and error are kept together only in bands; each alone is on a fine grid."""
    sums, misses = _totals(digest.tables["errors"]), digest.tables["misses"]
    values = {metric.name: float(metric(sums)) for metric in MEAN_METRICS}
    result = _with_values(analyse(study), {**values, "max_error": float(misses["high"].max())})
    truths = valued(digest.tables["truths"], "truth", {}, dealt=False)
    idle = _alone(digest, study, truths, {"prediction": truths.columns["truth"]})
    sizes = valued(misses, "prediction", {}, dealt=False)
    median = _alone(digest, study, sizes, {"truth": np.zeros(len(misses))})
    metrics = {**result.metrics, "median_absolute_error": median.metrics["median_absolute_error"]}
    offset = sums["centred"] / sums["weight"]
    variance = max(sums["centred_squared"] / sums["weight"] - offset**2, 0.0)
    baselines = {name: one.baseline for name, one in idle.metrics.items()}
    baselines |= {"mse": variance, "rmse": math.sqrt(variance)}
    metrics = {name: replace(one, baseline=baselines[name]) for name, one in metrics.items()}
    assert result.regression is not None
    assert idle.regression is not None
    detail = replace(
        result.regression,
        mean=centre_of(digest.outline) + offset,
        median=idle.regression.median,
        rivals=tuple(_rival(one, metrics[one.metric]) for one in result.regression.rivals),
        by_size=by_size(study, column("truth"), *digest.outline.truth_range),
        bands_by="truth",
    )
    return replace(result, headline=idle.headline, metrics=metrics, regression=detail)


def _alone(
    digest: Digest, study: Study, table: Cellular, rest: Mapping[str, np.ndarray]
) -> ReportResult:
    """The report on one fine table, with the column that it lacks filled in."""
    table = replace(table, columns={**table.columns, **rest})
    fine = study_of(digest, study.options, [table])
    return ReportResult("regression", fine.sample.rows, about(fine), **task_of(fine).describe(fine))


def _rival(rival: Rival, own: Estimate) -> Rival:
    gap, shift = rival.difference, own.value - own.baseline - rival.difference.value
    gap = replace(gap, value=gap.value + shift, low=gap.low + shift, high=gap.high + shift)
    return replace(rival, value=own.baseline, model=own.value, difference=gap)


def _totals(table: Tally) -> dict[str, float]:
    return {name: table.total(name) for name in table.sums}


def _with_values(result: ReportResult, values: Mapping[str, float]) -> ReportResult:
    """Exact values in place of those at the cells' means, with each interval scaled to match."""
    metrics = dict(result.metrics)
    for name, value in values.items():
        near, best = metrics[name], float(name == "r2")
        if math.isnan(value):
            continue
        if near.undefined:
            metrics[name] = Estimate(value, baseline=near.baseline, method="no interval")
            continue
        scaled = near.value != best and name != "bias"
        scale = (value - best) / (near.value - best) if scaled else 1.0
        low, high = (value + (end - near.value) * scale for end in (near.low, near.high))
        metrics[name] = replace(near, value=value, low=low, high=high)
    return replace(result, metrics=metrics)


_ANALYSES: Mapping[str, Callable[[Digest, Study], ReportResult]] = {
    "binary": _binary,
    "multiclass": _multiclass,
    "regression": _regression,
    "graded": lambda digest, study: analyse(study),
}
