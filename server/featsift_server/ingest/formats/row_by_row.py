"""The slow way through delimited text, which copes with untidy lines and knows each one's number."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from featsift_server.errors import Invalid
from featsift_server.ingest.formats.dialect import Dialect
from featsift_server.ingest.formats.foot import MOST_NOTES, NOTE
from featsift_server.ingest.formats.rows import Row
from featsift_server.ingest.formats.text import lines

_END = "\ud800"  # no UTF-8 file holds it, so a cell that does has an open quote


def checked_rows(path: Path, start: int, dialect: Dialect, width: int, keep_gaps: bool) -> Iterator[list[str]]:
    """From a byte offset on, passing over blank lines, comments and spare delimiters."""
    notes: list[Row] = []
    for row in dialect.records(chain(lines(path, start), ["\n", _END]), _line_at(path, start)):
        cells = row.cells
        if cells and cells[-1].endswith(_END + "\n" * (dialect.delimiter == " ")) and cells != [_END]:
            raise open_quote(row.line)
        if cells == [_END]:
            continue
        if not "".join(cells).strip(" \t\x1a\0"):
            if keep_gaps and max(len(cells), 1) >= width:
                yield [""] * width
            continue
        if len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
            if notes:
                raise ragged(notes[0], width)
            yield cells[:width]
        elif cells[0].startswith(("# ", "##")) or cells == ["```"]:
            continue
        elif len(cells) == 1 and NOTE.fullmatch(cells[0]) and width > 2 and len(notes) < MOST_NOTES:
            notes.append(row)
        else:
            raise ragged(row, width)
    yield from (row.cells + [""] * (width - 1) for row in notes)


def _line_at(path: Path, offset: int) -> int:
    line = 1
    for text in lines(path):
        if offset <= 0:
            break
        line, offset = line + 1, offset - len(text.encode())
    return line


def ragged(row: Row, width: int, others: str = "the other rows have") -> Invalid:
    count = f"{len(row.cells):,} cell{'s' * (len(row.cells) != 1)}"
    return Invalid("RAGGED_ROW", f"line {row.line:,} has {count}, but {others} {width:,}; mend it, or name --delimiter")


def open_quote(line: int) -> Invalid:
    return Invalid("BAD_ROW", f"line {line:,} opens a quote that is never closed")
