"""Blocks on a terminal, or as plain text."""

import io
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from featsift.views.blocks import Block, Grid, Line
from featsift.views.words import printable

STYLES = {"": "", "strong": "bold", "faint": "dim", "warning": "yellow", "error": "red", "good": "green"}
NARROWEST_SENTENCE = 18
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
    return Group(*(text(block.text, block.tone) if isinstance(block, Line) else _Fitted(block) for block in blocks))


def text(words: str, tone: str = "") -> Text:
    """All text reaches Rich through here: a Text is never read as markup."""
    return Text(printable(words), STYLES[tone])


def _draw(blocks: Iterable[Block], console: Console) -> str:
    with console.capture() as capture:
        console.print(renderable(blocks))
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())


@dataclass(frozen=True)
class _Fitted:
    """A grid that fits the screen: spare columns go first, then sentences wrap, then names. A figure never does."""

    grid: Grid

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        grid = self.grid
        headers = grid.headers or [""] * len(grid.align)
        widths = {
            place: max(map(cell_len, [*headers[place].split(), *(printable(row[place]) for row in grid.rows)]))
            for place in grid.filled()
        }

        def fits() -> bool:
            needs = (min(width, NARROWEST_SENTENCE) if grid.align[at] == "w" else width for at, width in widths.items())
            return sum(needs) + 2 * len(widths) <= options.max_width

        for header in grid.spare:
            if not fits():
                widths.pop(headers.index(header), None)
        table = Table(box=None, show_header=bool(grid.headers), header_style="dim", pad_edge=False)
        for place, width in widths.items():
            align = grid.align[place]
            is_fixed = options.max_width < UNWRAPPED and (align == "r" or (align == "l" and fits()))
            fixed = max(width, min(len(headers[place]), options.max_width // 6)) if is_fixed else None
            table.add_column(
                text(headers[place]), justify="right" if align == "r" else "left", overflow="fold", width=fixed
            )
        for number, row in enumerate(grid.rows):
            table.add_row(*(text(row[place]) for place in widths), style="bold" if number == grid.strong_row else None)
        yield Padding(table, (0, 0, 0, 2), expand=False)
