"""Choosing among out-of-fold predictions, and what the choice is worth on rows that had no say in it.

The correction is that of Tsamardinos, Greasidou and Borboudakis (Machine Learning 107, 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featsift_engine.evaluation.course import Course
from featsift_sdk import Bools, Floats, Ints

STEADY_LOSS, CLEAR_LOSS, CLEAR_WIN, A_LITTLE = 4.0, 2.5, 2.0, 0.3  # standard errors of a difference
NEGLIGIBLE = 0.001  # of a score: the model's own randomness moves it so much, however many rows there are


class Estimate(NamedTuple):
    score: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Floats) -> "Estimate":
        low, high = np.quantile(scores, [0.025, 0.975]).tolist()
        mean = float(scores.mean())
        return cls(mean, min(low, mean), max(high, mean))


@dataclass(frozen=True)
class Draws:
    """The scores of some sets of predictions: on all the rows, on those that each draw took, and on those it left."""

    whole: Floats  # (sets,)
    taken: Floats  # (draws, sets)
    left: Floats  # (draws, sets)
    # (sets,): a set can be chosen only if it clearly beats this other one. One that names itself is free.
    to_beat: Ints | None = None

    def only(self, sets: Ints | Sequence[int]) -> "Draws":
        return Draws(self.whole[sets], self.taken[:, sets], self.left[:, sets])

    @property
    def errors(self) -> Floats:
        errors: Floats = np.maximum(self.taken.std(axis=0), NEGLIGIBLE * np.abs(self.whole))
        return errors

    @property
    def best(self) -> int:
        """The choice if size did not matter."""
        return self.choice(np.ones(len(self.whole)))

    def choice(self, sizes: Floats) -> int:
        return int(self._choose(self.whole[None], sizes)[0])

    def of_choice(self, sizes: Floats) -> Floats:
        """(draws,): each draw chooses by the rows that it took, and is scored on those that it left."""
        return self.left[np.arange(len(self.left)), self._choose(self.taken, sizes)]

    def of_best_team(self, sizes: Floats, teams: Sequence[Ints]) -> Floats:
        """Likewise, where each team of sets chooses its own size, and the best of those choices wins."""
        draws = np.arange(len(self.left))
        chosen = np.column_stack([team[self.only(team)._choose(self.taken[:, team], sizes[team])] for team in teams])
        winners: Ints = chosen[draws, np.take_along_axis(self.taken, chosen, axis=1).argmax(axis=1)]
        return self.left[draws, winners]

    def estimate(self, sizes: Floats) -> Estimate:
        return Estimate.of(self.of_choice(sizes))

    def each(self) -> list[Estimate]:
        return [self.only([place]).estimate(np.ones(1)) for place in range(len(self.whole))]

    def clear_losers(self, sizes: Floats) -> Bools:
        """Far behind the best, row for row; and if smaller than it, unlikely to end within its standard error."""
        best = int(self.whole.argmax())
        gaps, noise = self.whole[best] - self.whole, (self.taken[:, [best]] - self.taken).std(axis=0)
        losers: Bools = gaps > CLEAR_LOSS * noise + NEGLIGIBLE * abs(self.whole[best])
        losers &= (sizes >= sizes[best]) | (gaps > self.errors[best] + noise)
        return losers

    def hopeless(self) -> Bools:
        """Those that must clearly beat another, and are not even a little ahead of it."""
        assert self.to_beat is not None
        behind: Bools = self.whole <= self._needed(self.whole[None], A_LITTLE)[0]
        behind &= self.to_beat != np.arange(len(self.whole))
        return behind

    @cached_property
    def _allowances(self) -> Floats:
        """(sets, sets): how far the second may fall short of the first, and still do as well.

        A drift, groups or a wild target widen every set's error alike, and must not hide a loss that is steady.
        """
        together = np.atleast_2d(np.cov(self.taken.T))
        noise = np.sqrt(np.maximum(np.add.outer(together.diagonal(), together.diagonal()) - 2 * together, 0))
        return np.clip(STEADY_LOSS * noise, NEGLIGIBLE * np.abs(self.whole)[:, None], self.errors[:, None])

    def _needed(self, scores: Floats, errors: float) -> Floats:
        noise: Floats = (self.taken - self.taken[:, self.to_beat]).std(axis=0)
        return scores[:, self.to_beat] + errors * noise + NEGLIGIBLE * np.abs(self.whole)

    def _choose(self, scores: Floats, sizes: Floats) -> Ints:
        """The smallest size within one standard error of the best; of that size the best, and then the first."""
        if self.to_beat is not None:
            admitted = (scores > self._needed(scores, CLEAR_WIN)) | (self.to_beat == np.arange(len(sizes)))
            scores = np.where(admitted, scores, -np.inf)
        floors = scores.max(axis=1, keepdims=True) - self._allowances[scores.argmax(axis=1)]
        smallest = np.where(scores >= floors, sizes, np.inf).min(axis=1)
        chosen: Ints = np.where(sizes == smallest[:, None], scores.round(12), -np.inf).argmax(axis=1)
        return chosen


class Bootstrap:
    """Draws the tested rows of some folds, bundle by bundle."""

    def __init__(self, course: Course, folds: Sequence[int], rng: np.random.Generator) -> None:
        self.course, self.rows = course, course.tested(folds)
        distinct, bundles = np.unique(course.folds.bundles[self.rows], return_inverse=True)
        count, draws = len(distinct), int(np.clip(500_000 // len(self.rows), 200, 500))
        picks = rng.integers(count, size=(draws, count)) + count * np.arange(draws)[:, None]
        counts = np.bincount(picks.ravel(), minlength=draws * count).reshape(draws, count)[:, bundles]
        self.counts = np.vstack([np.ones(len(self.rows)), counts, counts == 0], dtype=np.float32)

    def draws(self, predictions: Sequence[Floats]) -> Draws:
        scores = self.course.score(self.rows, predictions, self.counts)
        whole = np.nan_to_num(scores[0])
        taken, left = np.split(np.where(np.isfinite(scores[1:]), scores[1:], whole), 2)
        # The rows left often lack a small class, which shifts a score by itself; only the choosing should.
        return Draws(whole, taken, np.minimum(left - left.mean(axis=0) + whole, np.maximum(left.max(axis=0), whole)))
