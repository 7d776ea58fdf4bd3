"""Why a result may be too good: the training rows' score, and columns that give the truth away."""

from dataclasses import replace

import numpy as np

from fourfold.analyses.analysis import Analysis
from fourfold.engine.grid import Scores, rank
from fourfold.engine.rows import column
from fourfold.engine.units import Key, distribution, even_edges, totals
from fourfold.errors import InputError
from fourfold.io.table import InputTable
from fourfold.measures.bands import groups_of
from fourfold.measures.catalog.ranking import roc_auc
from fourfold.measures.context import Context
from fourfold.prepare.pipeline import prepare
from fourfold.prepare.result import LeakingColumn, SplitChecks
from fourfold.prepare.sample import Feature, Sample
from fourfold.report.result import ReportResult
from fourfold.spec.options import Options
from fourfold.spec.roles import Roles
from fourfold.stats.arithmetic import ratio

_GIVES_AWAY = 0.95
_SEPARATES = 0.99
_MOST_BINS = 100


# These move with the share of positives, which rebalanced training rows change.
_IN_TRAINING = {"average_precision": "roc_auc", "f1": "balanced_accuracy"}


class Leakage(Analysis):
    def run(self, context: Context, report: ReportResult) -> ReportResult:
        """With the model's score on its training rows."""
        assert context.sample.training is not None
        name = _IN_TRAINING.get(report.headline, report.headline)
        unpriced = replace(context.options, costs=None)
        trained = replace(context.on(context.sample.training), options=unpriced)
        [measured] = trained.evaluator.measure(trained)
        checks = replace(
            context.sample.hygiene, training=measured.metrics[name], training_metric=name
        )
        return replace(report, hygiene=checks)


ANALYSIS = Leakage()


def with_leaking_columns(
    report: ReportResult, table: InputTable, roles: Roles, options: Options
) -> ReportResult:
    """With the other columns that alone nearly reproduce the truth, if they can be read."""
    try:
        sample = prepare(table, replace(roles, by="auto"), replace(options, task=report.task))
    except InputError:  # they are no part of what was asked for
        return report
    columns = [LeakingColumn(one.name, _explained(sample, one)) for one in sample.features]
    leaking = [one for one in columns if one.explained >= _GIVES_AWAY]
    leaking.sort(key=lambda one: -one.explained)
    return replace(
        report, hygiene=replace(report.hygiene or SplitChecks(), giveaways=tuple(leaking))
    )


def _explained(sample: Sample, feature: Feature) -> float:
    """The share of the truth's variance that the column explains: an adjusted eta squared."""
    source, values = sample.source, column(feature.column)
    if feature.labels is not None:
        key: Key = groups_of(source, feature)
    elif sample.boolean_truth:  # bins would be too coarse for rare positives
        separation = abs(
            2 * float(roc_auc(rank(source, Scores(values), column("truth")).steps)) - 1
        )
        return separation if separation >= _SEPARATES else 0.0
    else:
        edges = even_edges(distribution(source, values), min(_MOST_BINS, sample.rows // 5 + 2))
        key = Key(lambda rows: rows.bin(values(rows), edges), len(edges) + 1)
    if not sample.classes:
        centre = sum(sample.truth_range) / 2
        wanted = {
            "sum": lambda rows: rows["truth"] - centre,
            "squared": lambda rows: (rows["truth"] - centre) ** 2,
        }
        sums = totals(source, wanted, group=key)
        weight, first, second = sums["weight"], sums["sum"][:, None], sums["squared"].sum()
    else:  # the same, with an indicator of each class as the truth
        first = totals(source, group=key, truth=Key(column("truth"), len(sample.classes)))["weight"]
        weight, second = first.sum(-1), first.sum()
    within = second - np.nansum(ratio((first**2).sum(-1), weight))
    overall = second - (first.sum(0) ** 2).sum() / weight.sum()
    # Adjusted, since any column with enough distinct values fits the rows that it is measured on.
    groups = np.count_nonzero(weight)
    return float(1 - ratio(within, overall) * ratio(sample.rows - 1, sample.rows - groups))
