"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency or a percent sign, negative in brackets."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Floats, array, bools, floats, view

# These patterns mean the same to Python's `re` and to Arrow's RE2.
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_SIGN = r"(?: ?(?:[$€£¥₹₩₽₺₪₫¢%]|R\$|US\$|USD|EUR|GBP|CHF|kr\.?|zł|Kč) ?)?"
_DIGITS = rf"[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?[.,]?{_EXPONENT}"
_AMOUNT = f"{_SIGN}{_DIGITS}{_SIGN}"
NUMBER = rf"^(?:[-+−]?(?:{_AMOUNT}|(?i:inf|infinity))|{_SIGN}[-−]{_AMOUNT}|{_AMOUNT}-|{_SIGN}\({_AMOUNT}\){_SIGN})$"
WITH_UNIT = rf"^[-+]?{_DIGITS} ?[^0-9 .,:+-]{{1,6}}$"
_DECORATION = r"^[^0-9]*kr\.|^[^0-9.,]+|[^0-9]+$"
_GROUPS = {".": "[,'’ ]", ",": "[.'’ ]"}  # by decimal mark
SPACES = "[\u00a0\u202f\u2009]"  # no-break and thin
EXACT = 2.0**53  # a float holds every whole number below this


def plain(decimal: str) -> str:
    """The numbers that a parser takes as they are, and that a float holds exactly if they are whole."""
    return rf"^[-+]?(?:[0-9]{{1,15}}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}$"


@cache
def _written_with(decimal: str) -> str:
    lakhs = "(?:,[0-9]{2})*" if decimal == "." else ""  # India writes 12,34,567
    grouped = rf"[1-9][0-9]{{0,2}}{lakhs}(?:{_GROUPS[decimal]}[0-9]{{3}})+"
    return rf"^(?:[0-9]*(?:[{decimal}][0-9]+)?{_EXPONENT}|{grouped}(?:[{decimal}][0-9]+)?)$"


@dataclass(frozen=True)
class Numbers:
    """Each word's value under either decimal mark; NaN where it has none."""

    point: Floats
    comma: Floats

    @classmethod
    def of(cls, words: pa.Array, among: Bools | None = None) -> "Numbers":
        point, comma = np.full((2, len(words)), np.nan)
        if (found := matches(words, NUMBER, among)).any():
            written = words.filter(array(found))
            sign = np.where(matches(written, r"^[^0-9]*[-−(]|-$"), -1.0, 1.0)
            digits = pc.replace_substring_regex(written, _DECORATION, "")
            point[found], comma[found] = (sign * _values(digits, decimal) for decimal in ".,")
            if (is_percent := matches(words, "%", found)).any():  # a share, as the workbook that showed it holds it
                point[is_percent], comma[is_percent] = (np.round(each[is_percent] / 100, 14) for each in (point, comma))
        return cls(point, comma)

    def read_with(self, decimal: str) -> Floats:
        """A word that makes sense only with the other mark is read with that."""
        first, second = (self.comma, self.point) if decimal == "," else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)


def matches(words: pa.Array, pattern: str, among: Bools | None = None) -> Bools:
    """Only the words `among` are tried."""
    if among is None or among.all():
        return bools(pc.match_substring_regex(words, pattern))
    found = np.zeros(len(words), bool)
    if among.any():
        found[among] = matches(words.filter(array(among)), pattern)
    return found


def marks_of(cell: str) -> str:
    """The decimal marks with which a cell is a number: ".", ",", both or none."""
    if not re.match(NUMBER, cell := re.sub(SPACES, " ", cell)):
        return ""
    digits = re.sub(_DECORATION, "", cell)
    return "".join(decimal for decimal in ".," if re.match(_written_with(decimal), digits))


def _values(digits: pa.Array, decimal: str) -> Floats:
    """Infinity is the one number that is left with no digits."""
    is_finite = view(pc.binary_length(digits), np.int32) > 0
    fits = matches(digits, _written_with(decimal), is_finite)
    bare = pc.replace_substring_regex(digits.filter(array(fits)), _GROUPS[decimal], "")
    values = np.where(is_finite, np.nan, np.inf)
    values[fits] = floats(pc.replace_substring(bare, decimal, "."))
    return values
