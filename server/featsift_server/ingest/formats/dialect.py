"""How a text file parts its cells: the delimiter and the quoting under which its first rows are equally long."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from featsift_server.errors import Invalid
from featsift_server.ingest.cells.numbers import plain
from featsift_server.ingest.cells.words import PADDING
from featsift_server.ingest.formats.layout import Row, is_value

DELIMITERS = "\t;|, "  # in order of preference: the earlier is the less likely to stand inside a cell

csv.field_size_limit(1 << 24)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True

    def records(self, lines: Iterable[str], first_line: int = 1, lenient: bool = True) -> Iterator[Row]:
        """Where `lenient`, spaces may precede a quote, and a run of spaces is one delimiter. Cells keep padding."""
        if lenient and self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=lenient)
        line = first_line
        try:
            for cells in reader:
                yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise Invalid("BAD_ROW", f"line {line:,} cannot be read: {error}; is a quote left open?") from error

    def head(self, lines: Sequence[str], lenient: bool = True) -> list[Row]:
        """The rows that are not empty, without padding."""
        rows = (Row(row.line, [cell.strip(PADDING) for cell in row.cells]) for row in self.records(lines, 1, lenient))
        return [row for row in rows if row.filled]


def find_dialect(lines: Sequence[str], delimiter: str) -> Dialect:
    """`delimiter` is the user's, or empty."""
    if not delimiter:
        lines = [line for line in lines if not line.startswith("# ")] or lines
        delimiter = _find_delimiter(lines)
    if any('"' in line for line in lines):
        quoted, bare = Dialect(delimiter), Dialect(delimiter, quoted=False)
        if delimiter == "\t" and _breaks_quotes(lines) and _evenness(bare.head(lines)) >= _evenness(quoted.head(lines)):
            return bare
    return Dialect(delimiter)


def usual_width(rows: Sequence[Row]) -> int:
    """That of most rows. Lines of one cell are titles and notes, unless there is hardly anything else."""
    widths = Counter(len(row.cells) for row in rows)
    wider = [(width, count) for width, count in widths.most_common() if width > 1]
    return wider[0][0] if wider and (wider[0][1] > 1 or len(rows) < 3) and 4 * wider[0][1] >= widths[1] else 1


def _find_delimiter(lines: Sequence[str]) -> str:
    heads = {
        delimiter: Dialect(delimiter).head(lines)
        for delimiter in DELIMITERS
        if any(delimiter in line or (delimiter == " " and "\t" in line) for line in lines)
    }
    if _is_one_column_of_decimal_commas(lines):
        return ";"
    evenness = {delimiter: _evenness(rows) for delimiter, rows in heads.items()}
    if " " in evenness and not _are_parted_by_spaces(heads[" "], evenness):
        del evenness[" "]
    best = [delimiter for delimiter, share in evenness.items() if share == max(evenness.values()) > 0]
    return max(best, key=lambda delimiter: _valued(heads[delimiter]), default=",") if len(best) != 1 else best[0]


def _are_parted_by_spaces(rows: Sequence[Row], evenness: Mapping[str, float]) -> bool:
    """Spaces stand in prose too, so it takes more than being the most even."""
    if evenness[" "] < 0.6 or any(evenness.get(mark, 0) >= 0.5 for mark in ";|"):
        return False
    return _valued(rows) > 0 or (evenness[" "] == 1 and evenness.get(",", 0) < 0.5)


def _evenness(rows: Sequence[Row]) -> float:
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0.0


def _valued(rows: Sequence[Row]) -> float:
    """The share of the last rows' cells that are numbers or dates, less those that hold another delimiter."""
    cells = [cell for row in rows[-5:] for cell in row.cells[:40]]
    return sum(
        -1 if cell.endswith(",") else is_value(cell) or -bool(re.search(r"[\t;|,]", cell)) for cell in cells
    ) / len(cells)


def _is_one_column_of_decimal_commas(lines: Sequence[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return (
        len(filled) > 1
        and not re.search(r"[\t;|,]", filled[0])
        and any("," in line for line in filled)
        and all(re.match(plain(","), line) for line in filled[1:])
    )


def _breaks_quotes(lines: Sequence[str]) -> bool:
    """Tab-separated files are often written with no quoting, so that a quote is a character like any other."""
    try:
        list(csv.reader(lines, delimiter="\t", strict=True))
    except csv.Error:
        return True
    return False
