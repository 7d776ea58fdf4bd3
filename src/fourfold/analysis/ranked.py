"""ROC-AUC and average precision with their intervals, for one class against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fourfold.analysis.measured import estimates
from fourfold.analysis.study import Study
from fourfold.analysis.units import Key, Units, fitted
from fourfold.formulas.metric import ratio
from fourfold.formulas.ranking import average_precision, grid_error_bounds, roc_auc
from fourfold.results.estimate import Estimate
from fourfold.tally.ranking import Cells, Ranking, Steps
from fourfold.tally.rows import Array, Expr
from fourfold.tally.source import Source
from fourfold.tally.table import Tally
from fourfold.uncertainty.jackknife import Jackknife, inflation, leave_one_out
from fourfold.uncertainty.ranking import METHODS, SCATTERS, ranking_bounds

RANKING_METRICS = (roc_auc, average_precision)

# Values are exact; only their spread is found on merged ranges of scores.
_LEDGER_BINS = 96


def ranking_estimates(
    study: Study, ranking: Ranking, cells: Cells, dependent: Sequence[Mapping[str, Jackknife]] = ()
) -> dict[str, Estimate]:
    """`dependent` holds the jackknives for each way in which the rows depend on each other."""
    steps, found = ranking.steps, {}
    prevalence = ratio(steps.positives, steps.positives + steps.negatives)
    errors = {} if ranking.exact else grid_error_bounds(steps)
    for metric, baseline in zip(RANKING_METRICS, (0.5, prevalence), strict=True):
        name, value = metric.name, float(metric(steps))
        scatter = SCATTERS[name](cells)
        inflated = 1.0
        if dependent:
            jackknives = [each[name] for each in dependent]
            inflated = float(inflation(jackknives, scatter.variance, study.level))
            if not scatter.variance:  # a perfect ranking: count each unit as one row
                units = min(int(jackknife.units) for jackknife in jackknives)
                inflated = max(min(scatter.positives, scatter.negatives) / units, 1)
        bounds = ranking_bounds(name, value, scatter, inflated, study.level)
        [estimate] = estimates(metric, value, bounds, study.method(METHODS[name]), baseline)
        found[name] = replace(estimate, error_bound=errors[name]) if errors else estimate
    return found


def ledger_edges(ranking: Ranking) -> Array:
    """Edges that resolve both classes, mostly the positives, to which both metrics respond."""
    marks = []
    for entries, count in [
        (ranking.positive_entries, 2 * _LEDGER_BINS // 3),
        (None, _LEDGER_BINS // 3),
    ]:
        scores = ranking.scores if entries is None else ranking.scores[entries]
        # Closer toward both ends, where a few rows decide the most.
        shares = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
        marks.append(
            scores
            if len(scores) <= count
            else scores[np.rint(shares * (len(scores) - 1)).astype(int)]
        )
    edges = np.unique(np.concatenate(marks))
    inner: Array = edges[edges > ranking.scores[0]]
    return inner


def ranking_jackknives(
    source: Source,
    score: Expr,
    positive: Expr,
    edges: Array,
    units: Units,
    groups: Key | None = None,
) -> dict[int, dict[str, Jackknife]]:
    """For each group that has rows, each metric's jackknife over the units that it has."""
    keys = {"group": groups.code} if groups else {}
    keys |= {"unit": fitted(units, 8 * _LEDGER_BINS).code, "positive": positive}
    tally = source.reduce({**keys, "bin": lambda rows: rows.bin(score(rows), edges)})
    return {
        group: _jackknives(part)
        for group, part in (tally.split("group") if groups else [(0, tally)])
    }


def _jackknives(tally: Tally) -> dict[str, Jackknife]:
    (units, unit), (bins, place) = (
        np.unique(tally[key], return_inverse=True) for key in ("unit", "bin")
    )
    compact = Tally({"unit": unit, "positive": tally["positive"], "bin": place}, tally.sums)
    left = leave_one_out(compact.dense("weight", unit=len(units), positive=2, bin=len(bins)))
    steps = Steps.from_cells(left[:, 0], left[:, 1])
    values = {metric.name: metric(steps) for metric in RANKING_METRICS}
    return {name: Jackknife(each[0] - each[1:], len(units)) for name, each in values.items()}
