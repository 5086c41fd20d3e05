"""How a text file parts its cells: the delimiter and the quoting under which its first rows are equally long."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from featsift_server.errors import Invalid
from featsift_server.ingest.cells.numbers import plain
from featsift_server.ingest.cells.words import PADDING
from featsift_server.ingest.formats.rows import Row, is_value

DELIMITERS = "\t;|, "  # in order of preference: the earlier is the less likely to stand inside a cell

csv.field_size_limit(1 << 24)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True

    def records(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Row]:
        """Spaces may precede a quote, and a run of spaces is one delimiter. Cells keep padding."""
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(
            lines, delimiter=self.delimiter, quotechar='"' if self.quoted else None, skipinitialspace=True
        )
        line = first_line
        try:
            for cells in reader:
                yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise Invalid("BAD_ROW", f"line {line:,} cannot be read: {error}; is a quote left open?") from error

    def head(self, lines: Sequence[str]) -> list[Row]:
        """The rows that are not empty, without padding."""
        rows = (Row(row.line, [cell.strip(PADDING) for cell in row.cells]) for row in self.records(lines))
        return [row for row in rows if row.filled]


def find_dialect(lines: Sequence[str], delimiter: str) -> Dialect:
    """`delimiter` is the user's, or empty."""
    lines = [line for line in lines if not line.startswith("# ")] or lines
    quoted = Dialect(delimiter or _find_delimiter(lines))
    # Tab-separated files are often written with no quoting, so that a quote is a character like any other.
    if quoted.delimiter == "\t" and _breaks_quotes(lines, "\t"):
        return max(Dialect("\t", quoted=False), quoted, key=lambda dialect: _evenness(dialect.head(lines)))
    return quoted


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
    evenness = {mark: _evenness(rows) * (0.8 if _breaks_quotes(lines, mark) else 1) for mark, rows in heads.items()}
    if " " in evenness and not _are_parted_by_spaces(heads, evenness):
        del evenness[" "]
    best = [delimiter for delimiter, share in evenness.items() if share == max(evenness.values()) > 0]
    return max(best, key=lambda delimiter: _valued(heads[delimiter]), default=",") if len(best) != 1 else best[0]


def _are_parted_by_spaces(heads: Mapping[str, Sequence[Row]], evenness: Mapping[str, float]) -> bool:
    """Spaces stand in prose too, so it takes more than being the most even."""
    rivals = {mark for mark, share in evenness.items() if share >= 0.5}
    are_tabs_even = "\t" in rivals and len({len(row.cells) for row in heads["\t"]} - {1}) == 1
    if evenness[" "] < 0.6 or (evenness[" "] < 1 and rivals & {";", "|"}) or are_tabs_even:
        return False
    if "," in rivals:
        return _valued(heads[" "]) > _valued(heads[","])
    return evenness[" "] == 1 or _valued(heads[" "]) > 0


def _evenness(rows: Sequence[Row]) -> float:
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0.0


def _valued(rows: Sequence[Row]) -> float:
    """The share of the last rows' cells that are numbers or dates, less those that look like several cells."""
    cells = [cell for row in rows[-5:] for cell in row.cells[:40]]
    values = [is_value(cell) and not cell.endswith(",") for cell in cells]
    pairs = zip(values, cells, strict=True)
    return sum(value or -bool(re.search(r"[\t;|,]|^[0-9]+ \S+ ", cell)) for value, cell in pairs) / len(cells)


def _is_one_column_of_decimal_commas(lines: Sequence[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return (
        len(filled) > 1
        and not re.search(r"[\t;|,]", filled[0])
        and any("," in line for line in filled)
        and all(re.match(plain(","), line) for line in filled[1:])
    )


def _breaks_quotes(lines: Sequence[str], delimiter: str) -> bool:
    """Whether a quoted cell goes on after its closing quote, or has none."""
    try:
        if any('"' in line for line in lines):
            list(csv.reader(lines, delimiter=delimiter, strict=True))
    except csv.Error:
        return True
    return False
