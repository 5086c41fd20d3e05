"""Blocks on a terminal, or as plain text."""

import io
import sys
from collections.abc import Iterable
from typing import IO

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from featsift.views.blocks import Block, Grid, Line
from featsift.views.words import printable

STYLES = {"": "", "strong": "bold", "faint": "dim", "warning": "yellow", "error": "red", "good": "green"}
UNWRAPPED = 10_000  # in a file or a pipe, a row stays on one line


def show(blocks: Iterable[Block], *, error: bool = False) -> None:
    file = sys.stderr if error else sys.stdout
    text = _draw(blocks, console_for(file))
    file.write(text.encode(file.encoding or "utf-8", "replace").decode(file.encoding or "utf-8"))
    file.flush()


def as_text(blocks: Iterable[Block]) -> str:
    return _draw(blocks, Console(file=io.StringIO(), width=UNWRAPPED, color_system=None, force_jupyter=False)).rstrip()


def console_for(file: IO[str]) -> Console:
    return Console(file=file, width=None if file.isatty() else UNWRAPPED, force_jupyter=False)


def renderable(blocks: Iterable[Block]) -> Group:
    return Group(*(text(block.text, block.tone) if isinstance(block, Line) else _table(block) for block in blocks))


def text(words: str, tone: str = "") -> Text:
    """All text reaches Rich through here: a Text is never read as markup."""
    return Text(printable(words), STYLES[tone])


def _draw(blocks: Iterable[Block], console: Console) -> str:
    with console.capture() as capture:
        console.print(renderable(blocks))
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())


def _table(grid: Grid) -> RenderableType:
    table = Table(box=None, show_header=bool(grid.headers), header_style="dim", pad_edge=False)
    filled = grid.filled()
    for place in filled:
        header, align = text(grid.headers[place] if grid.headers else ""), grid.align[place]
        table.add_column(header, justify="right" if align == "r" else "left", overflow="fold")
    for number, row in enumerate(grid.rows):
        table.add_row(*(text(row[place]) for place in filled), style="bold" if number == grid.strong_row else None)
    return Padding(table, (0, 0, 0, 2), expand=False)
