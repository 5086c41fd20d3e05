"""Text whose cells are parted by commas, semicolons, tabs, bars or spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from featsift_server.errors import Invalid
from featsift_server.ingest.arrays import Bools
from featsift_server.ingest.cells.missing import usual_spellings
from featsift_server.ingest.cells.numbers import plain
from featsift_server.ingest.formats.chunks import ChunkParser
from featsift_server.ingest.formats.dialect import DELIMITERS, Dialect, find_dialect, usual_width
from featsift_server.ingest.formats.layout import Layout, find_decimal, find_layout
from featsift_server.ingest.formats.margins import without_margins
from featsift_server.ingest.formats.row_by_row import checked_rows, open_quote, ragged
from featsift_server.ingest.formats.rows import HEAD_ROWS, Row
from featsift_server.ingest.formats.source import Block, Source, Upload, blocks_of
from featsift_server.ingest.formats.text import lines
from featsift_server.ingest.limits import check_shape
from featsift_server.ingest.records import ReadOptions

HEAD_CHARACTERS = 1 << 19


def open_source(upload: Upload) -> Source:
    options, is_later = upload.options, upload.like is not None
    head_lines = _head_lines(upload)
    hint = re.fullmatch(r'"?sep=([ -~\t])"?\s*', head_lines[0]) if head_lines else None  # Excel's way to name it
    skipped = int(options.header) - 1 if options.header.isdecimal() else bool(hint)
    visible = ["\n"] * min(skipped, len(head_lines)) + head_lines[skipped:]
    dialect = find_dialect(visible, options.delimiter or (hint[1] if hint else ""))
    if not (head := dialect.head(visible)):
        raise Invalid("EMPTY_TABLE", "the file has no rows" + (f" from line {options.header} on" if skipped else ""))
    width = usual_width(head)
    check_shape(upload.limits, 0, width)
    layout = find_layout(head, width, upload)
    _refuse_uneven_header(head, layout, width)
    decimal, is_shown = find_decimal(layout.body, dialect.delimiter, upload)
    start = _data_offset(head_lines, layout, dialect)
    missing = usual_spellings("delimited", upload.like)
    data_lines = head_lines[layout.after :]
    needs_leniency = any(map(re.compile(_lenient_only(dialect.delimiter)).search, data_lines))

    def blocks(as_text: Bools) -> Iterator[Block]:
        rest: Block | int = start
        # Arrow passes over blank lines, but in a later file of one column they are rows.
        if not needs_leniency and dialect.delimiter.isascii() and not (is_later and width == 1):
            numeric = _look_numeric(layout.body, width, decimal, missing) & ~as_text & (decimal != dialect.delimiter)
            parser = ChunkParser(dialect, decimal, numeric.tolist(), missing)
            for rest in parser.blocks(upload.path, start, max(map(len, data_lines), default=0)):
                if not isinstance(rest, int):
                    yield rest
        if isinstance(rest, int):
            yield from blocks_of(checked_rows(upload.path, rest, dialect, width, is_later), width)

    return Source(
        layout.names,
        lambda as_text: without_margins(blocks(as_text), layout, decimal, is_later),
        ReadOptions("delimited", dialect.delimiter, decimal, options.encoding, layout.header),
        row_names=layout.row_names,
        shows_decimal=is_shown,
        notices=layout.notices,
    )


def _head_lines(upload: Upload) -> list[str]:
    skipped = int(upload.options.header) if upload.options.header.isdecimal() else 0
    head: list[str] = []
    size = filled = quotes = 0
    for line in islice(lines(upload.path), skipped + 100 * HEAD_ROWS):
        if len(line) > upload.limits.columns:  # long enough to pass the limit, so count before parsing
            bare = re.sub(r'"[^"]*"', "", line)
            marks = upload.options.delimiter or next((mark for mark in DELIMITERS[:-1] if mark in bare), "")
            counted = bare.rstrip().count(marks) if marks.strip(" ") else re.subn(" +", "", bare.strip())[1]
            check_shape(upload.limits, 0, counted)
        head.append(line)
        if len(head) > skipped:
            size, filled = size + len(line), filled + bool(line.strip(DELIMITERS + "\r\n"))
        quotes += line.count('"')
        is_enough = filled >= HEAD_ROWS or (size > HEAD_CHARACTERS and filled > 4)
        if is_enough and (quotes % 2 == 0 or filled >= 2 * HEAD_ROWS or size > 16 * HEAD_CHARACTERS):
            break
    return head


def _data_offset(head_lines: Sequence[str], layout: Layout, dialect: Dialect) -> int:
    """In bytes. A name may hold a line break, so the header may go on after the line that it starts on."""
    rows = dialect.records([*head_lines[layout.after - 1 :], "\n"], layout.after)
    following = next(islice(rows, 1, None), None) if layout.header == str(layout.after) else Row(layout.after + 1, [])
    if following is None:
        raise open_quote(layout.after)
    return sum(len(line.encode()) for line in head_lines[: following.line - 1])


def _lenient_only(delimiter: str) -> str:
    """What Arrow's parser would misread: padding before a quote, or columns lined up with spaces."""
    return r"^ |  |\t| \s*$" if delimiter == " " else rf'(?:^|{re.escape(delimiter)}) +"'


def _look_numeric(body: Sequence[Row], width: int, decimal: str, missing: Sequence[str]) -> Bools:
    rows = [row.cells for row in body[: 1 + 2000 // width] if len(row.cells) == width]
    if not rows:
        return np.zeros(width, bool)
    is_plain = re.compile(plain(decimal)).match
    return np.array([all(is_plain(cell) or cell in missing for cell in cells) for cells in zip(*rows, strict=True)])


def _refuse_uneven_header(head: Sequence[Row], layout: Layout, width: int) -> None:
    """A row of names that does not fit the data must not pass for a title."""
    above = [row for row in head if row.line <= layout.after]
    header = next((row for row in above if str(row.line) == layout.header), above[-1] if above else None)
    if header is None or header.cells[0].startswith("#") or (layout.header == "none" and header.filled < 2):
        return
    is_uneven = len(header.cells) < width - 1 or any(header.cells[width:])
    is_title = layout.header == "none" and layout.body[0].line > header.line + 1
    if is_uneven and not is_title:
        data = next((row for row in layout.body if len(row.cells) == width), header)
        raise ragged(data, len(header.cells), f"line {header.line:,} has")
