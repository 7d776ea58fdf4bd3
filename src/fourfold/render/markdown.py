"""A short model card, for a pull request or a wiki."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from fourfold.render.blocks import Block, Callout, Paragraph
from fourfold.render.safety import visible, with_direction_marks
from fourfold.report.document import document_of
from fourfold.report.page.provenance import made_with

# What Markdown, and GitHub's maths, mentions and autolinks, would otherwise act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&$~#!@]|:(?=//|\w+:)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)((?<!\d)[-+]|(?<=\d)[.)](?=\s|$))")


def to_markdown(result: Any) -> str:
    document = document_of(result)
    parts = [f"# {_escaped(document.title)}", _line(document.subtitle.replace("   ", " · "))]
    for section in document.sections:
        if not section.detail:
            parts += [f"## {_escaped(section.title)}"] if section.title else []
            parts += map(_block, section.blocks)
    return "\n\n".join(filter(None, [*parts, *_closing(result)])) + "\n"


def _closing(result: Any) -> list[str]:
    """A card with no warning must not pass for one whose every check ran."""
    checks, about = getattr(result, "checks", {}), result.about
    states = Counter(checks.values())
    counted = [f"{states[one]} {one}" for one in ("raised", "passed", "not checked") if states[one]]
    skipped = ", ".join(code for code, status in checks.items() if status == "not checked")
    parts = (
        [f"**Checks:** {', '.join(counted)}{f' ({skipped})' * bool(skipped)}."] if checks else []
    )
    if not about.command:
        return [*parts, f"{_escaped(made_with(about))}."]
    return [*parts, f"{_escaped(made_with(about))}:", f"    {visible(about.command)}"]


def _line(text: str) -> str:
    """Text that starts a line, where a dash or a number could start a list."""
    return _LIST_MARK.sub(r"\1\\\2", _escaped(text))


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], with_direction_marks(visible(text).strip()))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"**{_escaped(block.text)}**" if block.style == "lead" else _line(block.text)
    if isinstance(block, Callout):
        return f"**{_escaped(block.label)}:** {_escaped(block.text)}"
    rule = ["---" if place in block.words else "---:" for place in range(len(block.header))]
    return "\n".join([_row(block.header), f"| {' | '.join(rule)} |", *map(_row, block.rows)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"
