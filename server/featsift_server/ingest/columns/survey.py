"""The evidence on each column, gathered from every row."""

from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Floats, Ints, array
from featsift_server.ingest.cells.dates import MICROSECONDS_A_DAY, NO_DATE
from featsift_server.ingest.cells.numbers import EXACT, WITH_UNIT, matches
from featsift_server.ingest.cells.strips import DateStrip, NumberStrip, Strip
from featsift_server.ingest.cells.words import Words
from featsift_server.ingest.columns.distinct import DistinctWords

MANY = 12  # with more distinct numbers than this, a column is measured and not coded
FAR_DATE = np.datetime64("2040", "us").astype(np.int64)


class Trait(Enum):
    """Of a cell."""

    PRESENT = auto()
    GAP = auto()
    COUNTED = auto()  # seen by the count of distinct words
    NUMBER = auto()
    ONLY_POINT = auto()  # a number only if the decimal mark is a point
    ONLY_COMMA = auto()
    TWO_VALUES = auto()  # 1,234
    FRACTION_IF_POINT = auto()  # then no integer holds it
    FRACTION_IF_COMMA = auto()
    LEADING_ZERO = auto()
    TOO_LONG = auto()  # a whole number that 64 bits do not hold
    WITH_UNIT = auto()
    DATE = auto()
    ONLY_DAY_FIRST = auto()
    ONLY_MONTH_FIRST = auto()
    TWO_DAYS = auto()  # 1/2/2024
    FAR_SHORT_YEAR = auto()  # 1/2/45, read as 2045


@dataclass(frozen=True)
class Example:
    row: int  # from 1, among the rows of data
    text: str

    def __str__(self) -> str:
        return f'"{self.text[:40]}" in row {self.row:,}'


class Survey:
    def __init__(self, width: int, decimal: str) -> None:
        self._decimal = decimal
        self._counts = {trait: np.zeros(width, np.int64) for trait in Trait}
        self.distinct_words = DistinctWords(width)
        # The most that one block has shown, where numbers and other words mix
        self.distinct_numbers, self.distinct_others = np.zeros((2, width), np.int64)
        self.not_numbers: dict[int, Example] = {}  # the first in each column
        self.not_dates: dict[int, Example] = {}
        self.days: dict[int, set[tuple[int, int]]] = defaultdict(set)  # under either order, where both are possible

    def __getitem__(self, trait: Trait) -> Ints:
        """How many cells of each column have it."""
        return self._counts[trait]

    def add(self, strip: Strip, rows_before: int) -> None:
        if isinstance(strip, NumberStrip):
            self._add_numbers(strip.columns, strip.values)
        elif isinstance(strip, DateStrip):
            self._add_dates(strip, rows_before)
        else:
            self._add_words(strip.columns, strip.words, rows_before)

    def _add_numbers(self, columns: Ints, values: Floats) -> None:
        gaps = np.isnan(values)
        present = values.shape[1] - (gaps.sum(axis=1) if gaps.any() else 0)
        self[Trait.PRESENT][columns] += present
        self[Trait.NUMBER][columns] += present
        # Only whether there are fractions matters, so a column that has shown one is not looked at again.
        is_open = self[Trait.FRACTION_IF_POINT][columns] * self[Trait.FRACTION_IF_COMMA][columns] == 0
        has_fractions = ~is_open
        has_fractions[is_open] = _is_fraction(values[is_open]).any(axis=1)
        mark = Trait.ONLY_COMMA if self._decimal == "," else Trait.ONLY_POINT
        for trait in (Trait.FRACTION_IF_POINT, Trait.FRACTION_IF_COMMA, mark):
            self[trait][columns] += has_fractions * (present if trait is mark else 1)

    def _add_dates(self, strip: DateStrip, rows_before: int) -> None:
        column, rows = strip.column, np.flatnonzero(strip.moments != NO_DATE)
        self[Trait.PRESENT][column] += len(rows)
        self[Trait.DATE][column] += len(rows)
        if self.distinct_others[column] <= MANY:  # beyond that, nothing depends on how many
            distinct = len(pc.unique(strip.cells.take(array(rows))))
            self.distinct_others[column] = max(self.distinct_others[column], distinct)
        for row in rows[:1].tolist():
            self.not_numbers.setdefault(column, Example(rows_before + row + 1, strip.cells[row].as_py()))

    def _add_words(self, columns: Ints, words: Words, rows_before: int) -> None:
        ordered = np.sort(words.codes, axis=1)
        places, starts = np.nonzero(np.diff(ordered, axis=1, prepend=-1))
        codes = ordered[places, starts]  # with `places`: each word of each column, once
        repeats = np.diff(places * ordered.shape[1] + starts, append=ordered.size)
        firsts = np.flatnonzero(starts == 0)

        def tally(has: Bools, weights: Ints | int = repeats) -> Ints:
            return np.add.reduceat(has[codes] * weights, firsts) if has.any() else np.zeros(len(columns), np.int64)

        here = {trait: tally(has) for trait, has in _traits(words).items()}
        for trait, counts in here.items():
            self[trait][columns] += counts
        is_stray = words.present & ~words.is_gap & ~words.is_number
        self.distinct_numbers[columns] = np.maximum(self.distinct_numbers[columns], tally(words.is_number, 1))
        self.distinct_others[columns] = np.maximum(self.distinct_others[columns], tally(is_stray, 1))
        if (counted := words.present & ~words.is_date).any():
            self[Trait.COUNTED][columns] += tally(counted)
            self.distinct_words.add(columns[places[counted[codes]]], codes[counted[codes]], words.texts)
        for examples, fits in ((self.not_numbers, words.is_number), (self.not_dates, words.is_date)):
            odd = words.present & ~fits
            for place in np.flatnonzero(tally(odd)).tolist():
                if columns[place] not in examples:
                    row = int(odd[words.codes[place]].argmax())
                    text = words.texts[int(words.codes[place, row])].as_py()
                    examples[int(columns[place])] = Example(rows_before + row + 1, text)
        for place in np.flatnonzero(self[Trait.TWO_DAYS][columns]).tolist():
            mine = codes[(places == place) & words.is_date[codes]]
            days = np.stack([words.dates.day_first[mine], words.dates.month_first[mine]]) // MICROSECONDS_A_DAY
            if not (self[Trait.ONLY_DAY_FIRST][columns[place]] or self[Trait.ONLY_MONTH_FIRST][columns[place]]):
                self.days[int(columns[place])] |= set(zip(*days.tolist(), strict=True))


def _traits(words: Words) -> dict[Trait, Bools]:
    point, comma = words.numbers.point, words.numbers.comma
    day_first, month_first = words.dates.day_first, words.dates.month_first
    has_both_days = (day_first != NO_DATE) & (month_first != NO_DATE)
    is_long, is_far = words.long_integers[0], words.is_date & (np.maximum(day_first, month_first) >= FAR_DATE)
    return {
        Trait.PRESENT: words.present,
        Trait.GAP: words.is_gap,
        Trait.NUMBER: words.is_number,
        Trait.ONLY_POINT: words.is_number & np.isnan(comma),
        Trait.ONLY_COMMA: words.is_number & np.isnan(point),
        Trait.TWO_VALUES: words.is_number & ((point < comma) | (point > comma)),
        Trait.FRACTION_IF_POINT: words.is_number & ~is_long & _is_fraction(words.numbers.read_with(".")),
        Trait.FRACTION_IF_COMMA: words.is_number & ~is_long & _is_fraction(words.numbers.read_with(",")),
        Trait.LEADING_ZERO: matches(words.texts, "^0[0-9]+$", words.is_number),
        Trait.TOO_LONG: matches(words.texts, "^[0-9]+$", words.is_number & (point >= EXACT) & ~is_long),
        Trait.WITH_UNIT: matches(words.texts, WITH_UNIT, words.present & ~words.is_number & ~words.is_date),
        Trait.DATE: words.is_date,
        Trait.ONLY_DAY_FIRST: words.is_date & (month_first == NO_DATE),
        Trait.ONLY_MONTH_FIRST: words.is_date & (day_first == NO_DATE),
        Trait.TWO_DAYS: words.is_date & has_both_days & (day_first != month_first),
        Trait.FAR_SHORT_YEAR: is_far & ~matches(words.texts, "[0-9]{4}", is_far),
    }


def _is_fraction(values: Floats) -> Bools:
    return (values > np.floor(values)) | (np.abs(values) >= EXACT)
