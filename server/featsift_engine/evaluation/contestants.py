"""A selector in a race, and how a search starts from the others' picks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from featsift_engine.context import RunContext
from featsift_sdk import Ints, Problem, Selection

SEEDS_PARAMETER = "start_from"
SHORTLIST = 300


@dataclass(frozen=True)
class Contestant:
    name: str
    params: Mapping[str, Any] = field(default_factory=dict)
    seeded: bool = False  # it starts from the picks of the contestants that are not
    favourite: bool = False  # it stands unless another is clearly better at some size, as a close win is mostly luck
    depth: int | None = None  # without k, ask it for so many columns, to spare it the work of choosing a size

    @property
    def is_classic(self) -> bool:
        """A method as first described keeps its picks, even where they are no better than chance."""
        return self.params.get("preset") == "classic"

    def select(self, problem: Problem, rankings: Sequence[Ints], context: RunContext) -> Selection:
        """A seeded contestant sees only the columns that some ranking puts near its top."""
        if self.depth and problem.k is None:
            problem = replace(problem, k=min(problem.column_count, len(problem.forced) + self.depth))
        if not self.seeded or not rankings:
            return context.select(self.name, problem, self.params)
        by_turns = np.concatenate([problem.forced, np.stack(rankings).T.ravel()])
        by_turns = by_turns[np.sort(np.unique(by_turns, return_index=True)[1])]
        shortlist = np.sort(by_turns[: shortlist_length(problem)])
        seeds = [[problem.names[column] for column in order[np.isin(order, shortlist)]] for order in rankings]
        narrow = context.select(self.name, problem.take_columns(shortlist), {**self.params, SEEDS_PARAMETER: seeds})
        return _widened(narrow, shortlist, by_turns, problem.column_count)


def shortlist_length(problem: Problem) -> int:
    return max(SHORTLIST, 3 * (problem.k or len(problem.forced)))


def _widened(narrow: Selection, shortlist: Ints, runners_up: Ints, column_count: int) -> Selection:
    assert narrow.scores is not None
    scores = np.full(column_count, narrow.scores.min())
    scores[shortlist] = narrow.scores
    order = np.concatenate([shortlist[narrow.order], runners_up[len(shortlist) :]])
    order = np.concatenate([order, np.setdiff1d(np.arange(column_count), order)])
    reasons = [
        replace(
            reason,
            columns=shortlist[reason.columns],
            related=None if reason.related is None else shortlist[reason.related],
        )
        for reason in narrow.reasons
    ]
    steps = narrow.step_scores
    return replace(
        narrow,
        order=order,
        scores=scores,
        step_scores=None if steps is None else np.append(steps, np.full(column_count - len(steps), np.nan)),
        subsets={size: shortlist[subset] for size, subset in narrow.subsets.items()},
        reasons=reasons,
        carry=None,
    )
