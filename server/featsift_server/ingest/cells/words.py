"""Columns of text as their distinct words, so that each spelling is understood once however often it stands."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Ints, array, bools, normalised, strings, view
from featsift_server.ingest.cells.dates import NO_DATE, Dates
from featsift_server.ingest.cells.missing import GAPS, Spellings
from featsift_server.ingest.cells.numbers import EXACT, SPACES, Numbers, matches

PADDING = " \t\r\n\0\u00a0\u202f\u200b\ufeff"


class Words:
    """`codes` is (columns, rows), into `texts`. Every other array has one entry for each of `texts`."""

    def __init__(self, columns: Sequence[pa.Array], missing: Spellings) -> None:
        encoded = pc.dictionary_encode(pa.concat_arrays(columns), null_encoding="encode")
        self.codes: Ints = view(encoded.indices, np.int32).reshape(len(columns), -1)
        self.texts = pc.utf8_trim(pc.coalesce(encoded.dictionary, strings([""])[0]), PADDING)
        narrow = self.texts  # with full-width digits and signs as ordinary ones
        if not bools(pc.string_is_ascii(self.texts)).all():
            self.texts = pc.replace_substring_regex(normalised(self.texts, "NFC"), SPACES, " ")
            raised = pc.match_substring_regex(self.texts, r"\p{No}")  # 10² is not 102
            narrow = pc.if_else(raised, self.texts, normalised(self.texts, "NFKC"))
        self.dates = Dates.of(narrow)
        is_date = np.maximum(self.dates.day_first, self.dates.month_first) != NO_DATE
        self.numbers = Numbers.of(narrow, ~is_date)
        if missing.is_decimal_fixed:
            self.numbers = Numbers(*[self.numbers.comma if missing.decimal == "," else self.numbers.point] * 2)
        self.present = ~bools(pc.is_in(self.texts, strings(missing.words)))
        self.present &= ~np.isin(self.numbers.read_with(missing.decimal), missing.numbers)
        self.is_number: Bools = self.present & ~(np.isnan(self.numbers.point) & np.isnan(self.numbers.comma))
        self.is_date: Bools = self.present & is_date

    @cached_property
    def is_gap(self) -> Bools:
        return self.present & bools(pc.is_in(pc.ascii_lower(self.texts), strings(GAPS)))

    @cached_property
    def long_integers(self) -> tuple[Bools, Ints]:
        """Which words are whole numbers that fit 64 bits but not a float, and their values."""
        size = np.abs(self.numbers.point)
        found = (size >= EXACT) & (size < 9.2e18)
        values = np.zeros(len(found), np.int64)
        if found.any():
            found &= matches(self.texts, "^-?[0-9]+$")
            values[found] = view(self.texts.filter(array(found)).cast(pa.int64()), np.int64)
        return found, values
