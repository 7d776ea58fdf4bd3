"""A report on one model: the first screen, then the detail."""

from fourfold.analyses.decision import section as decision
from fourfold.analyses.registry import ANALYSES
from fourfold.checks.section import check_sections, requirement_callouts, warning
from fourfold.errors import plural
from fourfold.measures.section import footnotes, metric_table
from fourfold.render.blocks import Block, Document, Paragraph, Section
from fourfold.render.wording import threshold
from fourfold.report.page.outcomes import report_outcomes
from fourfold.report.result import About, ReportResult
from fourfold.tasks.registry import TASKS

# In the JSON and in other sections, but too much for the list of metrics.
_SHOWN_ELSEWHERE = ("ece", "flag_rate", "false_alarm_rate", "weighted_precision", "weighted_recall")


def document(report: ReportResult) -> Document:
    task, about, first = TASKS[report.task].presenter, report.about, first_metrics(report)
    rest = [name for name in report.metrics if name not in (*first, *_SHOWN_ELSEWHERE)]
    shown = _metrics(report, first) if task.first_metrics else footnotes(report.metrics, first)
    advice = [*decision.advice(report), *_findings(report)]
    sections = [
        Section("notes", None, notes(about), detail=False),
        Section("verdict", None, task.opening(report), detail=False),
        Section("headline", None, shown, detail=False, page_title=_headline_title(report)),
        Section("advice", None, advice + requirement_callouts(report.requirements), detail=False),
        *(section for one in ANALYSES if one.leading for section in one.sections(report)),
        *task.details(report),
        *(section for one in ANALYSES if not one.leading for section in one.sections(report)),
        Section(
            "metrics", "More metrics", [*_metrics(report, rest), *_certain(report)], place="folded"
        ),
        *check_sections(report),
    ]
    title = about.title or about.data or about.model
    return Document(
        title, task.facts(report), [one for one in sections if one.blocks], report_outcomes(report)
    )


def first_metrics(report: ReportResult) -> list[str]:
    """The headline, then the others that belong on the first screen."""
    defined = [name for name, estimate in report.metrics.items() if not estimate.undefined]
    usual = [name for name in TASKS[report.task].presenter.first_metrics if name in defined]
    return list(dict.fromkeys([report.headline, *usual]))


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


def _findings(report: ReportResult) -> list[Block]:
    """Every finding, worst first.

    The page opens with only the worst, the critical ones, and any reason for recommending no rule.
    """
    return [
        warning(one, deferred=at > 0 and one.severity != "critical" and one.code != report.no_rule)
        for at, one in enumerate(report.findings)
    ]


def _headline_title(report: ReportResult) -> str | None:
    if not TASKS[report.task].presenter.first_metrics:
        return None
    cut = None if report.about.from_labels else report.threshold
    return "How good the model is" + ("" if cut is None else f" at threshold {threshold(cut)}")


def _metrics(report: ReportResult, names: list[str]) -> list[Block]:
    shown = [
        name for name in names if name == report.headline or not report.metrics[name].undefined
    ]
    table = metric_table(
        report.metrics, shown, report.about.level, report.about.currency, report.headline
    )
    blocks = [*([table] if shown else []), *footnotes(report.metrics, names)]
    decision = report.decision
    if "cost" in shown and report.no_rule:
        text = (
            "The cost of doing nothing is that of flagging nothing or everyone, whichever is less."
        )
        blocks.append(Paragraph(text, "aside"))
    if "cost" in shown and decision and decision.flag_everyone < decision.flag_nothing:
        text = "The cost of doing nothing here is that of flagging everyone"
        allowed = decision.without_model <= decision.flag_everyone
        blocks.append(
            Paragraph(
                f"{text}, {'the cheaper extreme' if allowed else 'which the limits rule out'}.",
                "aside",
            )
        )
    return blocks


def _certain(report: ReportResult) -> list[Block]:
    if not report.certain_and_wrong:
        return []
    rows = plural(report.certain_and_wrong, "row")
    return [
        Paragraph(
            f"The model was certain and wrong on {rows}. Log loss counts each as 36, not "
            "as infinite.",
            "aside",
        )
    ]
