"""The table of classes."""

from fourfold.measures.section import compact
from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.wording import count, label
from fourfold.report.result import ReportResult
from fourfold.tasks.classification.result import ClassRow

MOST_CLASSES_SHOWN = 20
_MOST_CLASSES_OPEN = 8
_PARTS = ("precision", "recall", "f1")


def weakest_classes(report: ReportResult) -> list[ClassRow]:
    """The classes to show: all in order while they are few, else those with the lowest F1."""
    if len(report.per_class) <= MOST_CLASSES_SHOWN:
        return list(report.per_class)
    defined = [row for row in report.per_class if row.support]
    return sorted(defined, key=lambda row: (row.f1.value, -row.support))[:MOST_CLASSES_SHOWN]


def class_section(report: ReportResult) -> Section:
    shown = weakest_classes(report)
    total = count(sum(row.support for row in report.per_class))
    rows = [
        (
            label(row.label),
            *(compact(name, getattr(row, name)) for name in _PARTS),
            count(row.support),
        )
        for row in shown
    ]
    rows += [
        (how, *(compact(name, getattr(average, name)) for name in _PARTS), total)
        for how, average in report.averages.items()
    ]
    blocks: list[Block] = [Table(("class", "precision", "recall", "F1", "support"), rows)]
    for name in _PARTS:
        undefined = [row for row in report.per_class if getattr(row, name).undefined]
        for occurs, fate in ((True, "Counted as 0 in"), (False, "Left out of")):
            if these := [row for row in undefined if bool(row.support) == occurs]:
                names = ", ".join(label(row.label) for row in these[:5]) + ", ..." * (
                    len(these) > 5
                )
                why = getattr(these[0], name).undefined
                blocks.append(Paragraph(f"{fate} the {name} averages, as {why}: {names}.", "aside"))
    some = len(shown) < len(report.per_class)
    return Section(
        "classes",
        f"The {len(shown)} weakest of {len(report.per_class):,} classes" if some else "Each class",
        blocks,
        place="open" if 0 < len(report.classes) <= _MOST_CLASSES_OPEN else "folded",
    )
