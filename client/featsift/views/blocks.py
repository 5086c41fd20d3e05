"""The two shapes that views are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["", "strong", "faint", "warning", "error", "good"]


@dataclass(frozen=True)
class Line:
    text: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Grid:
    """Rows of cells. A column with nothing in it is left out."""

    headers: Sequence[str]  # empty for none
    rows: Sequence[Sequence[str]]
    align: str  # a letter a column: l for left, r for right, w for left and free to wrap
    strong_row: int | None = None
    spare: Sequence[str] = ()  # the headers of the columns that a narrow screen drops, in that order

    def filled(self) -> list[int]:
        return [place for place in range(len(self.align)) if any(row[place] for row in self.rows)]


Block = Line | Grid


def section(title: str, *blocks: Block) -> list[Block]:
    """The blocks after a gap and a title; nothing, if they are empty."""
    filled = [block for block in blocks if (block.rows if isinstance(block, Grid) else block.text)]
    return [Line(), *([Line(title, "strong")] if title else []), *filled] if filled else []
