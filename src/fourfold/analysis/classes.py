"""Each class against the rest."""

from fourfold.analysis.measured import estimates
from fourfold.analysis.study import Study
from fourfold.formulas.counts import f1, precision, recall
from fourfold.results.classification import ClassRow
from fourfold.tally.counts import Counts, plain_count
from fourfold.tally.rows import Array
from fourfold.uncertainty.tables import CountTable

CLASS_METRICS = (precision, recall, f1)
_UNDEFINED = {
    "precision": "the class was never predicted",
    "recall": "the class has no rows",
    "f1": "the class has no rows and was never predicted",
}


def class_rows(study: Study, table: CountTable, rows: Array, idle: Counts) -> tuple[ClassRow, ...]:
    """The table has one entry for each class; `idle` is that of always naming the commonest."""
    bounds, counts = table.bounds(CLASS_METRICS, study.level, study.options.seed), table.counts
    columns = [
        estimates(
            metric,
            metric(counts),
            bounds[metric.name][0],
            study.method(bounds[metric.name][1]),
            metric(idle),
            undefined=_UNDEFINED[metric.name],
        )
        for metric in CLASS_METRICS
    ]
    sizes = zip(counts.positives, counts.caught, counts.flagged, strict=True)
    return tuple(
        ClassRow(label, int(count), *map(plain_count, size), *measured)  # type: ignore[arg-type]
        for label, count, size, *measured in zip(
            study.sample.classes, rows, sizes, *columns, strict=True
        )
    )
