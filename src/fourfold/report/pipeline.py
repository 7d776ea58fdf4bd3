"""Measure a model, run every analysis that the data allows, and gather one report."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.analyses.analysis import Analysis
from fourfold.analyses.leakage.perfection import near_perfect
from fourfold.analyses.registry import ANALYSES
from fourfold.checks.run import examine
from fourfold.engine.partial import holds
from fourfold.engine.rows import column
from fourfold.io.table import InputTable
from fourfold.measures.context import Context, with_plan
from fourfold.measures.prevalence import restate
from fourfold.prepare.sample import Sample
from fourfold.report.result import About, ReportResult
from fourfold.spec.notes import Note
from fourfold.spec.options import Options
from fourfold.spec.roles import Roles
from fourfold.version import __version__

_FROM_LABELS = Note(
    "counts-from-labels",
    "The counts come from the given labels, not from the threshold.",
    shareable=True,
)
_FEW_TIMES = Note(
    "few-times",
    "There are too few distinct times for the intervals to allow for order in time.",
    shareable=True,
)
_ON_A_GRID = Note(
    "grid",
    "The rows are too many to hold, so values were ranked on a fine grid; counts and sums are "
    "exact.",
    shareable=True,
)


def contexts(sample: Sample, options: Options) -> list[Context]:
    """One for each model, sharing one scan plan."""
    if options.prevalence is not None:
        sample = restate(sample, options.prevalence)
    sample = with_plan(sample)
    each: Sequence[Context] = [Context(sample, model, options) for model in sample.models]
    for analysis in _applying(each[0]):
        each = analysis.prepare(each)
    return list(each)


def report_on(context: Context, table: InputTable, roles: Roles) -> ReportResult:
    """The whole report. The other columns are read only to explain a near-perfect result."""
    report = analyse(context)
    if table.columns and near_perfect(report):
        from fourfold.analyses.leakage.compute import with_leaking_columns

        report = with_leaking_columns(report, table, roles, context.options)
    return examine(report)


def analyse(context: Context) -> ReportResult:
    """Everything but the findings, which read this."""
    analyses = _applying(context)
    context.source.declare(query for analysis in analyses for query in analysis.needs(context))
    report = context.evaluator.describe(context, about(context))
    on_a_grid = any(estimate.error_bound is not None for estimate in report.metrics.values())
    if on_a_grid and holds(context.source, column("row")):  # a summary has a note of its own
        report = replace(report, about=report.about.noting(_ON_A_GRID))
    report = replace(report, hygiene=context.sample.hygiene)
    for analysis in analyses:
        report = analysis.run(context, report)
    for analysis in analyses:
        report = analysis.revise(context, report)
    return report


def _applying(context: Context) -> list[Analysis]:
    return [one.analysis for one in ANALYSES if one.applies(context)]


def about(context: Context) -> About:
    sample, options, model = context.sample, context.options, context.model
    notes = [*sample.notes, *model.notes]
    if sample.boolean_truth and model.prediction and options.threshold is not None:
        notes.append(_FROM_LABELS)
    if sample.timed and len(context.dependence) == sample.clustered:
        notes.append(_FEW_TIMES)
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
        left_out=sample.left_out,
        output_range=(float(model.low), float(model.high)) if model.scores else None,
        weighted=sample.source.weighted,
        resampled=tuple(units.name for units in context.units),
        dated=sample.dated,
        prevalence=options.prevalence,
        currency=options.costs.currency if options.costs else None,
    ).noting(*notes)
