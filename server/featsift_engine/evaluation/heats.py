"""The units of a race's work. Each gives back arrays and JSON values, so that it can be checkpointed."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from featsift_engine.context import RunContext
from featsift_engine.evaluation.contestants import Contestant, shortlist_length
from featsift_engine.evaluation.course import Course
from featsift_sdk import Floats, Ints, Problem, Refusal

OWN_SIZE = -1  # in place of a size: as many columns as the selector itself, or k, says
LADDER = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 26, 34, 48, 70, 110, 180, 300, 500)
SHORT_CLIMB = 34


@dataclass(frozen=True)
class Heat:
    """What one contestant did on one fold."""

    ranking: Ints
    subsets: Mapping[int, Ints]  # by size
    predictions: Mapping[int, Floats]  # by size, for those that were judged
    seconds: float
    error: str = ""

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Heat":
        if "error" in state:
            return cls(np.empty(0, np.intp), {}, {}, state["seconds"], state["error"])
        return cls(state["ranking"], dict(state["subsets"]), dict(state["predictions"]), state["seconds"])


@dataclass(frozen=True)
class RunHeat:
    """Select on a fold's training rows, and predict its test rows."""

    fold: int
    contestant: Contestant
    rankings: Sequence[Ints]
    sizes: Sequence[int]  # to judge
    own_size: bool  # if the selector has a size of its own, judge that instead
    may_fail: bool

    def __call__(self, course: Course, context: RunContext) -> dict[str, Any]:
        problem = course.training(self.fold)
        context.report(0, f"trying {self.contestant.name}")
        start = time.perf_counter()
        try:
            selection = self.contestant.select(problem, self.rankings, context.stretch(0, 0.7))
        except Exception as error:
            if not self.may_fail:
                raise
            text = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
            return {"error": text, "seconds": time.perf_counter() - start}
        seconds = time.perf_counter() - start
        subsets, sizes = {size: selection.at_size(size) for size in ladder(problem)}, self.sizes
        if self.own_size and selection.size is not None:
            subsets[OWN_SIZE], sizes = selection.selected, [OWN_SIZE] if sizes else []
        return {
            "ranking": selection.order[: shortlist_length(problem)],
            "subsets": list(subsets.items()),
            "predictions": self._climb({size: subsets[size] for size in sizes if size in subsets}, course, context),
            "seconds": seconds,
        }

    def _climb(self, subsets: Mapping[int, Ints], course: Course, context: RunContext) -> list[tuple[int, Floats]]:
        """Large subsets are slow to judge, so it stops far beyond the best one."""
        judged: list[tuple[int, Floats]] = []
        for size, subset in subsets.items():
            if judged and size > SHORT_CLIMB:
                scores = course.score(course.tested([self.fold]), [predictions for _, predictions in judged])[0]
                if size > 4 * judged[scores.argmax()][0]:
                    break
            context.report(0.7 + 0.3 * len(judged) / len(subsets), f"trying {self.contestant.name}")
            judged.append((size, course.predict(self.fold, subset, context)))
        return judged


@dataclass(frozen=True)
class JudgeSubsets:
    """Predict a fold's test rows from each of some sets of columns."""

    fold: int
    subsets: Sequence[Ints]

    def __call__(self, course: Course, context: RunContext) -> dict[str, Any]:
        predictions = []
        for place, subset in enumerate(self.subsets):
            context.report(place / len(self.subsets), "scoring")
            predictions.append(course.predict(self.fold, subset, context))
        return {"predictions": predictions}


def ladder(problem: Problem) -> list[int]:
    """The sizes worth trying. They count on from the forced columns, and end at k or at all columns."""
    forced, top = len(problem.forced), problem.k or problem.column_count
    sizes = {forced + step for step in (0, *LADDER)} | ({top} if top <= 2 * LADDER[-1] else set())
    return sorted(size for size in sizes if 0 < size <= top)
