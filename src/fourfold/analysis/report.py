"""Run every analysis that the data allows, and gather one report."""

from collections.abc import Mapping
from dataclasses import replace

from fourfold.analysis.apart import with_rows_apart
from fourfold.analysis.decision import decide
from fourfold.analysis.folds import across_folds
from fourfold.analysis.labels import with_label_checks
from fourfold.analysis.labels.withholding import withheld
from fourfold.analysis.pooling import without_pooling_bias
from fourfold.analysis.prevalence import restate
from fourfold.analysis.study import Study
from fourfold.analysis.sweeps import curves
from fourfold.analysis.tasks import task_of
from fourfold.inputs.options import Options
from fourfold.inputs.sample import Sample
from fourfold.results.estimate import Estimate
from fourfold.results.report import About, ReportResult
from fourfold.version import __version__


def studies(sample: Sample, options: Options) -> list[Study]:
    """One for each model."""
    if options.prevalence is not None:
        sample = restate(sample, options.prevalence)
    each = [Study(sample, model, options) for model in sample.models]
    each = with_label_checks(each) if sample.classes else each
    if not sample.timed:
        return each
    from fourfold.analysis.timeline import with_timeline

    return with_timeline(each)


def analyse(study: Study) -> ReportResult:
    """Everything but the findings, which read this."""
    sample = study.sample
    fields = task_of(study).describe(study)
    if sample.features:
        from fourfold.analysis.slices import slice_up

        fields |= slice_up(study)
    if sample.timed:
        from fourfold.analysis.drift import drifts
        from fourfold.analysis.periods import periods
        from fourfold.analysis.timeline import with_cautions

        fields["metrics"] = with_cautions(study, fields["metrics"])
        fields["periods"] = periods(study)
        fields["drift"], fields["drifts"] = drifts(study, fields["headline"])
    hygiene = sample.hygiene
    if sample.training:
        from fourfold.analysis.leaks import with_training

        hygiene = with_training(study, fields["headline"])
    folds = across_folds(study, fields["headline"]) if sample.fold else None
    no_rule = _no_rule(study, fields["metrics"])
    decision = None if no_rule else decide(study)
    if sample.task == "binary" and study.model.scores:
        fields["curves"] = curves(study, decision)
    report = ReportResult(
        sample.task,
        sample.rows,
        _noting_the_grid(about(study), fields["metrics"]),
        decision=decision,
        folds=folds,
        hygiene=hygiene,
        labels=study.labels,
        no_rule=no_rule,
        **fields,
    )
    if study.labels and study.labels.biased:
        return withheld(report, study, study.labels)
    report = without_pooling_bias(report, study)
    return with_rows_apart(report, study) if sample.apart else report


def _no_rule(study: Study, metrics: Mapping[str, Estimate]) -> str | None:
    """The finding that forbids a recommendation, where one was asked for."""
    if not (study.labels and study.options.ask_for_rule):
        return None
    if study.labels.biased or study.labels.fade:
        return "missing-labels" if study.labels.biased else "late-labels"
    if study.sample.task != "binary":
        return None
    name, chance = ("roc_auc", 0.5) if study.model.scores else ("kappa", 0.0)
    return "inverted-score" if metrics[name].far_below(chance) else None


def about(study: Study) -> About:
    sample, options, model = study.sample, study.options, study.model
    notes = [*sample.notes, *model.notes]
    if sample.task == "binary" and model.prediction and options.threshold is not None:
        notes.append("The counts come from the given labels, not from the threshold.")
    if sample.timed and len(study.dependence) == sample.clustered:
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
        from_labels=sample.task == "binary" and bool(model.prediction),
        output_range=(float(model.low), float(model.high))
        if model.scores or sample.task == "regression"
        else None,
        weighted=sample.source.weighted,
        resampled=tuple(units.name for units in study.units),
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
