"""Blocks as Markdown."""

import re
from collections.abc import Sequence

from fourfold.render.blocks import Block, Callout, Document, Paragraph
from fourfold.render.safety import visible, with_direction_marks

# What Markdown, and GitHub's maths, mentions and autolinks, would otherwise act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&$~#!@]|:(?=//|\w+:)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)((?<!\d)[-+]|(?<=\d)[.)](?=\s|$))")


def first_screen(document: Document) -> list[str]:
    """The title and the sections that are not detail, a paragraph each."""
    parts = [f"# {escaped(document.title)}", _line(" · ".join(document.facts))]
    for section in document.sections:
        if not section.detail and not section.page_only:
            parts += [f"## {escaped(section.title)}"] if section.title else []
            parts += map(_block, section.blocks)
    return list(filter(None, parts))


def _line(text: str) -> str:
    """Text that starts a line, where a dash or a number could start a list."""
    return _LIST_MARK.sub(r"\1\\\2", escaped(text))


def escaped(text: str) -> str:
    """Text that Markdown shows as it was typed."""
    return _MARKUP.sub(lambda match: "\\" + match[0], with_direction_marks(visible(text).strip()))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"**{escaped(block.text)}**" if block.style == "lead" else _line(block.text)
    if isinstance(block, Callout):
        return f"**{escaped(block.label)}:** {escaped(block.text)}"
    rule = ["---" if place in block.words else "---:" for place in range(len(block.header))]
    return "\n".join([_row(block.header), f"| {' | '.join(rule)} |", *map(_row, block.rows)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"
