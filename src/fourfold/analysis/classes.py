"""The metrics of a table of counts, and of each class against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fourfold.analysis.measured import estimates
from fourfold.analysis.study import Study
from fourfold.formulas.counts import AVERAGES, accuracy, balanced_accuracy, f1, precision, recall
from fourfold.formulas.metric import Metric
from fourfold.results.classification import Average, ClassRow
from fourfold.results.estimate import Estimate
from fourfold.tally.counts import Counts, plain_count
from fourfold.tally.rows import Array
from fourfold.uncertainty.tables import CountTable

CLASS_METRICS = (precision, recall, f1)
# One number under two names must not get two intervals.
_SAME = {"weighted_recall": accuracy, "macro_recall": balanced_accuracy}
_UNDEFINED = {
    "precision": "the class was never predicted",
    "recall": "the class has no rows",
    "f1": "the class has no rows and was never predicted",
}


def count_estimates(
    study: Study,
    table: CountTable,
    metrics: Sequence[Metric],
    idle: Counts,
    undefined: Mapping[str, str] | None = None,
) -> dict[str, list[Estimate]]:
    """`idle` holds the counts of always naming the commonest class."""
    found = {}
    bounds = table.bounds(metrics, study.level, study.options.seed)
    for metric in metrics:
        ends, method = bounds[metric.name]
        why = undefined[metric.name] if undefined else None
        found[metric.name] = estimates(
            metric, metric(table.counts), ends, study.method(method), metric(idle), undefined=why
        )
    return found


def averages(metrics: Mapping[str, Estimate]) -> dict[str, Average]:
    return {
        how: Average(**{name: metrics[metric.name] for name, metric in kind.items()})
        for how, kind in AVERAGES.items()
    }


def both_classes(study: Study, table: CountTable, rows: Array, idle: Counts) -> dict[str, Any]:
    """The report's `per_class` and `averages`, from the one table of a binary task."""

    def classes(counts: Counts) -> Counts:
        return Counts(*counts.each_class().map(lambda cell: cell[..., 0, :]).cells)

    both = replace(
        table,
        counts=classes(table.counts),
        squares=classes(table.squares),
        ledgers=list(map(classes, table.ledgers)),
    )
    averaged = [metric for kind in AVERAGES.values() for metric in kind.values()]
    # With a class absent, balanced accuracy is undefined, while macro recall leaves the class out.
    same = _SAME if rows.all() else {}
    found = count_estimates(study, table, [same.get(each.name, each) for each in averaged], idle)
    found |= {name: found[metric.name] for name, metric in same.items()}
    return {
        "per_class": class_rows(study, both, rows, classes(idle)),
        "averages": averages({name: each[0] for name, each in found.items()}),
    }


def class_rows(study: Study, table: CountTable, rows: Array, idle: Counts) -> tuple[ClassRow, ...]:
    """The table has one entry for each class."""
    counts = table.counts
    columns = count_estimates(study, table, CLASS_METRICS, idle, _UNDEFINED).values()
    sizes = zip(counts.positives, counts.caught, counts.flagged, strict=True)
    return tuple(
        ClassRow(label, int(count), *map(plain_count, size), *measured)  # type: ignore[arg-type]
        for label, count, size, *measured in zip(
            study.sample.classes, rows, sizes, *columns, strict=True
        )
    )
