"""From the evidence to how each column is stored."""

from dataclasses import astuple, dataclass
from enum import IntEnum, auto

import numpy as np

from featsift_engine.kinds import Kind, differs_in_nearly_every_row
from featsift_server.ingest.arrays import Bools, Ints
from featsift_server.ingest.columns.survey import MANY, Survey, Trait
from featsift_server.ingest.columns.wishes import Wishes
from featsift_server.ingest.formats.source import Source


class Form(IntEnum):
    DROPPED = auto()
    FINISHED = auto()  # as the file has it
    WHOLE = auto()
    REAL = auto()
    TIME = auto()
    CATEGORY = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Plan:
    forms: Ints
    decimal_comma: Bools
    day_first: Bools

    def are(self, *forms: Form) -> Bools:
        return np.isin(self.forms, forms)

    def same_as(self, other: "Plan") -> bool:
        return all(map(np.array_equal, astuple(self), astuple(other)))


def decide(survey: Survey, source: Source, wishes: Wishes, finished: Bools) -> Plan:
    is_open = wishes.are(None)
    is_time = wishes.are(Kind.TIME) | is_open & _hold_dates(survey)
    is_number = wishes.are(Kind.NUMBER) | is_open & ~is_time & _hold_numbers(survey, wishes.is_typed)
    is_text = wishes.are(Kind.TEXT) | is_open & _differ_everywhere(survey)
    lead = survey[Trait.ONLY_COMMA] - survey[Trait.ONLY_POINT]
    # A column's own mark matters only for numbers that read both ways.
    comma = np.where(lead * survey[Trait.TWO_VALUES] * is_number, lead > 0, source.reading.decimal == ",")
    is_whole = np.where(comma, survey[Trait.FRACTION_IF_COMMA], survey[Trait.FRACTION_IF_POINT]) == 0
    is_whole &= survey[Trait.NUMBER] > 0
    forms = np.select(
        [finished, _are_margins(survey, source, wishes), is_time, is_number & is_whole, is_number, is_text],
        [Form.FINISHED, Form.DROPPED, Form.TIME, Form.WHOLE, Form.REAL, Form.TEXT],
        Form.CATEGORY,
    )
    return Plan(forms, comma, _are_day_first(survey, wishes) & (forms == Form.TIME))


def table_date_order(survey: Survey, wishes: Wishes) -> str:
    """For dates that read both ways: the wish, else what the table's other dates show; empty if nothing tells."""
    is_date = _hold_dates(survey)
    day_first, month_first = (survey[trait][is_date].any() for trait in (Trait.ONLY_DAY_FIRST, Trait.ONLY_MONTH_FIRST))
    return wishes.date_order or ("" if day_first == month_first else "dmy" if day_first else "mdy")


def _hold_numbers(survey: Survey, is_typed: bool) -> Bools:
    """A few stray words do not make labels of measurements; but 1, 2, 3+ and 01, 02, A are labels."""
    numbers, distinct = survey[Trait.NUMBER], survey.distinct_numbers
    strays = survey[Trait.PRESENT] - survey[Trait.GAP] - numbers
    are_codes = survey[Trait.LEADING_ZERO] > 0
    has_fractions = survey[Trait.FRACTION_IF_POINT] + survey[Trait.FRACTION_IF_COMMA] > 0
    are_varied = (distinct > MANY) | ((2 * distinct > numbers) & ((numbers >= 5) | has_fractions))
    are_rare = (100 * strays <= numbers) | ((strays == 1) & (numbers >= 10))
    # Many strays may still be one word for missing, such as "unknown".
    are_few = (20 * strays <= numbers) | ((survey.distinct_others <= 3) & ((strays <= numbers) | (distinct > MANY)))
    holds: Bools = np.where(strays == 0, numbers > 0, ~are_codes & (are_rare | are_varied & are_few))
    holds &= 2 * survey[Trait.TOO_LONG] <= numbers  # as floats, such ids would run together
    if is_typed:
        holds &= ~are_codes & (has_fractions | (distinct > MANY))
    holds |= survey[Trait.PRESENT] == 0
    return holds


def _hold_dates(survey: Survey) -> Bools:
    dates = survey[Trait.DATE]
    strays = survey[Trait.PRESENT] - survey[Trait.GAP] - dates
    holds: Bools = (dates > 0) & ((20 * strays <= dates) | ((strays == 1) & (dates >= 5)))
    return holds


def _differ_everywhere(survey: Survey) -> Bools:
    counts = survey.distinct_words.counts().tolist(), survey[Trait.COUNTED].tolist()
    return np.fromiter(map(differs_in_nearly_every_row, *counts), bool)


def _are_margins(survey: Survey, source: Source, wishes: Wishes) -> Bools:
    """Row names, and columns with neither a name nor a value. Without a header, only at the table's sides."""
    is_blank: Bools = (survey[Trait.PRESENT] == 0) & np.array([not name for name in source.names])
    if source.reading.header == "none":
        is_blank = np.logical_and.accumulate(is_blank) | np.logical_and.accumulate(is_blank[::-1])[::-1]
    is_blank[0] |= source.row_names
    is_blank &= wishes.are(None) & ~wishes.known
    return is_blank


def _are_day_first(survey: Survey, wishes: Wishes) -> Bools:
    lead = survey[Trait.ONLY_DAY_FIRST] - survey[Trait.ONLY_MONTH_FIRST]
    order = table_date_order(survey, wishes)
    day_first = np.where(lead, lead > 0, order == "dmy")
    for column, days in survey.days.items():
        if not order and not lead[column] and days:  # monthly figures are dated the first
            day_first[column] = all(np.datetime64(day, "D").item().day == 1 for day, _ in days)
    return day_first
