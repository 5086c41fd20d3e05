"""Where a table starts among the first rows of a text file or a sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from featsift_server.errors import Invalid
from featsift_server.ingest.cells.dates import DATE_LIKE
from featsift_server.ingest.cells.missing import GAPS
from featsift_server.ingest.cells.numbers import marks_of, plain
from featsift_server.ingest.formats.source import Upload
from featsift_server.ingest.records import Notice, ReadOptions

HEAD_ROWS = 100
_UNIT = re.compile(r"[\[(].*[\])]|[^0-9\s]\S{0,9}")


@dataclass(frozen=True)
class Row:
    line: int  # from 1
    cells: list[str]  # without padding

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: str  # its line, or "none"
    body: list[Row]  # the rows of the head that are data
    after: int  # the last line that is not data
    row_names: bool = False
    notices: list[Notice] = field(default_factory=list)


def is_value(cell: str) -> bool:
    return bool(marks_of(cell) or re.search(DATE_LIKE, cell))


def sampled(width: int) -> list[int]:
    """The columns to judge by: of a wide table, those at both ends."""
    return [*range(min(width, 30)), *range(max(30, width - 10), width)]


def find_layout(head: Sequence[Row], width: int, upload: Upload) -> Layout:
    """`head` has no empty rows, and `width` is that of the data rows."""
    judge = _Judge(head, width, upload)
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
        names = [name or _cell(head[at - 1], column) for column, name in enumerate(names)]  # merged cells
    return Layout(names, str(header.line), body, after, not names[0] and _are_row_names(body), notices)


def find_decimal(body: Sequence[Row], delimiter: str, upload: Upload) -> tuple[str, bool]:
    """The table's decimal mark, and whether anything but custom speaks for it."""
    cells = {_cell(row, column) for row in body for column in sampled(len(row.cells))}
    like = upload.like.reading if upload.like else ReadOptions()
    earlier = like.decimal if like.delimiter == delimiter else ""
    votes = Counter(marks_of(cell) for cell in cells if "." in cell or "," in cell)
    shown = "," if votes[","] > votes["."] else "." if votes["."] else ""
    if decimal := upload.options.decimal or shown or earlier:
        return decimal, True
    return "," if delimiter == ";" and any("," in cell and is_value(cell) for cell in cells) else ".", False


def _find_header(head: Sequence[Row], width: int, judge: "_Judge", upload: Upload) -> int | None:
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
    wide = [at for at, row in enumerate(head) if judge.is_full(row)] or [0]
    while (
        len(wide) > 1
        and head[wide[0]].cells[0].startswith("# ")
        and judge.is_header(head[wide[1]], head[wide[1] + 1 :])
    ):
        del wide[0]  # a comment that happens to have as many cells
    at = wide[0]
    if len(head) == 1:
        return None if any(map(is_value, head[0].cells[:100])) else 0
    if not judge.is_header(head[at], head[at + 1 :]):
        return None
    for below in wide[1:3]:  # group titles stand above the names, and are fewer or repeat
        more_names = len({*head[below].cells, ""}) > len({*head[at].cells, ""}) + (not head[at].cells[0])
        if not more_names or not judge.names_values(head[below], judge.valued or judge.columns):
            break
        if judge.valued or (head[at].filled < width - 1 and judge.is_header(head[below], head[below + 1 :])):
            at = below
    return at


class _Judge:
    """Compares a row with what the columns hold further down."""

    def __init__(self, head: Sequence[Row], width: int, upload: Upload) -> None:
        lower = head[len(head) // 2 :][:20]
        self.width, self.usual = width, median_low(row.filled for row in lower)
        self.missing = {*GAPS, *(word.lower() for word in upload.options.missing)}
        self.columns = sampled(width)
        held = {column: self._present(lower, column) for column in self.columns}
        self.valued = [column for column, cells in held.items() if 2 * sum(map(is_value, cells)) > len(cells)]
        self.labelled = [column for column, cells in held.items() if cells and column not in self.valued]

    def is_full(self, row: Row) -> bool:
        """Whether it spans the table, unlike a title or a comment."""
        if len(row.cells) < self.width - 1 or any(row.cells[self.width :]):
            return False
        if row.cells[0].startswith("# ") and row.filled < self.width:
            return False
        return 2 * row.filled > self.usual or all(row.cells[1 : self.width] or [""])

    def is_data(self, row: Row) -> bool:
        return self.is_full(row) or (len(row.cells) > 1 and any(is_value(_cell(row, at)) for at in self.valued))

    def names_values(self, row: Row, columns: Sequence[int]) -> bool:
        cells = [cell for column in columns for cell in self._present([row], column)]
        return 2 * len(cells) > len(columns) and not any(map(is_value, cells))

    def is_units(self, row: Row, below: Sequence[Row]) -> bool:
        units = [cell for cell in (_cell(row, column) for column in self.valued) if cell]
        labels = [_cell(row, column) for column in self.labelled]
        return (
            all(_UNIT.fullmatch(unit) and not is_value(unit) for unit in units)
            and any(unit == "-" or unit.lower() not in self.missing for unit in units)
            and all(label in ("", "-") or label[0] in "[(" for label in labels)
            and not any(cell in units for other in below for cell in other.cells)
        )

    def is_header(self, row: Row, below: Sequence[Row]) -> bool:
        above_values = [cell for column in self.valued for cell in self._present([row], column)]
        if not all(map(is_value, above_values)):
            return True
        recurs = []  # whether its cell stands again, in each column of few labels
        for column in self.labelled:
            cells = self._present(below, column)
            if _cell(row, column) in cells or len(cells) >= 4 * len(set(cells)) + 4:
                recurs.append(_cell(row, column) in cells)
        if not self.valued:
            return 2 * sum(recurs) <= len(recurs)
        if recurs and not any(recurs) and len(set(above_values)) == len(above_values):
            return len(recurs) > 1 or self._rises(row)
        return self._counts_up(row) and not any(map(self._counts_up, below[:20]))

    def _counts_up(self, row: Row) -> bool:
        """Names that are numbers: positions, years or wavelengths."""
        numbers = self._numbers(row)
        steps = {later - earlier for earlier, later in pairwise(numbers)}
        if steps == {1} and numbers[0] % 1 == 0:
            return len(numbers) > 2 or numbers[0] == 0 or 1900 < numbers[0] < 2100
        return self._rises(row) and len(numbers) >= (4 if len(steps) == 1 else 10)

    def _rises(self, row: Row) -> bool:
        numbers = self._numbers(row)
        return len(numbers) > 1 and (numbers == sorted(set(numbers)) or numbers == sorted(set(numbers))[::-1])

    def _numbers(self, row: Row) -> list[float]:
        cells = [_cell(row, column).replace(",", ".") for column in self.valued if column < 30]
        return [float(cell) for cell in cells if re.match(plain("."), cell)]

    def _present(self, rows: Sequence[Row], column: int) -> list[str]:
        return [cell for row in rows if (cell := _cell(row, column)).lower() not in self.missing]


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _names(header: Row, body: Sequence[Row], width: int) -> list[str]:
    names = [header.cells[0].removeprefix("# "), *header.cells[1:]]
    if len(names) == width - 1:  # R leaves out the name above its row names, unless the rows end with a delimiter
        return ["", *names] if any(_cell(row, width - 1) for row in body) else [*names, ""]
    return (names + [""] * width)[:width]


def _are_row_names(body: Sequence[Row]) -> bool:
    cells = [row.cells[0] for row in body]
    return len(set(cells)) == len(cells) and all(cell.isdecimal() or not is_value(cell) for cell in cells)
