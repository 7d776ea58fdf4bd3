"""The order of the page: the decision first, the evidence next, the rest folded.

Each section and chart states its own place, so a new one needs no edit here.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fourfold.render.blocks import Block, Callout, OutcomeTable, Paragraph, Section, Table
from fourfold.render.charts.style import Chart
from fourfold.render.wording import listed
from fourfold.report.document import charts_of, document_of
from fourfold.report.page.explorer import Explorer, explorer_of
from fourfold.report.page.provenance import provenance
from fourfold.report.result import ReportResult

_OPENING = ("notes", "verdict", "advice")


@dataclass(frozen=True)
class Part:
    """A section as the page sets it: text, charts, tables, then a fold."""

    key: str
    title: str | None
    blocks: Sequence[Block] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)
    after: Sequence[Block] = ()
    """Below the charts."""
    folded: Sequence[Block] = ()

    @property
    def side_by_side(self) -> bool:
        """Whether the tables stand beside the charts, as narrow ones can beside a lone chart."""
        widths = [len(block.header) for block in self.after if isinstance(block, Table)]
        return len(self.charts) == 1 and 0 < max(widths, default=0) <= 4


@dataclass(frozen=True)
class Page:
    """What the template is filled with, from the top down."""

    title: str
    facts: Sequence[str]
    opening: Sequence[Part]
    outcomes: OutcomeTable | None
    summary: Sequence[Part]
    explorer: Explorer | None
    slider_charts: Mapping[str, Chart]
    folded_slider_charts: Mapping[str, Chart]
    evidence: Sequence[Part]
    folded: Sequence[Part]

    @property
    def slider_fold(self) -> str:
        return _fold_title(self.folded_slider_charts)


def lay_out(result: object) -> Page:
    """Place every section and chart of a result, each once."""
    document, charts = document_of(result), charts_of(result)
    explorer = explorer_of(result) if isinstance(result, ReportResult) else None
    by_slider = _take(charts, lambda chart: bool(explorer and chart.trail))
    folded_by_slider = _take(by_slider, lambda chart: bool(chart.folded_as))
    sections = _less_outcomes(document.sections) if document.outcomes else document.sections
    opening, summary = _first_screen([_part(one, charts) for one in sections if not one.detail])
    evidence: list[Part] = []
    folded: list[Part] = []
    for section in [*sections, *provenance(result)]:
        if section.detail and section.place != "omitted":
            (folded if section.place == "folded" else evidence).append(_part(section, charts))
    if hidden := _take(charts, lambda chart: bool(chart.folded_as)):
        folded.insert(0, Part("charts", _fold_title(hidden), charts=hidden))
    if charts:
        summary.append(Part("charts", None, charts=charts))
    if explorer and explorer.priced:  # money comes before metrics
        evidence[1:1] = [one for one in summary if one.key == "headline"]
        summary = [one for one in summary if one.key != "headline"]
    return Page(
        document.title,
        document.facts,
        opening,
        document.outcomes,
        summary,
        explorer,
        by_slider,
        folded_by_slider,
        evidence,
        folded,
    )


def _take(charts: dict[str, Chart], wanted: Callable[[Chart], bool]) -> dict[str, Chart]:
    """Remove the wanted charts and return them, so that each is placed once."""
    return {name: charts.pop(name) for name, chart in list(charts.items()) if wanted(chart)}


def _fold_title(charts: Mapping[str, Chart]) -> str:
    return listed(list(dict.fromkeys(chart.folded_as for chart in charts.values())))


def _less_outcomes(sections: Sequence[Section]) -> list[Section]:
    """The sections, less what the outcome table says as well."""

    def repeats(block: Block) -> bool:
        return isinstance(block, Table) and block.in_outcomes

    return [
        replace(section, blocks=[block for block in section.blocks if not repeats(block)])
        for section in sections
        if not section.in_outcomes
    ]


def _part(section: Section, charts: dict[str, Chart]) -> Part:
    """Split a section at its first table, where its charts go, and at its first folded table."""
    blocks, beside = section.blocks, _take(charts, lambda chart: section.key in chart.beside)
    tables = [place for place, block in enumerate(blocks) if isinstance(block, Table)]
    folded_tables = [] if section.open_tables is None else tables[section.open_tables :]
    start, end = min(tables, default=len(blocks)), min(folded_tables, default=len(blocks))
    before = blocks[start - 1] if start else None
    if beside and isinstance(before, Paragraph) and before.heads_table:
        start -= 1
    title = section.page_title or section.title
    return Part(section.key, title, blocks[:start], beside, blocks[start:end], blocks[end:])


def _first_screen(parts: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    """What goes above the outcome table, and what below: deferred callouts, then tables."""
    opening: list[Part] = []
    summary: list[Part] = []
    deferred: list[Block] = []
    for part in parts:
        if part.key not in _OPENING:
            summary.append(part)
            continue
        kept: list[Block] = []
        for block in part.blocks:
            (deferred if isinstance(block, Callout) and block.deferred else kept).append(block)
        opening.append(replace(part, blocks=kept, after=()))
        if part.after:
            summary.append(Part(f"{part.key}_table", None, after=part.after))
    return opening, [*([Part("lesser", None, deferred)] if deferred else []), *summary]
