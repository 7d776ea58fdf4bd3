"""What a report on many classes says."""

from typing import TYPE_CHECKING

from fourfold.measures.section import compact
from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.wording import count, label, percent
from fourfold.report.result import ReportResult
from fourfold.tasks.classification.section import class_section, weakest_classes
from fourfold.tasks.presenter import Presenter

if TYPE_CHECKING:
    from fourfold.render.charts.style import Chart

_MOST_IN_MATRIX = 8


class MulticlassPresenter(Presenter):
    first_metrics = ("accuracy", "balanced_accuracy", "mcc", "macro_roc_auc", "log_loss", "cost")
    slice_metrics = ("accuracy",)
    saved_metrics = (
        *("accuracy", "balanced_accuracy", "mcc", "kappa", "macro_precision", "macro_recall"),
        *("macro_f1", "weighted_precision", "weighted_recall", "weighted_f1"),
    )

    def facts(self, report: ReportResult) -> tuple[str, ...]:
        return (
            f"{report.rows:,} rows",
            f"multiclass: {len(report.classes):,} classes of {report.about.truth}",
        )

    def opening(self, report: ReportResult) -> list[Block]:
        if report.labels and report.labels.biased:
            return [Paragraph("These rows cannot show how often the model is right.", "lead")]
        accuracy = report.metrics["accuracy"]
        weakest = min(
            (row for row in report.per_class if row.support),
            key=lambda row: (row.recall.value, -row.rows),
        )
        text = (
            f"The model is right on {percent(accuracy.value)} of rows; always naming the "
            f"commonest class gets {percent(accuracy.baseline)}."
        )
        if weakest.caught < weakest.support:
            text += (
                f" It is weakest on {label(weakest.label)}, finding {count(weakest.caught)} of "
                f"{count(weakest.support)}."
            )
        if unanswered := sum(_unanswered(report)):
            text += (
                f" Answers that are no class count as wrong: {count(unanswered)} of "
                f"{count(sum(row.support for row in report.per_class))}."
            )
        return [Paragraph(text, "lead")]

    def details(self, report: ReportResult) -> list[Section]:
        if not report.per_class:
            return []
        sections = [class_section(report)]
        if len(report.classes) <= _MOST_IN_MATRIX:
            sections.append(
                Section("confusion", "Confusion matrix", [_matrix(report)], place="folded")
            )
        if report.mixups:
            rows = [
                (label(one.truth), label(one.prediction), count(one.count), percent(one.share))
                for one in report.mixups
            ]
            table = Table(("truth", "taken for", "rows", "of the class"), rows, (0, 1))
            sections.append(Section("mixups", "The commonest confusions", [table]))
        ranked = [
            (
                label(row.label),
                compact("roc_auc", row.roc_auc),
                compact("average_precision", row.average_precision),
            )
            for row in weakest_classes(report)
            if row.roc_auc and row.average_precision
        ]
        if ranked:
            sections.append(
                Section(
                    "class_ranking",
                    "Each class's score against the rest",
                    [Table(("class", "ROC-AUC", "PR-AUC"), ranked)],
                    place="folded",
                )
            )
        return sections

    def charts(self, report: ReportResult) -> dict[str, "Chart"]:
        from fourfold.tasks.multiclass.charts import charts

        return charts(report)


PRESENTER = MulticlassPresenter()


def _unanswered(report: ReportResult) -> list[float]:
    """For each true class, its rows whose predicted label is no class."""
    pairs = zip(report.per_class, map(sum, report.confusion), strict=False)
    return [max(round(row.support - answered, 6), 0) for row, answered in pairs]


def _matrix(report: ReportResult) -> Table:
    """The confusion matrix. Classes are numbered where their labels would not fit on top."""
    names = [label(name) for name in report.classes]
    across = names
    if (
        sum(max(len(name), 5) + 2 for name in names) + max(map(len, [*names, "truth / predicted"]))
        > 78
    ):
        across = [f"({place})" for place in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(across, names, strict=True)]
    rows = [(name, *map(count, row)) for name, row in zip(names, report.confusion, strict=True)]
    if any(unanswered := _unanswered(report)):
        across = [*across, "no class"]
        rows = [(*row, count(more)) for row, more in zip(rows, unanswered, strict=True)]
    return Table(("truth / predicted", *across), rows)
