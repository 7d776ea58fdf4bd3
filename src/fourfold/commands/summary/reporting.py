"""A report on a summary: the usual analyses on its cells, set right by its exact sums."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fourfold.commands.summary.data import SummaryData, centre_of
from fourfold.commands.summary.questions import allowed, notes_on
from fourfold.commands.summary.source import Cellular
from fourfold.commands.summary.standing_in import study_of, valued
from fourfold.engine.rows import column
from fourfold.engine.tally import Tally
from fourfold.measures.catalog import means
from fourfold.measures.context import Context
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ErrorMetric
from fourfold.report.pipeline import about, analyse
from fourfold.report.result import ReportResult
from fourfold.spec.options import Options
from fourfold.tasks.binary.losses import binary_scoring_rules
from fourfold.tasks.regression.diagnostics import by_size, size_bands
from fourfold.tasks.regression.result import NaiveBaseline


def report_on(summary: SummaryData, options: Options) -> ReportResult:
    context = study_of(summary, allowed(summary, options))
    result = _ANALYSES[summary.header.task](summary, context)
    # The note on the grid gives way to the summary's own.
    notes = (*notes_on(summary.header), *about(context).notes)
    return replace(result, about=replace(result.about, notes=notes))


def _binary(summary: SummaryData, context: Context) -> ReportResult:
    result = analyse(context)
    if not context.model.probabilities or (result.labels and result.labels.biased):
        return result
    table = summary.tables["scores"]
    sums = {name: table.dense(name, positive=2) for name in ("weight", *context.losses)}
    if share := context.options.prevalence:
        sums = {name: each / sums["weight"] * [1 - share, share] for name, each in sums.items()}
    totals = {name: each.sum() for name, each in sums.items()}
    return _with_values(
        result, {metric.name: float(metric(totals)) for metric in binary_scoring_rules()}
    )


def _multiclass(summary: SummaryData, context: Context) -> ReportResult:
    """Choosing the cheapest class needs a row's scores together, so the decision goes by labels."""
    result = analyse(replace(context, model=replace(context.model, scores=(), true_rank=None)))
    if not context.model.scores:
        return result
    result = replace(
        context.evaluator.describe(context, about(context)),
        decision=result.decision,
        labels=result.labels,
        no_rule=result.no_rule,
        hygiene=result.hygiene,
    )
    macros = {f"macro_{name}": _macro(result, name) for name in ("roc_auc", "average_precision")}
    result = replace(result, metrics={**result.metrics, **macros})
    if not context.model.probabilities:
        return result
    totals = _totals(summary.tables["standing"])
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


def _regression(summary: SummaryData, context: Context) -> ReportResult:
    """Truth and error are kept together only in bands; each alone is on a fine grid."""
    sums, misses = _totals(summary.tables["errors"]), summary.tables["misses"]
    values = {
        metric.name: float(metric(sums))
        for metric in metrics_of(ErrorMetric)
        if not metric.needs_tolerance
    }
    result = _with_values(analyse(context), {**values, "max_error": float(misses["high"].max())})
    truths = valued(summary.tables["truths"], "truth", {}, dealt=False)
    idle = _alone(summary, context, truths, {"prediction": truths.columns["truth"]})
    sizes = valued(misses, "prediction", {}, dealt=False)
    median = _alone(summary, context, sizes, {"truth": np.zeros(len(misses))})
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
        mean=centre_of(summary.header) + offset,
        median=idle.regression.median,
        rivals=tuple(_rival(one, metrics[one.metric]) for one in result.regression.rivals),
        by_size=by_size(context, size_bands(context, column("truth"), *summary.header.truth_range)),
        bands_by="truth",
    )
    return replace(result, headline=idle.headline, metrics=metrics, regression=detail)


def _alone(
    summary: SummaryData, context: Context, table: Cellular, rest: Mapping[str, np.ndarray]
) -> ReportResult:
    """The report on one fine table, with the column that it lacks filled in."""
    table = replace(table, columns={**table.columns, **rest})
    fine = study_of(summary, context.options, [table])
    return fine.evaluator.describe(fine, about(fine))


def _rival(rival: NaiveBaseline, own: Estimate) -> NaiveBaseline:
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


_ANALYSES: Mapping[str, Callable[[SummaryData, Context], ReportResult]] = {
    "binary": _binary,
    "multiclass": _multiclass,
    "regression": _regression,
    "graded": lambda summary, context: analyse(context),
}
