"""What a report on a binary task says."""

from typing import TYPE_CHECKING

from fourfold.measures.result import FourCounts
from fourfold.render import wording
from fourfold.render.blocks import Block, Paragraph, Section, Table, noted
from fourfold.render.wording import count, percent
from fourfold.report.result import ReportResult
from fourfold.tasks.classification.section import class_section
from fourfold.tasks.presenter import Presenter

if TYPE_CHECKING:
    from fourfold.render.charts.style import Chart


class BinaryPresenter(Presenter):
    first_metrics = (
        "recall",
        "precision",
        "f1",
        "average_precision",
        "roc_auc",
        "accuracy",
        "cost",
    )
    slice_metrics = ("recall", "precision")
    saved_metrics = (
        *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "npv", "f1"),
        *("flag_rate", "false_alarm_rate", "mcc", "kappa", "roc_auc", "average_precision"),
        *("brier", "log_loss", "ece", "calibration_slope", "calibration_intercept"),
    )

    def facts(self, report: ReportResult) -> tuple[str, ...]:
        balance = report.balance
        assert balance is not None
        positive = f"positive: {report.about.truth} = {wording.label(balance.positive)}"
        if (labels := report.labels) and labels.biased:
            known = f"{report.rows:,} labelled" if labels.unlabelled else ""
            seen = ", ".join(
                filter(None, [known, f"{balance.positive_rows:,} known to be positive"])
            )
            return f"{report.rows + labels.unlabelled:,} rows, {seen}", positive
        weighted = " by weight" if report.about.weighted else ""
        return (
            f"{report.rows:,} rows, {balance.positive_rows:,} positive "
            f"({percent(balance.prevalence)}{weighted})",
            positive,
        )

    def opening(self, report: ReportResult) -> list[Block]:
        at = (
            "By its own labels"
            if report.about.from_labels or report.threshold is None
            else f"At threshold {wording.threshold(report.threshold)}"
        )
        if report.labels and report.labels.biased:
            text, rate = (
                "These rows cannot show how many positives the model catches.",
                report.metrics["flag_rate"],
            )
            flags = "" if rate.undefined else f" {at} it flags {percent(rate.value)} of all rows."
            return [Paragraph(text + flags, "lead")]
        if report.counts is None:
            return [
                Paragraph(
                    "The scores are not probabilities, so the four counts need a cut: give "
                    "--threshold, or pick one from the sweep."
                )
            ]
        return [
            Paragraph(
                f"{at} the model {outcome(report.counts, report.about.positive_name)}.", "lead"
            ),
            four_counts(report.counts, report.about.positive_name),
        ]

    def details(self, report: ReportResult) -> list[Section]:
        return [class_section(report)] if report.per_class else []

    def charts(self, report: ReportResult) -> dict[str, "Chart"]:
        from fourfold.tasks.classification.charts import charts

        return charts(report)


PRESENTER = BinaryPresenter()


def outcome(counts: FourCounts, positive_name: str | None = None) -> str:
    """The counts as a clause: `catches 5 of 45 positives and raises no false alarm`."""
    alarms = (
        "no false alarm"
        if not counts.false_alarms
        else _counted(counts.false_alarms, "false alarm")
    )
    return (
        f"catches {count(counts.caught)} of "
        f"{_counted(counts.positives, positive_name or 'positive')} and raises {alarms}"
    )


def four_counts(counts: FourCounts, positive_name: str | None = None) -> Table:
    """The confusion matrix of two classes, with the truth down the side."""
    positive, negative = (
        (positive_name, f"not {positive_name}") if positive_name else ("positive", "negative")
    )
    return Table(
        ("", "flagged", "passed"),
        [
            (
                positive,
                noted(f"{count(counts.caught)} caught", "TP"),
                noted(f"{count(counts.missed)} missed", "FN"),
            ),
            (
                negative,
                noted(_counted(counts.false_alarms, "false alarm"), "FP"),
                noted(_counted(counts.correct_passes, "correct pass"), "TN"),
            ),
        ],
        in_outcomes=True,
    )


def _counted(amount: float, noun: str) -> str:
    """A count and its noun, in the plural unless the noun looks plural or is not English."""
    if amount == 1 or not noun[-1:].isascii() or (noun.endswith("s") and not noun.endswith("ss")):
        return f"{count(amount)} {noun}"
    return f"{count(amount)} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"
