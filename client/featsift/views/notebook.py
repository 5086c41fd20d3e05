"""Blocks and progress in a notebook. Plain HTML, so no widget extension is needed."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape

from featsift.views.blocks import Block, Grid, Line
from featsift.views.tracker import Tracker
from featsift.views.words import printable

STYLES = {
    "": "",
    "strong": "font-weight:bold",
    "faint": "opacity:.7",
    "warning": "color:#b36b00",
    "error": "color:#d1242f",
    "good": "color:#1a7f37",
}
REDRAW_SECONDS = 0.1


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def as_html(blocks: Iterable[Block]) -> str:
    drawn = "".join(_line(block) if isinstance(block, Line) else _table(block) for block in blocks)
    # The classes keep MathJax from reading a name such as $a$ as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{drawn}</div>'


@contextmanager
def notebook_bar(tracker: Tracker) -> Iterator[Callable[[], None]]:
    from IPython.display import display

    handle = display({"text/html": ""}, raw=True, display_id=True)
    drawn = ("", 0.0)

    def draw() -> None:
        nonlocal drawn
        if tracker.doing != drawn[0] or time.monotonic() > drawn[1] + REDRAW_SECONDS:
            bar = f'<progress value="{tracker.progress.fraction:.3f}" style="width:20em"></progress>'
            handle.update({"text/html": bar + as_html([Line(tracker.status()), *tracker.so_far()])}, raw=True)
            drawn = (tracker.doing, time.monotonic())

    try:
        yield draw
    finally:
        handle.update({"text/html": ""}, raw=True)


def _line(line: Line) -> str:
    return f'<div style="min-height:.6em;{STYLES[line.tone]}">{_text(line.text)}</div>'


def _table(grid: Grid) -> str:
    filled = grid.filled()

    def row(cells: Iterable[str], tag: str, style: str = "") -> str:
        sides = ("right" if align == "r" else "left" for align in grid.align)
        drawn = [
            f'<{tag} style="text-align:{side}">{_text(cell)}</{tag}>' for cell, side in zip(cells, sides, strict=True)
        ]
        return f'<tr style="{style}">{"".join(drawn[place] for place in filled)}</tr>'

    head = f"<thead>{row(grid.headers, 'th')}</thead>" if grid.headers else ""
    body = (row(cells, "td", STYLES["strong"] * (at == grid.strong_row)) for at, cells in enumerate(grid.rows))
    return f'<table style="margin:.3em 0;table-layout:auto">{head}<tbody>{"".join(body)}</tbody></table>'


def _text(words: str) -> str:
    return escape(printable(words))
