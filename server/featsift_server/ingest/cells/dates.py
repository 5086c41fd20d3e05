"""Dates, with or without a time of day, as microseconds since 1970. A time with an offset becomes UTC."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Floats, Ints, array, bools, floats, normalised, strings, view
from featsift_server.ingest.cells.numbers import matches

NO_DATE = np.iinfo(np.int64).min
MICROSECONDS_A_DAY = 86_400_000_000
SPREADSHEET_DAYS_TO_1970 = 25_569

_MONTHS = ["january", "february", "march", "april", "may", "june"]
_MONTHS += ["july", "august", "september", "october", "november", "december"]
_MONTH_NAMES = [*_MONTHS, *(month[:3] for month in _MONTHS), "sept"]
_MONTH_NUMBERS = np.array([*range(1, 13), *range(1, 13), 9], np.float64)
_NAME = rf"(?P<name>{'|'.join(_MONTH_NAMES)})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?:(?:T|,? +)(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})(?:[:.](?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?:(?P<east>[-+])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?)?"
)
_YEAR, _SHORT_YEAR = r"(?P<year>[12][0-9]{3}|9999)", r"(?P<year>[12][0-9]{3}|9999|[0-9]{2})"
_DAY, _MONTH = r"(?P<day>[0-9]{1,2})", r"(?P<month>[0-9]{1,2})"
# Where a pattern has `first` and `then`, the day may be either.
_CALENDARS = (
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}{_CLOCK}",
    rf"(?P<first>[0-9]{{1,2}})[-/](?P<then>[0-9]{{1,2}})[-/]{_SHORT_YEAR}{_CLOCK}",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}{_CLOCK}",
    rf"(?P<day>[0-9]{{2}})\.(?P<month>[0-9]{{2}})\.(?P<year>[0-9]{{2}}){_CLOCK}",
    rf"{_WEEKDAY}{_DAY}\.?[- /]?{_NAME}[- /]?{_SHORT_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME}[- ]{_DAY}(?:st|nd|rd|th)?,?[- ]{_SHORT_YEAR}{_CLOCK}",
    r"(?P<year>(?:19|20)[0-9]{2})[-/](?P<month>[0-9]{2})",
    r"(?P<month>[0-9]{2})/(?P<year>(?:19|20)[0-9]{2})",
    rf"{_NAME}[- ]{_YEAR}",
)
_PATTERNS = [f"(?i)^{calendar}$" for calendar in _CALENDARS]
_DIGITS_ONLY = rf"^{_YEAR}(?:(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})?)?$"
_ISO = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6})?)?)?$"
_ISO_SPAN = np.array(["1000", "3000"], "M8[us]").view(np.int64)
# A cheap first test, which means the same to Python's `re` and to Arrow's RE2.
DATE_LIKE = (
    r"(?i)^(?:[0-9]{4}[-/][0-9]{2}|[0-9]{2}/[0-9]{4}|(?:[0-9]{1,4}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]"
    rf"|{_WEEKDAY}(?:[0-9]{{1,2}}\.?[- /]?)?(?:{'|'.join(_MONTH_NAMES)})[-./ ]*[0-9])"
    r"(?:[-+0-9:.,/ TZ]|[AP]M|UTC|GMT|st|nd|rd|th)*)$"
)


@dataclass(frozen=True)
class Dates:
    """Each word's moment under either order; NO_DATE where it has none."""

    day_first: Ints
    month_first: Ints

    @classmethod
    def of(cls, words: pa.Array) -> "Dates":
        moments = np.full((2, len(words)), NO_DATE)
        left = matches(words, DATE_LIKE, ~_read_iso(words, moments))
        for pattern in _PATTERNS:
            if (found := matches(words, pattern, left)).any():
                moments[:, found] = _moments(pc.extract_regex(words.filter(array(found)), pattern))
                left &= ~found
        return cls(moments[0], moments[1])


def from_numbers(words: pa.Array, numbers: Floats) -> Ints:
    """Dates only where the user says so: 2024, 202401, 20240131, a spreadsheet's day, or (milli)seconds since 1970."""
    scales = [(numbers >= low) & (numbers < 10 * low) for low in (1e4, 1e9, 1e12)]
    seconds = np.select(scales, [(numbers - SPREADSHEET_DAYS_TO_1970) * 86_400, numbers, numbers / 1000], np.nan)
    moments = np.where(np.isnan(seconds), NO_DATE, np.round(np.nan_to_num(seconds) * 1000).astype(np.int64) * 1000)
    found = matches(words, _DIGITS_ONLY)
    moments[found] = _moments(pc.extract_regex(words.filter(array(found)), _DIGITS_ONLY))[0]
    return moments


def only_iso(cells: pa.Array) -> Ints | None:
    """The moments, if every cell is an ISO date or empty. A pattern takes longer than the parser, so none is used."""
    lengths = view(pc.binary_length(cells), np.int32)
    present = bools(cells.is_valid()) & (lengths > 0)
    written, moments = cells.filter(array(present)), np.full(len(cells), NO_DATE)
    try:
        written[:16].cast(pa.timestamp("us"))  # a failing cast is slow, so fail on few
        moments[present] = found = view(written.cast(pa.timestamp("us")), np.int64)
    except pa.ArrowInvalid:
        return None
    # Unlike _ISO, Arrow takes any year, and an hour without minutes.
    fits = (found >= _ISO_SPAN[0]) & (found < _ISO_SPAN[1]) & (lengths[present] != len("2024-01-31 12"))
    return moments if fits.all() else None


def _read_iso(words: pa.Array, moments: Ints) -> Bools:
    """Which it has filled in. Arrow's parser is many times faster than a pattern's groups, but takes all or none."""
    found = matches(words, _ISO)
    try:
        moments[:, found] = view(words.filter(array(found)).cast(pa.timestamp("us")), np.int64)
    except pa.ArrowInvalid:
        found[:] = False
    return found


def _moments(parts: pa.StructArray) -> Ints:
    """(2, words): with the day first, and with the month first."""
    groups = {field.name: parts.field(field.name) for field in parts.type}

    def number(group: str, absent: float) -> Floats:
        values = np.full(len(parts), absent)
        if group in groups:
            given = matches(groups[group], ".")
            values[given] = floats(pc.replace_substring(groups[group].filter(array(given)), ",", "."))
        return values

    year, month, day = number("year", 0.0), number("month", 1.0), number("day", 1.0)
    year += np.where(year < 69, 2000, np.where(year < 100, 1900, 0))
    if "name" in groups:
        month = _MONTH_NUMBERS[
            view(pc.index_in(pc.utf8_lower(normalised(groups["name"], "NFKC")), strings(_MONTH_NAMES)), np.int32)
        ]
    hour, minute, second = number("hour", 0.0), number("minute", 0.0), number("second", 0.0)
    on_the_clock = (hour <= 24) & (minute < 60) & (second < 61)
    if "half" in groups:
        hour = np.where(matches(groups["half"], "."), hour % 12 + 12 * matches(groups["half"], "^[Pp]"), hour)
        minute -= np.where(matches(groups["east"], "-"), -1, 1) * (60 * number("hours", 0.0) + number("minutes", 0.0))
    clock = np.round(((hour * 60 + minute) * 60 + second) * 1e6).astype(np.int64)

    def moment(day: Floats, month: Floats) -> Ints:
        months = ((year - 1970) * 12 + month - 1).astype(np.int64).view("M8[M]")
        start, stop = ((months + np.timedelta64(step, "M")).astype("M8[D]").view(np.int64) for step in (0, 1))
        exists = on_the_clock & (month >= 1) & (month <= 12) & (day >= 1) & (day <= stop - start)
        return np.where(exists, (start + day.astype(np.int64) - 1) * MICROSECONDS_A_DAY + clock, NO_DATE)

    if "first" in groups:
        first, then = number("first", 0.0), number("then", 0.0)
        return np.stack([moment(first, then), moment(then, first)])
    return np.stack([moment(day, month)] * 2)
