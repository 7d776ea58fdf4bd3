"""Results for the terminal: coloured on one, plain when piped."""

from io import StringIO

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from fourfold.render.blocks import Block, Callout, Document, Paragraph, Table
from fourfold.render.safety import visible, with_direction_marks

_STYLES = {
    "lead": "bold",
    "aside": "dim",
    "good": "green",
    "warning": "yellow",
    "critical": "red",
    "plain": "",
}
_LABEL_WIDTH = 9
_INDENT = 2


def to_text(document: Document, width: int = 80, colour: bool = False) -> str:
    """The document, wrapped to `width` columns, with ANSI styles if `colour`."""
    out = StringIO()
    console = Console(
        file=out,
        width=width,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
        highlight=False,
    )
    console.print(
        Text.assemble((_shown(document.title), "bold"), "   ", _shown("   ".join(document.facts)))
    )
    for section in document.sections:
        if section.page_only:
            continue
        before: Block | None = None
        if section.title:
            console.print()
            console.print(
                Text(_shown(section.title), style="bold underline")
                if colour
                else _underlined(section.title)
            )
        for block in section.blocks:
            alike = type(block) is type(before) and (
                isinstance(block, Callout)
                or (isinstance(block, Paragraph) and block.style == "aside")
            )
            if not alike and not (before is None and section.title):
                console.print()
            console.print(_renderable(block, width))
            before = block
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines()) + "\n"


def _shown(text: str) -> str:
    return with_direction_marks(visible(text))


def _underlined(title: str) -> Text:
    text = Text(_shown(title))
    return text + "\n" + "-" * min(text.cell_len, 80)


def _renderable(block: Block, width: int) -> RenderableType:
    if isinstance(block, Paragraph):
        return Text(_shown(block.text), style=_STYLES[block.style])
    if isinstance(block, Table):
        return _table(block, width - _INDENT)
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(min_width=_LABEL_WIDTH, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(
        Text(_shown(block.label), style=f"bold {_STYLES[block.tone]}"), Text(_shown(block.text))
    )
    return grid


def _table(table: Table, width: int) -> RenderableType:
    """A table in aligned columns, with no cell cut short.

    Rich's tables are slow, so they are kept for those that must wrap.
    """
    header, *rows = ([_shown(cell) for cell in row] for row in [table.header, *table.rows])
    body = [max((cell_len(row[place]) for row in rows), default=0) for place in range(len(header))]
    widths = [max(size, cell_len(heading)) for size, heading in zip(body, header, strict=True)]
    gap = max(min((width - sum(widths)) // max(len(widths) - 1, 1), 3), 2)
    if sum(widths) + gap * (len(widths) - 1) <= width:

        def line(row: list[str]) -> str:
            fills = [" " * (size - cell_len(cell)) for cell, size in zip(row, widths, strict=True)]
            cells = (
                cell + fills[at] if at in table.words else fills[at] + cell
                for at, cell in enumerate(row)
            )
            return " " * _INDENT + (" " * gap).join(cells)

        heading = [(line(header) + "\n" * bool(rows), "dim")] if any(header) else []
        return Text.assemble(*heading, "\n".join(map(line, rows)))
    grid = Grid(
        box=None,
        padding=(0, 0, 0, gap),
        pad_edge=False,
        header_style="dim",
        show_header=any(header),
    )
    numbers = sum(size + gap for place, size in enumerate(body) if place not in table.words)
    for place, title in enumerate(header):
        words = place in table.words  # words and headings wrap before numbers do
        whole = not words and body[place] == widths[place] and numbers < 0.8 * width
        grid.add_column(
            Text(title), justify="left" if words else "right", overflow="fold", no_wrap=whole
        )
    for row in rows:
        grid.add_row(*map(Text, row))
    return Padding(grid, (0, 0, 0, _INDENT), expand=False)
