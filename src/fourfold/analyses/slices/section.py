"""What a report says of its slices."""

import math
from collections.abc import Sequence
from itertools import groupby

from fourfold.analyses.slices.result import Slice
from fourfold.measures.registry import METRICS
from fourfold.measures.section import compact, figure, title, with_interval
from fourfold.render.blocks import Block, Paragraph, Place, Section, Table
from fourfold.render.wording import count, label, money, p_value
from fourfold.report.result import ReportResult
from fourfold.tasks.registry import TASKS

MOST_SLICES_SHOWN = 15
_OPEN_COLUMNS, _MOST_COLUMNS = 2, 8  # on the page


def sections(report: ReportResult) -> list[Section]:
    columns = [list(slices) for _, slices in groupby(report.slices, lambda one: one.column)]
    parts = [_weak(report)] if report.slice_search else []
    parts += [_column(report, slices, _place(at)) for at, slices in enumerate(columns)]
    if len(columns) > _MOST_COLUMNS:
        text = (
            f"The page holds {_MOST_COLUMNS} of {len(columns):,} columns; the JSON holds them all."
        )
        rest = [Paragraph(text)]
        parts.append(
            Section("slices", "By the other columns", rest, place="folded", page_only=True)
        )
    return parts


def _place(columns_before: int) -> Place:
    if columns_before < _OPEN_COLUMNS:
        return "open"
    return "folded" if columns_before < _MOST_COLUMNS else "omitted"


def _column(report: ReportResult, slices: Sequence[Slice], place: Place) -> Section:
    """The slices of one column, and the widest gaps between them."""
    column = slices[0].column
    gaps = [
        (
            title(gap.metric),
            label(gap.highest),
            label(gap.lowest),
            with_interval(gap.metric, gap.difference),
        )
        for gap in report.gaps
        if gap.column == column
    ]
    blocks = slice_tables(report, weakest(report, slices), len(slices))
    if gaps:
        blocks.append(Table(("widest gap in", "highest", "lowest", "gap"), gaps, (0, 1, 2)))
    return Section("slices", f"By {column}", blocks, place=place, open_tables=1)


def weakest(report: ReportResult, slices: Sequence[Slice]) -> Sequence[Slice]:
    """The slices to show: all in order while few, else the worst of those large enough to judge."""
    if len(slices) <= MOST_SLICES_SHOWN:
        return slices
    sign = 1 if METRICS[report.headline].better == "higher" else -1

    def rank(one: Slice) -> tuple[bool, float]:
        value = one.metrics[report.headline].value
        return (True, -one.rows) if one.too_small or math.isnan(value) else (False, sign * value)

    return sorted(slices, key=rank)[:MOST_SLICES_SHOWN]


def slice_tables(report: ReportResult, slices: Sequence[Slice], among: int) -> list[Block]:
    names = [
        name
        for name in (report.headline, *TASKS[report.task].presenter.slice_metrics)
        if not report.metrics[name].undefined
    ]
    small = ["too small to judge", *[""] * (len(names) - 1)] if names else []
    rows = [
        (
            label(one.value),
            f"{one.rows:,}",
            *(small if one.too_small else (compact(name, one.metrics[name]) for name in names)),
        )
        for one in slices
    ]
    blocks: list[Block] = [Table(("", "rows", *map(title, names)), rows)]
    priced = "cost" in report.metrics and not report.metrics["cost"].undefined
    if report.counts or priced:
        header = ("caught", "missed", "false alarms", "passes") if report.counts else ()
        counted = [
            (
                label(one.value),
                *(
                    map(count, (four.caught, four.missed, four.false_alarms, four.correct_passes))
                    if (four := one.counts)
                    else ()
                ),
                *([money(one.metrics["cost"].value, report.about.currency)] if priced else ()),
            )
            for one in slices
        ]
        blocks.append(Table(("", *header, *["cost"] * priced), counted))
    if len(slices) < among:
        blocks.append(
            Paragraph(f"The {len(slices)} weakest of {among:,}; the JSON holds them all.", "aside")
        )
    return blocks


def _weak(report: ReportResult) -> Section:
    search = report.slice_search
    assert search is not None
    tried = (
        f"the {search.tried:,} comparisons tried in "
        f"{', '.join(search.columns[:12])}{', ...' * (len(search.columns) > 12)}"
    )
    if not search.weak:
        text = (
            f"No slice is clearly weaker than the rest, allowing for {tried}."
            if search.tried
            else "No slice is large enough to judge."
        )
        return Section("weak_slices", "Weak slices", [Paragraph(text)])
    rows = [
        (
            one.name,
            f"{one.rows:,}",
            title(one.metric),
            figure(one.metric, one.value),
            figure(one.metric, one.elsewhere),
            p_value(one.p_value),
        )
        for one in search.weak
    ]
    table = Table(("where", "rows", "", "there", "elsewhere", "p"), rows, (0, 2))
    return Section(
        "weak_slices", "Weak slices", [table, Paragraph(f"p allows for {tried}.", "aside")]
    )
