"""Where each section and chart goes: the decision first, the evidence next, the rest folded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fourfold.checks.section import warnings
from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.charts.style import Chart
from fourfold.render.wording import threshold
from fourfold.report.document import charts_of, document_of
from fourfold.report.page.explorer import Explorer, explorer_of
from fourfold.report.page.outcomes import Outcomes, outcomes_of
from fourfold.report.page.provenance import provenance
from fourfold.report.result import ReportResult

# A section with any other key is shown open, in the order of the document.
_FOLDED = {
    *("sweep", "top", "net_benefit", "confusion", "class_ranking", "rivals", "rounding"),
    *("metrics", "checks", "methods", "made"),
}
# Where a chart says it better, so many tables stay open and the rest are folded beneath it.
_OPEN_TABLES = {"calibration": 0, "periods": 0, "folds": 0, "slices": 1}
_BESIDE = {
    "differences": ("differences", "metrics"),
    "ranges": ("ranges",),
    "effects": ("differences", "arms"),
    "models": ("pr", "roc"),
    "weak_slices": ("slices",),
    "slices": ("slices",),
    "periods": ("periods",),
    "folds": ("folds",),
    "calibration": ("reliability", "net_benefit"),
}
_BY_SLIDER = ("cost", "reviews", "tradeoff", "pr")
_BY_SLIDER_FOLDED = ("roc", "scores", "gain", "lift")
_OPEN_COLUMNS, _MOST_COLUMNS, _OPEN_CLASSES = 2, 8, 8


@dataclass(frozen=True)
class Part:
    key: str
    title: str | None
    blocks: Sequence[Block] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)
    after: Sequence[Block] = ()
    """Below the charts."""
    folded: Sequence[Block] = ()

    @property
    def side_by_side(self) -> bool:
        """A lone chart leaves room for narrow tables."""
        widths = [len(block.header) for block in self.after if isinstance(block, Table)]
        return len(self.charts) == 1 and 0 < max(widths, default=0) <= 4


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
    outcomes, explorer = outcomes_of(result), explorer_of(report) if report else None
    by_slider = [
        _take(charts, names if explorer else ()) for names in (_BY_SLIDER, _BY_SLIDER_FOLDED)
    ]
    # A comparison's rules give way to the page's own table, which has their four counts too.
    shown = [one for one in document.sections if not (outcomes and one.key == "rules")]
    first = [_part(one, charts) for one in shown if not one.detail]
    opening, summary = _first_screen(first, report)
    details = [one for one in document.sections if one.detail] + provenance(result)
    evidence, folded = _details(details, charts, report)
    if report and report.counts:  # the four counts are on the first screen already
        folded.insert(0, Part("charts", "The four counts as charts", charts=charts))
    elif charts:
        summary.append(Part("charts", None, charts=charts))
    if "cost" in by_slider[0]:  # money comes before metrics
        evidence[1:1] = [one for one in summary if one.key == "headline"]
        summary = [one for one in summary if one.key != "headline"]
    return Page(
        document.title,
        document.facts,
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
    blocks, beside = section.blocks, _take(charts, _BESIDE.get(section.key, ()))
    tables = [place for place, block in enumerate(blocks) if isinstance(block, Table)]
    ends = [*tables[_OPEN_TABLES.get(section.key, len(tables)) :], len(blocks)]
    start = min(tables[:1] + ends)
    if start and beside and tables and getattr(blocks[start - 1], "text", "").endswith(":"):
        start -= 1  # a table's own heading
    return Part(
        section.key,
        section.title,
        blocks[:start],
        beside,
        blocks[start : ends[0]],
        blocks[ends[0] :],
    )


def _first_screen(parts: list[Part], report: ReportResult | None) -> tuple[list[Part], list[Part]]:
    """What goes above the four counts, and what below.

    Only the worst finding comes first, and any that is the reason why no rule is recommended.
    """
    findings = [one for one in report.findings[1:] if one.code != report.no_rule] if report else []
    lesser = warnings([one for one in findings if one.severity != "critical"])
    opening, summary = [], []
    for part in parts:
        if part.key in ("notes", "verdict", "advice"):
            blocks = [one for one in part.blocks if one not in lesser]
            opening.append(replace(part, blocks=blocks, after=()))
            # A report's four counts give way to the page's own table, which also has their money.
            counted = part.key == "verdict" and report and report.counts
            if rest := part.after[1:] if counted else part.after:
                summary.append(Part(f"{part.key}_table", None, after=rest))
        elif part.key == "headline" and report and part.after:
            cut = None if report.about.from_labels else report.threshold
            at = "" if cut is None else f" at threshold {threshold(cut)}"
            summary.append(replace(part, title=f"How good the model is{at}"))
        else:
            summary.append(part)
    return opening, [*([Part("lesser", None, lesser)] if lesser else []), *summary]


def _details(
    sections: list[Section], charts: dict[str, Chart], report: ReportResult | None
) -> tuple[list[Part], list[Part]]:
    few_classes = report and 0 < len(report.classes) <= _OPEN_CLASSES
    folded_keys = _FOLDED if few_classes else _FOLDED | {"classes"}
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
        text = f"The page holds {_MOST_COLUMNS} of {columns:,} columns; the JSON holds them all."
        folded.insert(last + 1, Part("slices", "By the other columns", [Paragraph(text)]))
    return evidence, folded
