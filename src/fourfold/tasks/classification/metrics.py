"""The metrics of a table of counts, and of each class against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.rows import Array
from fourfold.measures.catalog.counts import (
    AVERAGES,
    accuracy,
    balanced_accuracy,
    f1,
    precision,
    recall,
)
from fourfold.measures.context import Context
from fourfold.measures.counts import CountTable
from fourfold.measures.estimates import estimates
from fourfold.measures.result import Estimate
from fourfold.measures.spec import MetricSpec
from fourfold.tasks.classification.result import Average, ClassRow

CLASS_METRICS = (precision, recall, f1)
# One number under two names must not get two intervals.
_SAME = {"weighted_recall": accuracy, "macro_recall": balanced_accuracy}
_UNDEFINED = {
    "precision": "the class was never predicted",
    "recall": "the class has no rows",
    "f1": "the class has no rows and was never predicted",
}


def count_estimates(
    context: Context,
    table: CountTable,
    metrics: Sequence[MetricSpec],
    idle: Counts,
    undefined: Mapping[str, str] | None = None,
) -> dict[str, list[Estimate]]:
    """`idle` holds the counts of always naming the commonest class."""
    found = {}
    bounds = table.bounds(metrics, context.level, context.options.seed)
    for metric in metrics:
        ends, method = bounds[metric.name]
        why = undefined[metric.name] if undefined else None
        found[metric.name] = estimates(
            metric, metric(table.counts), ends, context.method(method), metric(idle), undefined=why
        )
    return found


def averages(metrics: Mapping[str, Estimate]) -> dict[str, Average]:
    return {
        how: Average(**{name: metrics[metric.name] for name, metric in kind.items()})
        for how, kind in AVERAGES.items()
    }


def both_classes(context: Context, table: CountTable, rows: Array, idle: Counts) -> dict[str, Any]:
    """The report's `per_class` and `averages`, from the one table of a binary task."""

    def classes(counts: Counts) -> Counts:
        return Counts(*counts.each_class().map(lambda cell: cell[..., 0, :]).cells)

    both = replace(
        table,
        counts=classes(table.counts),
        squares=classes(table.squares),
        per_unit=list(map(classes, table.per_unit)),
    )
    averaged = [metric for kind in AVERAGES.values() for metric in kind.values()]
    # With a class absent, balanced accuracy is undefined, while macro recall leaves the class out.
    same = _SAME if rows.all() else {}
    found = count_estimates(context, table, [same.get(each.name, each) for each in averaged], idle)
    found |= {name: found[metric.name] for name, metric in same.items()}
    return {
        "per_class": class_rows(context, both, rows, classes(idle)),
        "averages": averages({name: each[0] for name, each in found.items()}),
    }


def class_rows(
    context: Context, table: CountTable, rows: Array, idle: Counts
) -> tuple[ClassRow, ...]:
    """The table has one entry for each class."""
    counts = table.counts
    columns = count_estimates(context, table, CLASS_METRICS, idle, _UNDEFINED).values()
    sizes = zip(counts.positives, counts.caught, counts.flagged, strict=True)
    return tuple(
        ClassRow(label, int(count), *map(plain_count, size), *measured)  # type: ignore[arg-type]
        for label, count, size, *measured in zip(
            context.sample.classes, rows, sizes, *columns, strict=True
        )
    )
