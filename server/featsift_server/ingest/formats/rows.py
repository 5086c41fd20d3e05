"""The first rows of a text file or a sheet, and telling titles, names and units from data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from featsift_server.ingest.cells.dates import DATE_LIKE
from featsift_server.ingest.cells.missing import GAPS
from featsift_server.ingest.cells.numbers import marks_of, plain

HEAD_ROWS = 100
_UNIT = re.compile(r"[\[(].*[\])]|[^0-9\s]\S{0,9}")


@dataclass(frozen=True)
class Row:
    line: int  # from 1
    cells: list[str]  # without padding

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def is_value(cell: str) -> bool:
    return bool(marks_of(cell) or re.match(DATE_LIKE, cell))


def sampled(width: int) -> list[int]:
    """The columns to judge by: of a wide table, those at both ends."""
    return [*range(min(width, 30)), *range(max(30, width - 10), width)]


class Judge:
    """Compares a row with what the columns hold further down."""

    def __init__(self, head: Sequence[Row], width: int, missing: Sequence[str]) -> None:
        lower = head[len(head) // 2 :][:20]
        self.width, self.usual = width, median_low(row.filled for row in lower)
        self.missing = {*GAPS, *(word.lower() for word in missing)}
        held = {column: self._present(lower, column) for column in sampled(width)}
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
        return self.is_full(row) or (len(row.cells) > 1 and any(is_value(row.cell(at)) for at in self.valued))

    def has_only_words(self, row: Row) -> bool:
        """Above the columns of numbers and dates."""
        cells = [cell for column in self.valued for cell in self._present([row], column)]
        return 2 * len(cells) > len(self.valued) and not any(map(is_value, cells))

    def is_units(self, row: Row, below: Sequence[Row]) -> bool:
        units = [cell for cell in (row.cell(column) for column in self.valued) if cell]
        labels = [row.cell(column) for column in self.labelled]
        return (
            all(_UNIT.fullmatch(unit) and not is_value(unit) for unit in units)
            and any(unit == "-" or unit.lower() not in self.missing for unit in units)
            and all(label in ("", "-") or label[0] in "[(" for label in labels)
            and not any(cell in units for other in below for cell in other.cells)
        )

    def is_header(self, row: Row, below: Sequence[Row]) -> bool:
        above_values = [cell for column in self.valued for cell in self._present([row], column)]
        if not all(map(is_value, above_values)) or self._dates_numbers(row, below):
            return True
        recurs = []  # whether its cell stands again, in each column of few labels
        for column in self.labelled:
            cells = self._present(below, column)
            if row.cell(column) in cells or len(cells) >= 4 * len(set(cells)) + 4:
                recurs.append(row.cell(column) in cells)
        if not self.valued:
            return 2 * sum(recurs) <= len(recurs)
        if recurs and not any(recurs) and len(set(above_values)) == len(above_values):
            return len(recurs) > 1 or self._rises(row) or all(map(str.isdecimal, above_values))
        return self._counts_up(row) and not any(map(self._counts_up, below[:20]))

    def _dates_numbers(self, row: Row, below: Sequence[Row]) -> bool:
        """Names that are dates."""
        dated = (
            column for column in self.valued if re.match(DATE_LIKE, row.cell(column)) and not marks_of(row.cell(column))
        )
        return any(all(map(marks_of, self._present(below[:5], column) or [""])) for column in dated)

    def _counts_up(self, row: Row) -> bool:
        """Names that are numbers: positions, years or wavelengths."""
        numbers = self._numbers(row)
        steps = {later - earlier for earlier, later in pairwise(numbers)}
        if steps == {1} and numbers[0] % 1 == 0:
            return len(numbers) > 2 or numbers[0] == 0 or 1900 < numbers[0] < 2100
        return self._rises(row) and len(numbers) >= (4 if len(steps) == 1 else 10)

    def _rises(self, row: Row) -> bool:
        numbers = self._numbers(row)
        return len(numbers) > 2 and (numbers == sorted(set(numbers)) or numbers == sorted(set(numbers))[::-1])

    def _numbers(self, row: Row) -> list[float]:
        cells = [row.cell(column).replace(",", ".") for column in self.valued if column < 30]
        return [float(cell) for cell in cells if re.match(plain("."), cell)]

    def _present(self, rows: Sequence[Row], column: int) -> list[str]:
        return [cell for row in rows if (cell := row.cell(column)).lower() not in self.missing]
