"""What the user should hear about the stored columns: cells that were lost, and guesses that could go either way."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift_sdk import Bools, Ints
from featsift_server.errors import Invalid
from featsift_server.ingest.cells.missing import USUAL
from featsift_server.ingest.columns.plan import MANY, Form, Plan, table_date_order
from featsift_server.ingest.columns.profile import Profile
from featsift_server.ingest.columns.survey import Survey, Trait
from featsift_server.ingest.columns.wishes import Wishes
from featsift_server.ingest.columns.wording import MOST_SHOWN, joined, listed
from featsift_server.ingest.formats.source import Source
from featsift_server.ingest.records import Notice

MOST_NAMED = 1000  # a notice's columns have to fit in one message


@dataclass(frozen=True)
class Review:
    """Columns are numbered as in the file. The profile has only those that were stored."""

    names: list[str]
    source: Source
    wishes: Wishes
    survey: Survey
    plan: Plan
    profile: Profile

    @cached_property
    def stored(self) -> Ints:
        return np.flatnonzero(self.plan.forms != Form.DROPPED)

    @cached_property
    def doubts(self) -> dict[int, str]:
        """Of the time columns whose order, or whose one day, depends on which of day and month comes first."""
        day_first, month_first = self.survey[Trait.ONLY_DAY_FIRST], self.survey[Trait.ONLY_MONTH_FIRST]
        mixed = np.flatnonzero(self.plan.are(Form.TIME) & (day_first * month_first * self.survey[Trait.TWO_DAYS] > 0))
        doubts = dict.fromkeys(mixed.tolist(), "some of its dates have the day first and others the month; mend them")
        for column in np.flatnonzero(self._guessed_dates).tolist():
            either = [days for _, days in sorted(self.survey.days[column])]
            if len(either) == 1 or either != sorted(either):
                doubts[column] = "its dates read both day first and month first; say which with --date-order dmy or mdy"
        return doubts

    @property
    def date_order(self) -> str:
        is_written = (
            self.survey[Trait.TWO_DAYS] + self.survey[Trait.ONLY_DAY_FIRST] + self.survey[Trait.ONLY_MONTH_FIRST]
        )
        orders = self.plan.day_first[self.plan.are(Form.TIME) & (is_written > 0)]
        return self.wishes.date_order if not len(orders) else "dmy" if orders[0] else "mdy"

    def refuse_impossible_kinds(self) -> None:
        has_none = (self._missing == self.profile.row_count) & (self.survey[Trait.PRESENT] > self.survey[Trait.GAP])
        for column in np.flatnonzero(has_none).tolist():
            if kind := self.wishes.overrides.get(self.names[column]):
                message = f'column "{self.names[column]}" cannot be a {kind}: it holds {self._example(column)}'
                raise Invalid("IMPOSSIBLE_KIND", message)

    def notices(self) -> Iterator[Notice]:
        survey, plan = self.survey, self.plan
        lost = (self._missing - self.profile.row_count + survey[Trait.PRESENT]) * plan.are(
            Form.WHOLE, Form.REAL, Form.TIME
        )
        strays = [
            column
            for column in np.flatnonzero(lost > 0).tolist()
            if lost[column] > survey[Trait.GAP][column] or self._example(column).split('"')[1] not in (*USUAL, "None")
        ]
        if strays:
            shown = [f'{lost[at]:,} in "{self.names[at]}", such as {self._example(at)}' for at in strays[:MOST_SHOWN]]
            yield self._notice(
                "STRAY_VALUES",
                f"Cells that do not fit their column's numbers or dates were read as missing: "
                f"{joined(shown, len(strays), '; ')}. To keep them, use --kind COL=category.",
                strays,
            )
        is_guess, half = plan.are(Form.CATEGORY, Form.TEXT) & self.wishes.are(None), survey[Trait.PRESENT] / 2
        has_numbers = (
            (survey[Trait.NUMBER] > half) & (survey[Trait.NUMBER] < 2 * half) & (survey.distinct_numbers > MANY)
        )
        has_units = (survey[Trait.WITH_UNIT] > half) & (survey.distinct_others > MANY)
        yield from self._about(
            is_guess & (has_numbers | has_units | (survey[Trait.DATE] > half)),
            "MIXED_COLUMN",
            "Read as labels, because words or units stand among the numbers or dates: {}. "
            "Mend the cells, or use --missing or --kind.",
        )
        has_no_mark = survey[Trait.ONLY_POINT] + survey[Trait.ONLY_COMMA] == 0
        yield from self._about(
            plan.are(Form.WHOLE, Form.REAL)
            & has_no_mark
            & (survey[Trait.TWO_VALUES] > 0)
            & (not self.source.shows_decimal),
            "AMBIGUOUS_NUMBERS",
            f'Numbers such as 1,234 or 1.234 read both ways in {{}}. The decimal mark was taken to be "{self.source.reading.decimal}"; '
            "use --decimal if it is not.",
        )
        yield from self._about(
            self._guessed_dates,
            "AMBIGUOUS_DATES",
            f"Day and month cannot be told apart in {{}}. The dates were read as {self.date_order}; "
            "use --date-order to say which comes first.",
        )
        yield from self._sentinels()
        yield from self._similar_labels()

    @cached_property
    def _missing(self) -> Ints:
        missing = np.zeros(len(self.names), np.int64)
        missing[self.stored] = self.profile.missing
        return missing

    @cached_property
    def _guessed_dates(self) -> Bools:
        shows_order = self.survey[Trait.ONLY_DAY_FIRST] + self.survey[Trait.ONLY_MONTH_FIRST] > 0
        is_open = self.plan.are(Form.TIME) & ~shows_order & (self.survey[Trait.TWO_DAYS] > 0)
        return is_open & (not table_date_order(self.survey, self.wishes))

    def _example(self, column: int) -> str:
        example = (self.survey.not_dates if self.plan.forms[column] == Form.TIME else self.survey.not_numbers)[column]
        return f'"{example.text[:40]}" in row {example.row:,}'

    def _sentinels(self) -> Iterator[Notice]:
        if found := self.profile.extremes.sentinels():
            values = list(
                dict.fromkeys(f"{value:.15g}" if value % 1 == 0 else f"{value:g}" for value, _ in found.values())
            )
            columns = [int(self.stored[at]) for at in found]
            yield self._notice(
                "SUSPECTED_MISSING_CODE",
                f"{joined(values, len(values))} stands repeatedly, far from all other values, in "
                f"{listed([self.names[at] for at in columns])}. It was kept; if it means missing, "
                f"use --missing={values[0]} or --missing COL={values[0]}.",
                columns,
            )

    def _similar_labels(self) -> Iterator[Notice]:
        pairs = {}
        for at, labels in self.profile.labels.items():
            first: dict[str, str] = {}
            for label in sorted(label for label in labels if len(label) > 2):  # AA and Aa are two genotypes
                key = re.sub(r"\s+", " ", unicodedata.normalize("NFKC", label)).casefold().removesuffix(".")
                if first.setdefault(key, label) != label:
                    pairs[int(self.stored[at])] = listed([first[key], label])
        if pairs:
            shown = [f'{pair} in "{self.names[at]}"' for at, pair in list(pairs.items())[:MOST_SHOWN]]
            message = f"Labels that differ only in case or spelling were kept apart: {joined(shown, len(pairs), '; ')}."
            yield self._notice("SIMILAR_LABELS", message, list(pairs))

    def _about(self, concerned: Bools, code: str, template: str) -> Iterator[Notice]:
        if columns := np.flatnonzero(concerned).tolist():
            yield self._notice(code, template.format(listed([self.names[at] for at in columns])), columns)

    def _notice(self, code: str, message: str, columns: list[int]) -> Notice:
        return Notice(code, message, [self.names[column] for column in columns[:MOST_NAMED]])
