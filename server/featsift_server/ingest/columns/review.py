"""A table as it was stored, beside the evidence and the plan that led to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift_server.errors import Invalid
from featsift_server.ingest.arrays import Bools, Ints
from featsift_server.ingest.columns.plan import Form, Plan, table_date_order
from featsift_server.ingest.columns.profile import Profile
from featsift_server.ingest.columns.survey import Example, Survey, Trait
from featsift_server.ingest.columns.wishes import Wishes
from featsift_server.ingest.formats.source import Source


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
        for column in np.flatnonzero(self.guessed_dates).tolist():
            either = [days for _, days in sorted(self.survey.days[column])]
            if len(either) == 1 or either != sorted(either):
                doubts[column] = "its dates read both day first and month first; say which with --date-order dmy or mdy"
        return doubts

    @property
    def date_order(self) -> str:
        traits = Trait.TWO_DAYS, Trait.ONLY_DAY_FIRST, Trait.ONLY_MONTH_FIRST
        orders = self.plan.day_first[self.plan.are(Form.TIME) & (sum(self.survey[trait] for trait in traits) > 0)]
        return self.wishes.date_order if not len(orders) else "dmy" if orders[0] else "mdy"

    def refuse_impossible_kinds(self) -> None:
        has_none = (self.missing == self.profile.row_count) & (self.survey[Trait.PRESENT] > self.survey[Trait.GAP])
        for column in np.flatnonzero(has_none).tolist():
            if kind := self.wishes.overrides.get(self.names[column]):
                message = f'column "{self.names[column]}" cannot be a {kind}: it holds {self.example(column)}'
                raise Invalid("IMPOSSIBLE_KIND", message)

    @cached_property
    def missing(self) -> Ints:
        missing = np.zeros(len(self.names), np.int64)
        missing[self.stored] = self.profile.missing
        return missing

    @cached_property
    def guessed_dates(self) -> Bools:
        shows_order = self.survey[Trait.ONLY_DAY_FIRST] + self.survey[Trait.ONLY_MONTH_FIRST] > 0
        is_open = self.plan.are(Form.TIME) & ~shows_order & (self.survey[Trait.TWO_DAYS] > 0)
        return is_open & (not table_date_order(self.survey, self.wishes))

    def example(self, column: int) -> Example:
        """The first cell that does not fit a column of numbers or dates."""
        return (self.survey.not_dates if self.plan.forms[column] == Form.TIME else self.survey.not_numbers)[column]
