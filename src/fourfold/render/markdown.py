"""A short model card, for a pull request or a wiki."""

import re
from collections.abc import Sequence

from fourfold.render.blocks import Block, Callout, Document, Paragraph
from fourfold.render.document import visible

# What Markdown, and GitHub's maths, mentions and autolinks, would otherwise act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&$~#!@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?=\s)")


def to_markdown(document: Document) -> str:
    parts = [f"# {_escaped(document.title)}", _escaped(document.subtitle)]
    for section in document.sections:
        if not section.detail:
            parts += [f"## {_escaped(section.title)}"] if section.title else []
            parts += map(_block, section.blocks)
    return "\n\n".join(filter(None, parts)) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], visible(text).strip())


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"**{_escaped(block.text)}**" if block.style == "lead" else _escaped(block.text)
    if isinstance(block, Callout):
        return f"**{_escaped(block.label)}:** {_escaped(block.text)}"
    rule = ["---" if place in block.words else "---:" for place in range(len(block.header))]
    return "\n".join([_row(block.header), f"| {' | '.join(rule)} |", *map(_row, block.rows)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"
