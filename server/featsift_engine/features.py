"""Each column's status, and its reason in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from featsift_engine.answer import Answer
from featsift_engine.kinds import Kind
from featsift_engine.prepare import Prepared
from featsift_engine.roles import roles_of
from featsift_engine.settings import Settings
from featsift_sdk import Floats, Ints, Problem, Reason, Selection


class Status(StrEnum):
    SELECTED = "selected"
    NOT_SELECTED = "not_selected"
    SET_ASIDE = "set_aside"
    EXCLUDED = "excluded"
    ROLE = "role"


class Feature(NamedTuple):
    """What became of one column. The names are those of result.proto."""

    name: str
    status: str
    reason_code: str
    reason: str
    related: str = ""
    rank: int | None = None
    score: float | None = None
    step_score: float | None = None
    pick_rate: float | None = None
    worth: float | None = None


NOT_OFFERED = {
    Kind.TIME: (
        "DATE_WITHOUT_ROLE",
        "a date with no role; name it with --time if it orders the rows, or --keep it to predict from it",
    ),
    Kind.TEXT: ("IDENTIFIER", "an identifier or free text: it differs in nearly every row"),
}


def describe_offered(prepared: Prepared, answer: Answer) -> dict[str, Feature]:
    """The columns that were offered for selection, by name."""
    features = {
        prepared.offered[column]: Feature(prepared.offered[column], Status.SET_ASIDE.value, reason.code, text, related)
        for reason in prepared.set_aside
        for column, text, related in _sentences(reason, prepared.offered, np.arange(len(reason.columns)))
    }
    problem, selection = prepared.problem, answer.selection
    count, size = problem.column_count, len(selection.selected)
    ranks, is_open = np.argsort(selection.order), np.ones(count, bool)
    said: dict[int, tuple[str, str, str]] = {}
    # A column gets the last reason that agrees with its status.
    for reason in reversed([*_general_reasons(problem, selection), *selection.reasons, _forced(problem)]):
        columns = np.asarray(reason.columns, np.intp)
        places = np.flatnonzero(is_open[columns] & ((ranks[columns] < size) == reason.selected))
        is_open[columns[places]] = False
        said |= {column: (reason.code, text, to) for column, text, to in _sentences(reason, problem.names, places)}
    scores, steps, rates, worths = (
        _optional(numbers, count)
        for numbers in (selection.scores, selection.step_scores, answer.pick_rates, answer.worths)
    )
    statuses = [Status.SELECTED.value] * size + [Status.NOT_SELECTED.value] * (count - size)
    for column, (name, rank) in enumerate(zip(problem.names, ranks.tolist(), strict=True)):
        figures = scores[column], steps[rank], rates[column], worths[column]
        features[name] = Feature(name, statuses[rank], *said[column], rank + 1, *figures)
    return features


def describe_all(kinds: Mapping[str, Kind], settings: Settings, offered: Mapping[str, Feature]) -> list[Feature]:
    """Every column of the table, in its order."""
    roles, excluded = roles_of(settings), set(settings.exclude)

    def describe(name: str) -> Feature:
        if name in roles:
            return Feature(name, Status.ROLE.value, roles[name].upper(), f"the {roles[name]} column")
        if name in excluded:
            return Feature(name, Status.EXCLUDED.value, "EXCLUDED", "excluded on request")
        return offered.get(name) or Feature(name, Status.SET_ASIDE.value, *NOT_OFFERED[kinds[name]])

    return [describe(name) for name in kinds]


def _general_reasons(problem: Problem, selection: Selection) -> list[Reason]:
    size = len(selection.selected)
    picks, others = selection.order[:size], selection.order[size:]
    of = f"ranked {{rank:.0f}} of {problem.column_count}"
    if problem.k is not None:
        code, why = "BEYOND_K", f"{of}, beyond k = {problem.k}"
    elif size:
        code, why = "BEYOND_SIZE", f"{of}, beyond the chosen size of {size}"
    else:
        code, why = "NO_SIGNAL", f"{of}, but no column beat chance"
    return [
        Reason("PICKED", of, picks, figures={"rank": np.arange(size) + 1.0}, selected=True),
        Reason(code, why, others, figures={"rank": np.arange(len(others)) + size + 1.0}),
    ]


def _forced(problem: Problem) -> Reason:
    return Reason("FORCED", "kept on request", problem.forced, selected=True)


def _sentences(reason: Reason, names: Sequence[str], places: Ints) -> Iterator[tuple[int, str, str]]:
    figures = {key: np.asarray(numbers).tolist() for key, numbers in reason.figures.items()}
    for place, column in zip(places.tolist(), np.asarray(reason.columns)[places].tolist(), strict=True):
        related = "" if reason.related is None else names[reason.related[place]]
        yield column, reason.text.format(related=related, **{key: row[place] for key, row in figures.items()}), related


def _optional(numbers: Floats | None, count: int) -> Sequence[float | None]:
    return [None] * count if numbers is None else [each if math.isfinite(each) else None for each in numbers.tolist()]
