"""Run every analysis that the data allows, and gather one report."""

from collections.abc import Mapping
from dataclasses import replace

from fourfold.analyses.decision.compute import decide
from fourfold.analyses.folds.compute import across_folds
from fourfold.analyses.folds.pooling import without_pooling_bias
from fourfold.analyses.labels.compute import with_label_checks
from fourfold.analyses.labels.withholding import withheld
from fourfold.analyses.slices.compute import with_rows_apart
from fourfold.analyses.thresholds.compute import curves
from fourfold.checks.run import examine
from fourfold.io.table import InputTable
from fourfold.measures.context import Context
from fourfold.measures.prevalence import restate
from fourfold.measures.result import Estimate
from fourfold.prepare.sample import Sample
from fourfold.report.result import About, ReportResult
from fourfold.spec.options import Options
from fourfold.spec.roles import Roles
from fourfold.version import __version__


def contexts(sample: Sample, options: Options) -> list[Context]:
    """One for each model."""
    if options.prevalence is not None:
        sample = restate(sample, options.prevalence)
    each = [Context(sample, model, options) for model in sample.models]
    each = with_label_checks(each) if sample.classes else each
    if not sample.timed:
        return each
    from fourfold.analyses.time.incidents import with_timeline

    return with_timeline(each)


def analyse(context: Context) -> ReportResult:
    """Everything but the findings, which read this."""
    sample = context.sample
    fields = context.evaluator.describe(context)
    if sample.features:
        from fourfold.analyses.slices.compute import slice_up

        fields |= slice_up(context)
    if sample.timed:
        from fourfold.analyses.time.compute import periods
        from fourfold.analyses.time.drift import drifts
        from fourfold.analyses.time.incidents import with_cautions

        fields["metrics"] = with_cautions(context, fields["metrics"])
        fields["periods"] = periods(context)
        fields["drift"], fields["drifts"] = drifts(context, fields["headline"])
    hygiene = sample.hygiene
    if sample.training:
        from fourfold.analyses.leakage.compute import with_training

        hygiene = with_training(context, fields["headline"])
    folds = across_folds(context, fields["headline"]) if sample.fold else None
    no_rule = _no_rule(context, fields["metrics"])
    decision = None if no_rule else decide(context)
    if sample.boolean_truth and context.model.scores:
        fields["curves"] = curves(context, decision)
    report = ReportResult(
        sample.task.name,
        sample.rows,
        _noting_the_grid(about(context), fields["metrics"]),
        decision=decision,
        folds=folds,
        hygiene=hygiene,
        labels=context.labels,
        no_rule=no_rule,
        **fields,
    )
    if context.labels and context.labels.biased:
        return withheld(report, context, context.labels)
    report = without_pooling_bias(report, context)
    return with_rows_apart(report, context) if sample.apart else report


def _no_rule(context: Context, metrics: Mapping[str, Estimate]) -> str | None:
    """The finding that forbids a recommendation, where one was asked for."""
    if not (context.labels and context.options.ask_for_rule):
        return None
    if context.labels.biased or context.labels.fade:
        return "missing-labels" if context.labels.biased else "late-labels"
    if not context.sample.boolean_truth:
        return None
    name, chance = ("roc_auc", 0.5) if context.model.scores else ("kappa", 0.0)
    return "inverted-score" if metrics[name].far_below(chance) else None


def about(context: Context) -> About:
    sample, options, model = context.sample, context.options, context.model
    notes = [note.text for note in (*sample.notes, *model.notes)]
    if sample.boolean_truth and model.prediction and options.threshold is not None:
        notes.append("The counts come from the given labels, not from the threshold.")
    if sample.timed and len(context.dependence) == sample.clustered:
        notes.append(
            "There are too few distinct times for the intervals to allow for order in time."
        )
    return About(
        __version__,
        options.level,
        options.seed,
        data=sample.name,
        truth=sample.truth_name,
        model=model.name,
        column=model.column,
        places=model.places,
        derivation=model.derivation,
        id_name=sample.id_name,
        notes=tuple(notes),
        left_out=sample.left_out,
        from_labels=sample.boolean_truth and bool(model.prediction),
        output_range=(float(model.low), float(model.high))
        if model.scores or sample.task.name == "regression"
        else None,
        weighted=sample.source.weighted,
        resampled=tuple(units.name for units in context.units),
        dated=sample.dated,
        prevalence=options.prevalence,
        currency=options.costs.currency if options.costs else None,
    )


def _noting_the_grid(said: About, metrics: Mapping[str, Estimate]) -> About:
    if all(estimate.error_bound is None for estimate in metrics.values()):
        return said
    note = (
        "The rows are too many to hold, so values were ranked on a fine grid; counts and "
        "sums are exact."
    )
    return replace(said, notes=(*said.notes, note))


def report_on(context: Context, table: InputTable, roles: Roles) -> ReportResult:
    """The other columns are read only when near-perfect results call for a search for leaks."""
    result = examine(analyse(context))
    if result.checks.get("too-good-to-be-true") == "raised" and table.columns and result.hygiene:
        from fourfold.analyses.leakage.compute import giveaways

        found = giveaways(table, roles, replace(context.options, task=result.task))
        result = examine(replace(result, hygiene=replace(result.hygiene, giveaways=found)))
    return result
