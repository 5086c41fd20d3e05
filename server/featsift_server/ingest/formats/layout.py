"""Where a table starts among the first rows of a text file or a sheet, and what its columns are called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from featsift_server.errors import Invalid
from featsift_server.ingest.cells.numbers import marks_of
from featsift_server.ingest.formats.rows import Judge, Row, is_value, sampled
from featsift_server.ingest.formats.source import Upload
from featsift_server.ingest.records import Notice, ReadOptions


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: str  # its line, or "none"
    body: list[Row]  # the rows of the head that are data
    after: int  # the last line that is not data
    row_names: bool = False
    notices: list[Notice] = field(default_factory=list)


def find_layout(head: Sequence[Row], width: int, upload: Upload) -> Layout:
    """`head` has no empty rows, and `width` is that of the data rows."""
    judge = Judge(head, width, upload.options.missing)
    at = _find_header(head, width, judge, upload)
    if at is None:
        first = next((at for at, row in enumerate(head) if upload.options.header or judge.is_data(row)), 0)
        return Layout([""] * width, "none", list(head[first:]), head[first].line - 1)
    header, body, notices = head[at], list(head[at + 1 :]), []
    after = header.line
    if len(body) > 2 and judge.is_units(body[0], body[1:]):
        after = body.pop(0).line
        notices.append(Notice("ROW_LEFT_OUT", f"Line {after} holds units and not data, so it was left out."))
    names = _names(header, body, width)
    if at and not upload.options.header and head[at - 1].line == header.line - 1 and head[at - 1].filled > 1:
        names = [name or head[at - 1].cell(column) for column, name in enumerate(names)]  # merged cells
    return Layout(names, str(header.line), body, after, not names[0] and _are_row_names(body), notices)


def find_decimal(body: Sequence[Row], delimiter: str, upload: Upload) -> tuple[str, bool]:
    """The table's decimal mark, and whether anything but custom speaks for it."""
    cells = {row.cell(column) for row in body for column in sampled(len(row.cells))}
    like = upload.like.reading if upload.like else ReadOptions()
    earlier = like.decimal if like.delimiter == delimiter else ""
    votes = Counter(marks_of(cell) for cell in cells if "." in cell or "," in cell)
    shown = "," if votes[","] > votes["."] else "." if votes["."] else ""
    if decimal := upload.options.decimal or shown or earlier:
        return decimal, True
    return "," if delimiter == ";" and any("," in cell and is_value(cell) for cell in cells) else ".", False


def _find_header(head: Sequence[Row], width: int, judge: Judge, upload: Upload) -> int | None:
    if upload.options.header == "none":
        return None
    if upload.options.header:
        if found := [at for at, row in enumerate(head) if row.line == int(upload.options.header)]:
            return found[0]
        raise Invalid("BAD_OPTION", f"--header names line {upload.options.header}, which is empty or past the end")
    if upload.like:
        known = {column.name for column in upload.like.columns}
        shared = [len(known.intersection(row.cells)) for row in head[:20]]
        if 2 * max(shared) > min(len(known), width):
            return shared.index(max(shared))
        if upload.like.reading.header == "none":
            return None
    return _guess_header(head, judge)


def _guess_header(head: Sequence[Row], judge: Judge) -> int | None:
    if len(head) == 1:
        return None if any(map(is_value, head[0].cells[:100])) else 0

    def is_header(at: int) -> bool:
        return judge.is_header(head[at], head[at + 1 :])

    at, *lower = [at for at, row in enumerate(head) if judge.is_full(row)] or [0]
    while lower and head[at].cells[0].startswith("# ") and is_header(lower[0]):  # a comment with as many cells
        at, *lower = lower
    if not is_header(at):
        return None
    for below in lower[:2]:  # group titles are fewer than the names under them, or repeat; a title stands apart
        has_more = len({*head[below].cells, ""}) > len({*head[at].cells, ""}) + (not head[at].cells[0])
        is_apart = head[below].line > head[at].line + 1
        if judge.valued:
            is_better = (has_more or is_apart) and judge.has_only_words(head[below])
        else:
            is_better = has_more and head[at].filled < judge.width - 1 and is_header(below)
        if not is_better:
            break
        at = below
    return at


def _names(header: Row, body: Sequence[Row], width: int) -> list[str]:
    names = [header.cells[0].removeprefix("# "), *header.cells[1:]]
    if len(names) == width - 1:  # R leaves out the name above its row names, unless the rows end with a delimiter
        return ["", *names] if any(row.cell(width - 1) for row in body) else [*names, ""]
    return (names + [""] * width)[:width]


def _are_row_names(body: Sequence[Row]) -> bool:
    cells = [row.cells[0] for row in body]
    return len(set(cells)) == len(cells) and all(cell.isdecimal() or not is_value(cell) for cell in cells)
