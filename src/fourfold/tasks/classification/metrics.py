"""The count metrics of each class against the rest, and their averages."""

from collections.abc import Mapping
from dataclasses import replace

from fourfold.engine.counts import Counts, plain_count
from fourfold.engine.rows import Array
from fourfold.measures.catalog.counts import f1, precision, recall
from fourfold.measures.context import Context
from fourfold.measures.counts import CountTable, count_estimates, majority_counts
from fourfold.measures.registry import metrics_of
from fourfold.measures.result import Estimate
from fourfold.measures.spec import ClassAverage
from fourfold.tasks.classification.result import Average, ClassRow

CLASS_METRICS = (precision, recall, f1)
_UNDEFINED = {
    "precision": "the class was never predicted",
    "recall": "the class has no rows",
    "f1": "the class has no rows and was never predicted",
}


def averages(metrics: Mapping[str, Estimate]) -> dict[str, Average]:
    return {
        how: Average(*(metrics[f"{how}_{part.name}"] for part in CLASS_METRICS))
        for how in ("macro", "weighted")
    }


def both_classes(
    context: Context, table: CountTable, rows: Array
) -> tuple[tuple[ClassRow, ...], dict[str, Average]]:
    """The report's `per_class` and `averages`, from the one table of a binary task."""

    def classes(counts: Counts) -> Counts:
        return Counts(*counts.each_class().map(lambda cell: cell[..., 0, :]).cells)

    baseline = majority_counts(table.counts)
    both = replace(
        table,
        counts=classes(table.counts),
        squares=classes(table.squares),
        per_unit=list(map(classes, table.per_unit)),
    )
    # With a class absent, balanced accuracy is undefined, while macro recall leaves the class out.
    measured = {
        one.name: one.same_as if one.same_as and rows.all() else one
        for one in metrics_of(ClassAverage)
    }
    each = count_estimates(context, table, list(measured.values()), baseline)
    averaged = averages({name: each[metric.name][0] for name, metric in measured.items()})
    return class_rows(context, both, rows, classes(baseline)), averaged


def class_rows(
    context: Context, table: CountTable, rows: Array, baseline: Counts
) -> tuple[ClassRow, ...]:
    """The table has one entry for each class."""
    counts = table.counts
    each = count_estimates(context, table, CLASS_METRICS, baseline, _UNDEFINED)
    return tuple(
        ClassRow(
            label,
            int(rows[code]),
            plain_count(support),
            plain_count(caught),
            plain_count(predicted),
            each["precision"][code],
            each["recall"][code],
            each["f1"][code],
        )
        for code, (label, support, caught, predicted) in enumerate(
            zip(
                context.sample.classes, counts.positives, counts.caught, counts.flagged, strict=True
            )
        )
    )
