"""A report on one model: the first screen, then the detail."""

from importlib import import_module

from fourfold.errors import plural
from fourfold.render.blocks import Block, Document, Paragraph, Section
from fourfold.render.sections import calibration, decision, folds, slices
from fourfold.render.sections.checks import check_sections, requirement_callouts, warnings
from fourfold.render.sections.figures import footnotes, metric_table
from fourfold.results.report import About, ReportResult

# Kept in the JSON and the tables by class and slice, but too much for the list of metrics.
_SHOWN_ELSEWHERE = ("flag_rate", "false_alarm_rate", "weighted_precision", "weighted_recall")


def document(report: ReportResult) -> Document:
    """Each task's own parts come from the module that has its name."""
    task, about = import_module(f"fourfold.render.sections.{report.task}"), report.about
    defined = [
        name
        for name in task.FIRST_METRICS
        if name in report.metrics and not report.metrics[name].undefined
    ]
    first = [report.headline, *defined]
    rest = [name for name in report.metrics if name not in (*first, *_SHOWN_ELSEWHERE)]
    sections = [
        Section("notes", None, notes(about), detail=False),
        Section("verdict", None, task.opening(report), detail=False),
        Section(
            "headline",
            None,
            _metrics(report, first)
            if report.task != "graded"
            else footnotes(report.metrics, first),
            detail=False,
        ),
        Section(
            "advice",
            None,
            [
                *decision.advice(report),
                *warnings(report.findings),
                *requirement_callouts(report.requirements),
            ],
            detail=False,
        ),
        *decision.sections(report),
        *folds.sections(report),
        *task.details(report),
        *slices.sections(report),
        *calibration.sections(report),
        Section(
            "metrics", "More metrics", [*_metrics(report, rest), *_certain(report)] if rest else []
        ),
        *check_sections(report),
    ]
    return Document(
        about.title or about.data or about.model,
        task.subtitle(report),
        [one for one in sections if one.blocks],
    )


def notes(about: About) -> list[Block]:
    """What was inferred or left out."""
    said = list(about.notes)
    if about.weighted:
        said.append("Counts, costs and metrics are weighted.")
    if about.resampled != ("rows",):
        said.append(
            f"Intervals treat whole {' and '.join(about.resampled)} as the units of evidence."
        )
    return [Paragraph(note, "aside") for note in said]


def _metrics(report: ReportResult, names: list[str]) -> list[Block]:
    shown = [
        name for name in names if name == report.headline or not report.metrics[name].undefined
    ]
    table = metric_table(
        report.metrics, shown, report.about.level, report.about.currency, report.headline
    )
    return [*([table] if shown else []), *footnotes(report.metrics, names)]


def _certain(report: ReportResult) -> list[Block]:
    if not report.certain_and_wrong:
        return []
    rows = plural(report.certain_and_wrong, "row")
    return [
        Paragraph(
            f"The model was certain and wrong on {rows}. Log loss counts each as 36, not as infinite.",
            "aside",
        )
    ]
