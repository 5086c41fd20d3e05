"""The ways of writing that a cell has no value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift_server.ingest.arrays import Floats, strings
from featsift_server.ingest.cells.dates import NO_DATE, Dates
from featsift_server.ingest.cells.numbers import Numbers
from featsift_server.ingest.records import TableInfo

# These formats have their own types and their own mark for missing, so a string in them is meant as it stands.
TYPED_FORMATS = ("arrow", "parquet", "arff", "jsonl")

# Missing in any column of a text file or a workbook.
USUAL = (
    *("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)

# Missing among numbers or dates, but a label like any other among labels. Compared in lower case.
GAPS = (*{word.lower() for word in USUAL}, "none", "nat", "n.a.", "nil", "missing", ".", "-", "--", "–", "—")


def usual_spellings(form: str, like: TableInfo | None) -> tuple[str, ...]:
    return ("",) if (like.reading.format if like else form) in TYPED_FORMATS else USUAL


@dataclass(frozen=True)
class Spellings:
    """What stands for missing in some columns. A number is missing however it is written: -200 or -200.0."""

    words: tuple[str, ...]
    decimal: str
    is_decimal_fixed: bool  # by the user, so that no cell may have the other mark

    @cached_property
    def numbers(self) -> Floats:
        values = Numbers.of(strings(self.words)).read_with(self.decimal)
        return values[~np.isnan(values)]

    @cached_property
    def has_dates(self) -> bool:
        return bool((Dates.of(strings(self.words)).day_first != NO_DATE).any())
