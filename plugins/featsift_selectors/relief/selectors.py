"""The two selectors. They differ only in which rows count as near."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from pydantic import Field

from featsift_sdk import Accepts, Context, Floats, Ints, PresetParams, Problem, Selection, Selector, best_first


class Params(PresetParams):
    classic: ClassVar[dict[str, Any]] = {"rows": None}

    rows: int | None = Field(5000, ge=10, description="A larger table is sampled to about so many rows; null for all.")


class ReliefFParams(Params):
    classic: ClassVar[dict[str, Any]] = {"rows": None, "ties": "first"}

    neighbors: int = Field(10, ge=1, description="How many of each class's nearest rows to compare a row with.")
    ties: Literal["share", "first"] = Field(
        "share", description="Rows that tie for the last places share them, or the first in the table take them."
    )


SomeParams = TypeVar("SomeParams", bound=Params)


class Relief(Selector[SomeParams]):
    def accepts(self, params: SomeParams) -> Accepts:
        return Accepts(missing=True, weights=True)

    def select(self, problem: Problem, params: SomeParams, context: Context) -> Selection:
        from featsift_selectors.relief.space import Space

        sample, notes = problem, []
        if params.rows and problem.row_count > params.rows:
            sample = problem.sample(context.rng, params.rows)
            notes.append(f"{self.name} compared a sample of {sample.row_count:,} of the {problem.row_count:,} rows.")
        if sample.extremes().has_gaps.any():
            notes.append(f"{self.name} saw a missing number as its column's median, and a missing category as a level.")
        weights = np.ones(sample.row_count) if sample.weights is None else sample.weights
        scores = Space(sample).score(self.pull(sample.target.values, weights / weights.sum(), params), context)
        order = best_first(scores)
        return Selection(order, scores, score_name="Relief weight", step_scores=scores[order], notes=notes)

    @abstractmethod
    def pull(self, classes: Ints, weights: Floats, params: SomeParams) -> Callable[[Floats, int], None]: ...


class ReliefF(Relief[ReliefFParams]):
    """Ranks columns by how they set each row apart from its nearest rows of other classes. It sees interactions."""

    name = "relieff"

    def pull(self, classes: Ints, weights: Floats, params: ReliefFParams) -> Callable[[Floats, int], None]:
        from featsift_selectors.kernels.neighbours import pull_nearest

        members = np.argsort(classes, kind="stable").astype(np.uint32)
        by_class = members, np.cumsum([0, *np.bincount(classes)]), np.bincount(classes, weights).astype(np.float64)
        count, share_ties = min(params.neighbors, len(classes)), params.ties == "share"
        return lambda distances, first: pull_nearest(distances, first, classes, weights, by_class, count, share_ties)


class MultiSurf(Relief[Params]):
    """Like relieff, but each row's neighbours are all rows that are unusually near it, so there is no count to set."""

    name = "multisurf"

    def pull(self, classes: Ints, weights: Floats, params: Params) -> Callable[[Floats, int], None]:
        from featsift_selectors.kernels.neighbours import pull_near

        return lambda distances, first: pull_near(distances, first, classes, weights)
