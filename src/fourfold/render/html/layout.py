"""Where each section and chart goes: the decision first, the evidence next, the rest folded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.charts import charts_of
from fourfold.render.charts.chart import Chart
from fourfold.render.document import document_of
from fourfold.render.html.explorer import Explorer, explorer_of
from fourfold.render.html.outcomes import Outcomes, outcomes_of
from fourfold.render.provenance import provenance
from fourfold.render.sections.checks import warnings
from fourfold.results.report import ReportResult

# A section with any other key is shown open, in the order of the document.
_FOLDED = {"sweep", "top", "confusion", "class_ranking", "metrics", "checks", "methods", "made"}
_BESIDE = {
    "differences": ("differences", "metrics"),
    "models": ("pr", "roc"),
    "weak_slices": ("slices",),
    "slices": ("slices",),
    "periods": ("periods",),
    "folds": ("folds",),
    "calibration": ("reliability", "net_benefit"),
}
_BY_SLIDER = ("cost", "reviews", "tradeoff", "pr")
_BY_SLIDER_FOLDED = ("roc", "scores", "gain", "lift")
_OPEN_COLUMNS, _MOST_COLUMNS = 2, 12


@dataclass(frozen=True)
class Part:
    key: str
    title: str | None
    blocks: Sequence[Block] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    title: str
    facts: Sequence[str]
    opening: Sequence[Part]
    outcomes: Outcomes | None
    summary: Sequence[Part]
    explorer: Explorer | None
    slider_charts: Mapping[str, Chart]
    folded_slider_charts: Mapping[str, Chart]
    evidence: Sequence[Part]
    folded: Sequence[Part]


def lay_out(result: Any) -> Page:
    document, charts = document_of(result), charts_of(result)
    report = result if isinstance(result, ReportResult) else None
    outcomes, explorer = (outcomes_of(report), explorer_of(report)) if report else (None, None)
    by_slider = [
        _take(charts, names if explorer else ()) for names in (_BY_SLIDER, _BY_SLIDER_FOLDED)
    ]
    first = [_part(one, charts) for one in document.sections if not one.detail]
    opening, summary = _first_screen(first, report, outcomes)
    details = [one for one in document.sections if one.detail] + provenance(result)
    evidence, folded = _details(details, charts, report)
    if charts and outcomes:  # the four counts are on the first screen already
        folded.insert(0, Part("charts", "The four counts as charts", charts=charts))
    elif charts:
        summary.append(Part("charts", None, charts=charts))
    facts = document.subtitle.split("   ")
    return Page(
        document.title,
        facts,
        opening,
        outcomes,
        summary,
        explorer,
        by_slider[0],
        by_slider[1],
        evidence,
        folded,
    )


def _take(charts: dict[str, Chart], names: Sequence[str]) -> dict[str, Chart]:
    """Each chart is placed once."""
    return {name: charts.pop(name) for name in names if name in charts}


def _part(section: Section, charts: dict[str, Chart]) -> Part:
    beside = _take(charts, _BESIDE.get(section.key, ()))
    return Part(section.key, section.title, section.blocks, beside)


def _first_screen(
    parts: list[Part], report: ReportResult | None, outcomes: Outcomes | None
) -> tuple[list[Part], list[Part]]:
    """What goes above the four counts, and what below. Only the worst finding comes first."""
    if report is None:
        return parts, []
    lesser = warnings([one for one in report.findings[1:] if one.severity != "critical"])
    opening, summary = [], []
    for part in parts:
        blocks = [block for block in part.blocks if block not in lesser]
        if part.key == "verdict" and outcomes:  # which has the same counts, and more
            blocks = [block for block in blocks if not isinstance(block, Table)]
        if part.key in ("notes", "verdict", "advice"):
            opening.append(replace(part, blocks=blocks))
        else:
            summary.append(replace(part, title=part.title or "How good the model is"))
    return opening, [*summary, *([Part("lesser", None, lesser)] if lesser else [])]


def _details(
    sections: list[Section], charts: dict[str, Chart], report: ReportResult | None
) -> tuple[list[Part], list[Part]]:
    folded_keys = _FOLDED | ({"classes"} if report and report.task == "binary" else set())
    evidence: list[Part] = []
    folded: list[Part] = []
    columns = 0
    for section in sections:
        columns += section.key == "slices"
        if section.key == "slices" and columns > _OPEN_COLUMNS:
            folded += [_part(section, charts)] if columns <= _MOST_COLUMNS else []
        else:
            (folded if section.key in folded_keys else evidence).append(_part(section, charts))
    if columns > _MOST_COLUMNS:
        last = max(place for place, part in enumerate(folded) if part.key == "slices")
        text = f"This page has tables for {_MOST_COLUMNS} of {columns:,} columns; the JSON has them all."
        folded.insert(last + 1, Part("slices", "By the other columns", [Paragraph(text)]))
    return evidence, folded
